"""The released path of `reviews.forges.github.rest`."""

from reviews.forges.github.rest import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
