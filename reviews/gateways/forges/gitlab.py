"""Keeps the old import path of `reviews.forges.gitlab.client` working."""

from reviews.forges.gitlab.client import GitLab

__all__ = ["GitLab"]
