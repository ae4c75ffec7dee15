"""The released path of `reviews.forges.github.graphql`."""

from reviews.forges.github.graphql import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
