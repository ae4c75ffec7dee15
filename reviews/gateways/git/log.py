"""Read history: one streamed `git log`, whatever its length."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from reviews.gateways.git.process import run, stream

_FORMAT = "%x00".join(["%H", "%an", "%ae", "%ct", "%B"])
_READ_AHEAD_BYTES = 2 << 20
_LAST_SECOND = int(datetime(9000, 1, 1, tzinfo=UTC).timestamp())


class FileChange(NamedTuple):
    """One file that a commit changed, with its path and blob before and after."""

    path: str
    blob: str
    """Empty when the file was deleted, or is a link or a submodule."""
    old_path: str
    """Set for a rename."""
    old_blob: str


@dataclass(slots=True)
class LogEntry:
    """One commit as `git log` reports it."""

    sha: str
    author: str
    author_email: str
    committed_at: datetime
    message: str
    changes: list[FileChange]


def _range(include: Iterable[str], exclude: Iterable[str]) -> list[str]:
    return [*include, *(f"^{sha}" for sha in exclude)]


def shas(clone: Path, include: Iterable[str], exclude: Iterable[str] = ()) -> list[str]:
    """The commits that `include` reaches and `exclude` does not, parents first."""
    wanted = _range(include, exclude)
    return run(clone, "rev-list", "--reverse", "--date-order", "--stdin", lines=wanted).split()


def touching(clone: Path, path: str, tip: str, since: str, most: int) -> list[str]:
    """List the latest first-parent commits that changed a file, oldest first."""
    wanted = _range([tip], filter(None, [since]))
    return run(clone, "rev-list", "--first-parent", f"-n{most}", *wanted, "--", path).split()[::-1]


def entries(clone: Path, commits: list[str], similar_renames: bool = True) -> Iterator[LogEntry]:
    """The given commits, in that order. Finding inexact renames needs the files' contents."""
    if not commits:
        return
    options = "-z", "--raw", "--no-abbrev", "--encoding=UTF-8", "--no-notes", "--no-mailmap"
    renames = "-M" if similar_renames else "-M100%"
    arguments = *options, renames, f"--format={_FORMAT}", "--no-walk=unsorted", "--stdin"
    entry = None
    with stream(clone, "log", *arguments, lines=commits) as output:
        fields = _fields(output)
        # Position alone says what a field is, so no message or path can pass for a separator.
        for field in fields:
            if entry and field.startswith((":", "\n:")):
                entry.changes.append(_change(field, fields))
                continue
            if entry:
                yield entry
            author, email, time, message = (next(fields, "") for _ in range(4))
            entry = LogEntry(field, author, email, time_of(time), message, [])
    if entry:
        yield entry


def _fields(output: IO[bytes]) -> Iterator[str]:
    unfinished: list[bytes] = []
    for chunk in _read_ahead(output):
        whole, separator, rest = chunk.rpartition(b"\0")
        if separator:
            yield from b"".join([*unfinished, whole]).decode(errors="replace").split("\0")
            unfinished.clear()
        unfinished.append(rest)


def _read_ahead(output: IO[bytes]) -> Iterator[bytes]:
    """Read git's output on another thread, so that git keeps working while a batch is stored."""
    with ThreadPoolExecutor(1) as reader:
        following = reader.submit(output.read, _READ_AHEAD_BYTES)
        while chunk := following.result():
            following = reader.submit(output.read, _READ_AHEAD_BYTES)
            yield chunk


def _change(header: str, fields: Iterator[str]) -> FileChange:
    _, mode, old_blob, blob, status = header.split(" ")
    old_path = next(fields, "") if status[0] == "R" else ""
    return FileChange(next(fields, ""), blob if mode.startswith("100") else "", old_path, old_blob)


def time_of(seconds: str) -> datetime:
    """Parse a commit's timestamp, which git leaves empty if the date is invalid."""
    return datetime.fromtimestamp(min(int(seconds), _LAST_SECOND) if seconds.isdigit() else 0, UTC)
