"""Where each repository's clone is: a cache in the data folder, which any machine can rebuild."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings

from reviews.gateways.git import objects
from reviews.gateways.git.process import GitError
from reviews.models import Repository


def clone_path(repo: Repository) -> Path:
    home: Path = settings.HOME
    return home / "clones" / f"{repo.pk}.git"


def existing_clone(repo: Repository) -> Path | None:
    path = clone_path(repo)
    return path if repo.source and (path / "HEAD").is_file() else None


def tracked_files(repo: Repository, commit: str = "") -> dict[str, str]:
    """Map the paths in a commit, or on the default branch, to blobs. Empty if git cannot tell."""
    if (clone := existing_clone(repo)) and (tip := commit or repo.cursors.get("default_tip")):
        with suppress(GitError):
            return objects.tree(clone, tip)
    return {}
