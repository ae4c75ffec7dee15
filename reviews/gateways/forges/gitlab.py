"""The released path of `reviews.forges.gitlab.client`."""

from reviews.forges.gitlab.client import GitLab

__all__ = ["GitLab"]
