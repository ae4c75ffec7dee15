"""Warn when a command creates an open repository, because its name may be a typing mistake."""

from difflib import get_close_matches

from reviews.management import base
from reviews.models import Repository


def warn_if_new_and_open(command: base.Command, repo: Repository) -> None:
    """Warn if this command has just created the repository and left it open.

    There is no warning on a server that has no restricted repository.
    """
    if repo.created_at < command.began_at:
        return
    restricted = list(Repository.objects.filter(is_restricted=True).values_list("name", flat=True))
    if not restricted or repo.name in restricted:
        return
    said = f"Created {repo.name}, which is open to everyone who logs in."
    for meant in get_close_matches(repo.name, restricted, n=1, cutoff=0.8):
        said += f" Did you mean {meant}, which is restricted?"
    command.warn(f"{said} See `ocr-web team restrict`.")
