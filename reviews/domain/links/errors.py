"""A production error, and where its stack frames are in a repository."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from posixpath import basename, normpath
from typing import NamedTuple
from urllib.parse import unquote

from reviews.domain.fields import FilePath, Name, Ordinal, Record, Text, Time


class Frame(Record):
    """One line of a stack trace."""

    path: FilePath
    line: Ordinal = None
    function: Name = ""
    code: Name = ""


class ErrorEvent(Record):
    """All that is kept of an event. Its message may hold users' data, so the title is its type."""

    event_id: Name
    issue_id: Name = ""
    title: Name = ""
    url: Text = ""
    release: Name = ""
    commit: Name = ""
    occurred_at: Time | None = None
    frames: tuple[Frame, ...] = ()
    """The application's own stack frames, starting where it failed."""


class Match(StrEnum):
    """Why a finding is tied to an error, strongest first."""

    NAMED = "named"
    LINE = "line"
    EDITED = "edited"
    NEAR = "near"
    FILE = "file"


def plain_event_id(text: str) -> str:
    return text.strip().lower().replace("-", "")


def frame_path(given: str) -> str:
    """Clean a frame's path: remove its scheme, host, bundler namespace, query and drive letter."""
    path = re.sub(r"\A\([\w-]+\)/", "", given.replace("\\", "/"))
    if found := re.match(r"[a-z][\w+.-]+://[^/]*([^?#]*)", path):
        path = unquote(found[1])
    steps = normpath(re.sub(r"\A/?[A-Za-z]:|\?.*", "", path)).split("/")
    return "/".join(step for step in steps if step not in ("", ".", "..", "~"))


class Location(NamedTuple):
    """The repository's file that a stack frame is in. The path is empty if no file fits."""

    path: str = ""
    shared_steps: int = 0
    """How many steps at the end of the two paths are equal."""


class _Fit(NamedTuple):
    """How well a repository's path fits a frame's path. A better fit compares as greater."""

    shared_steps: int
    is_whole_path: bool
    """The frame's path ends with the repository's whole path."""
    is_whole_frame: bool
    """The repository's path ends with the frame's whole path."""
    path: str

    def ties_with(self, other: "_Fit") -> bool:
        return (self.shared_steps, self.is_whole_path) == (other.shared_steps, other.is_whole_path)


def _fit(path: str, frame_steps: list[str]) -> _Fit:
    path_steps, shared = path.split("/"), 0
    for ours, theirs in zip(reversed(path_steps), reversed(frame_steps), strict=False):
        if ours != theirs:
            break
        shared += 1
    return _Fit(shared, shared == len(path_steps), shared == len(frame_steps), path)


class Files:
    """A repository's paths, looked up by how they end."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name = defaultdict(list)
        for path in paths:
            self._by_name[basename(path)].append(path)

    def locate(self, frame: str) -> Location:
        """Find the file that a frame's path refers to.

        Either path may start with folders that the other lacks. If two files fit equally well,
        neither is chosen.
        """
        steps = frame.split("/")
        fits = sorted(
            (_fit(path, steps) for path in self._by_name.get(steps[-1], ())), reverse=True
        )
        if not fits:
            return Location()
        best, *others = fits
        if others and best.ties_with(others[0]):
            return Location()
        # A container's /app often replaces some folder of the repository.
        is_in_container_root = len(steps) == 2 and not others
        is_whole = best.is_whole_path or best.is_whole_frame
        if is_whole or best.shared_steps > 1 or is_in_container_root:
            return Location(best.path, best.shared_steps)
        return Location()
