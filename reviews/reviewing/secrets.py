"""Find the secrets in a change, to report those that it adds and to hide all from models."""

from collections.abc import Iterator
from dataclasses import replace

from reviews.domain.review.change import ChangedFile, Hunk
from reviews.gateways.scanner import WAIVER, Secret, hidden, secrets_in

__all__ = ["WAIVER", "Secret", "added_secrets", "without_secrets"]


def added_secrets(path: str, hunk: Hunk) -> Iterator[Secret]:
    """The secrets on the hunk's added lines, in order, with at most one for each line."""
    reported = 0
    for secret in secrets_in(path, [line for line in hunk.lines if line.number]):
        if secret.lines[0].number > reported and any(line.sign == "+" for line in secret.lines):
            reported = secret.lines[-1].number
            yield secret


def without_secrets(file: ChangedFile) -> ChangedFile:
    """Also hide the secrets that only the scanner knows, in added, kept and removed lines."""
    hunks = [replace(hunk, lines=hidden(file.path, hunk.lines)) for hunk in file.hunks]
    return replace(file, hunks=hunks)
