"""The records for a diff: changed files, their hunks and their lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reviews.domain.limits import MAX_CODE_CHARS, MAX_CODE_LINES
from reviews.domain.redaction import MARK

_SECRET_FILE = re.compile(
    r"(?i)(?:^|/)(?:\.env(?:\.[^/]*)?|id_(?:rsa|ed25519|ecdsa)|\.netrc|[^/]*\.(?:pem|key|p12))$"
)
# A hunk inside a private key has no BEGIN line to be known by.
_KEY_BODY = re.compile(r"\s*+(?=.*[a-z])(?=.*[A-Z])[0-9A-Za-z+/]{60,}={0,2}\s*")


def holds_secrets(path: str) -> bool:
    """Whether this is a key or `.env` file, none of whose lines may be sent or shown."""
    return bool(_SECRET_FILE.search(path))


class Line(NamedTuple):
    """One line of a diff. Its `sign` is `+`, `-` or a space."""

    sign: str
    number: int
    """In the new file. 0 for a line that was removed."""
    text: str
    """With secrets redacted. `raw` is never sent or stored."""
    raw: str

    @property
    def sendable(self) -> str:
        return MARK if len(self.text) < 200 and _KEY_BODY.fullmatch(self.text) else self.text


@dataclass(frozen=True)
class Hunk:
    header: str
    lines: Sequence[Line]
    name: str = ""
    """The function or class that its header names."""
    above: int = 0
    """The line of the new file that it comes after."""

    def trimmed(self, context: int) -> Iterator[Line]:
        changed = [index for index, line in enumerate(self.lines) if line.sign != " "]
        kept = {near for at in changed for near in range(at - context, at + context + 1)}
        return (line for index, line in enumerate(self.lines) if index in kept)

    def changes(self) -> Iterator[tuple[int, Line]]:
        place = next((line.number - 1 for line in self.lines if line.number), self.above)
        for line in self.lines:
            place = line.number or place
            if line.sign != " ":
                yield place, line


@dataclass(frozen=True)
class ChangedFile:
    """One file of a diff."""

    path: str
    old_path: str
    hunks: Sequence[Hunk]
    is_binary: bool = False
    is_deleted: bool = False

    @cached_property
    def shown(self) -> dict[int, Line]:
        """The lines of the new file that the diff has."""
        return {line.number: line for hunk in self.hunks for line in hunk.lines if line.number}

    @property
    def size(self) -> int:
        return sum(line.sign != " " for hunk in self.hunks for line in hunk.lines)

    @cached_property
    def holds_secrets(self) -> bool:
        return holds_secrets(self.path) or holds_secrets(self.old_path)

    def changes(self) -> Iterator[tuple[int, Line]]:
        """Each added or removed line with its place in the new file.

        A removed line has the place of the line above it, which is 0 at the top of the file.
        """
        for hunk in self.hunks:
            yield from hunk.changes()

    def within(self, first: int, last: int) -> list[int]:
        """The line numbers from `first` to `last` that the diff shows."""
        return [n for n in range(first, min(last, first + MAX_CODE_LINES) + 1) if n in self.shown]

    def code(self, first: int, last: int) -> str:
        if self.holds_secrets:
            return MARK
        return "\n".join(self.shown[n].text for n in self.within(first, last))[:MAX_CODE_CHARS]
