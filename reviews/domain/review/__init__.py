"""The records and rules that a review uses, with no I/O.

Start with `change` (a diff), `reviewers` (the reviewers file) and `situation` (a review's other
inputs, and its result). `reviews.reviewing` is the engine that uses them.
"""
