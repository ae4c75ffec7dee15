"""Keeps the old import path of `reviews.forges.github.graphql` working."""

from reviews.forges.github.graphql import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
