"""The released path of `reviews.forges.gitlab.reader`."""

from reviews.forges.gitlab.reader import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
