"""Recognise an uploaded file as a copy of a reviewer's config file in the repository."""

from contextlib import suppress

from reviews.formats.team_files.registry import target_at
from reviews.gateways.git import objects
from reviews.gateways.git.process import GitError
from reviews.models import Repository
from reviews.queries.clones import existing_clone, tracked_files


def paths_by_text(repo: Repository | None) -> dict[str, str]:
    """Map the text of each reviewer's file on the default branch to its path.

    The texts are trimmed, and their secrets are masked.
    """
    if repo and (clone := existing_clone(repo)):
        paths = {sha: path for path, sha in tracked_files(repo).items() if target_at(path)}
        with suppress(GitError):
            return {text.strip(): paths[sha] for sha, text in objects.each_text(clone, paths)}
    return {}
