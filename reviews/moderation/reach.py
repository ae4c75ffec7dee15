"""Whose comments moderation folds. The back-test counts those as enforced."""

from collections.abc import Callable

from reviews.models import Repository

Reach = Callable[[int, str, str], bool]
"""Takes a repository's id, and a finding's reviewer and placement."""


def folding(repo: Repository | None) -> Reach:
    """For one repository, or for all that are in scope. A dry run folds nothing."""
    return lambda repo_id, reviewer, placement: False
