"""Keeps the old import path of `reviews.forges.github.rest` working."""

from reviews.forges.github.rest import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
