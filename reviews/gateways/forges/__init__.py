"""Keeps old import paths working. The clients are now in `reviews.forges`, so start there."""
