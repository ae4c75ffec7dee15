"""Where in a repository the files are that someone has passed copies of."""

from contextlib import suppress

from reviews.formats.team_files.registry import target_at
from reviews.gateways.git import objects
from reviews.gateways.git.process import GitError
from reviews.models import Repository
from reviews.queries.clones import existing_clone, tracked_files


def paths_by_text(repo: Repository | None) -> dict[str, str]:
    """The reviewers' files on the default branch, by their trimmed texts, less their secrets."""
    if repo and (clone := existing_clone(repo)):
        paths = {sha: path for path, sha in tracked_files(repo).items() if target_at(path)}
        with suppress(GitError):
            return {text.strip(): paths[sha] for sha, text in objects.each_text(clone, paths)}
    return {}
