"""Gather and store evidence, and keep each finding's verdict up to date.

Start with `evidence`, through which every other module here writes. `manual` records people's
verdicts. `code` gathers code evidence, with `merges` to find the merged commit and `comparison` to
read the files. `trailers` reads verdicts from commit messages, and `judge` runs the optional model.
The rules themselves are in `reviews.domain.outcomes`.
"""
