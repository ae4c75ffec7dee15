"""Keeps the old import path of `reviews.forges.gitlab.reader` working."""

from reviews.forges.gitlab.reader import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
