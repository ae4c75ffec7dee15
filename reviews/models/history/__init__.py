"""The tables of review history: commits, runs, findings and pull request comments.

Start with `findings`. A `Finding` has an `Occurrence` for each run that reported it, a `Posting`
(in `threads`) for each comment that raised it, and `Evidence` for its verdict.
"""
