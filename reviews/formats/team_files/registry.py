"""Which files of a repository its reviewers read."""

import re
from typing import Protocol

from reviews.formats.team_files.readers import (
    bugbot,
    claude,
    coderabbit,
    copilot,
    gemini,
    ocr,
    pr_agent,
)
from reviews.formats.team_files.reading import Reading


class Reader(Protocol):
    """What a module must define to parse one reviewer's config files."""

    @property
    def PATHS(self) -> tuple[str, ...]:
        """Globs that find the reviewer's config files in a repository."""

    @property
    def FILES(self) -> re.Pattern[str]:
        """Matches the whole path of each config file, except those that only ocr-web writes."""

    def read(self, path: str, text: str) -> Reading: ...


READERS: dict[str, Reader] = {
    "ocr": ocr,
    "coderabbit": coderabbit,
    "gemini": gemini,
    "pr-agent": pr_agent,
    "copilot": copilot,
    "claude": claude,
    "bugbot": bugbot,
}
"""By the names of `targets.registry.TARGETS`."""

PATHSPECS = tuple(f":(top,glob){glob}" for reader in READERS.values() for glob in reader.PATHS)
"""For `git log` and `git diff`. They also match ocr-web's own files, so check with `target_at`."""


def target_at(path: str) -> str:
    """The target that reads the team's file at this path of a repository. Empty for none."""
    return next((name for name, reader in READERS.items() if reader.FILES.fullmatch(path)), "")


def by_depth(path: str) -> tuple[int, str]:
    """Sorts the files at the top of a repository before those in folders."""
    return path.count("/"), path


def read_file(path: str, text: str) -> Reading:
    """What the team wrote in a file that `target_at` knows. Raises `UserError` if it is broken."""
    return READERS[target_at(path)].read(path, text.removeprefix("\ufeff").replace("\r\n", "\n"))
