"""Keeps old import paths working: `forge`, `github` and `gitlab`.

The clients are now in `reviews.forges`, so start there.
"""
