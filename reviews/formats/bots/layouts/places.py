"""Parse the file and lines that a bot prints or links to."""

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from reviews.domain.limits import MAX_NUMBER, MAX_PATH_BYTES, MAX_PATH_CHARS

_LINES = re.compile(r"[LR]?([0-9]{1,10})(?:C[0-9]{1,6})?(?: ?[-–:] ?[LR]?(-?[0-9]{1,10}))?")
_IN_DIFF = re.compile(r"diff-([0-9a-f]{64})")
_FILE = re.compile(r"/(?:blob|src/(?:branch|commit))/([^/]++)/")
_SHA = re.compile(r"[0-9a-f]{7,64}")
# A link does not show where a branch's name ends and the path starts. These seldom stand alone.
_BRANCH_FOLDERS = re.compile(r"feat(?:ures?)?|(?:bug|hot)?fix|release|chore|refactor|docs|task")
# GitHub lets a long path wrap by putting these in it.
_UNSEEN = dict.fromkeys(map(ord, "\u200b\u2060\0"))


@dataclass(frozen=True, slots=True)
class Place:
    """The file, lines and commit that an entry is about. `digest` is a hash of the path."""

    path: str = ""
    digest: str = ""
    start: int | None = None
    end: int | None = None
    commit: str = ""

    def at(self, commit: str) -> "Place":
        return replace(self, commit=self.commit or commit)


def printed(path: str, lines: str = "") -> Place:
    """The place for a path and lines such as `12`, `12-14`, `L12-L14` or `12:14`.

    An impossible path or line number is left out.
    """
    path = path.translate(_UNSEEN).strip().strip("`")
    if len(path) > MAX_PATH_CHARS or len(path.encode(errors="replace")) > MAX_PATH_BYTES:
        path = ""
    span = _LINES.match(lines)
    given = [int(number) for number in span.groups() if number] if span else []
    real = [number for number in given if 0 < number <= MAX_NUMBER]
    return Place(path, start=min(real, default=None), end=max(real, default=None))


def path_and_lines(text: str) -> Place:
    """From `src/a.py:12-14`, or from a path alone."""
    path, _, lines = text.rpartition(":")
    return printed(path, lines) if path and _LINES.fullmatch(lines) else printed(text)


def linked(url: str) -> Place | None:
    """The place that a link to the forge points to. None if it does not point to a file."""
    address, _, anchor = url.partition("#")
    if in_diff := _IN_DIFF.match(anchor):
        return replace(printed("", anchor[in_diff.end() :]), digest=in_diff[1])
    address = address.partition("?")[0]
    if not (file := _FILE.search(address)):
        return None
    path = unquote(address[file.end() :]).rstrip("/")
    if _BRANCH_FOLDERS.fullmatch(file[1]) and "/" in path:
        path = path.partition("/")[2]
    place = printed(path, anchor)
    return place.at(file[1] if _SHA.fullmatch(file[1]) else "")


def without_branch(body: str, branch: str) -> str:
    """Escape the slashes of a branch's name in links, so that `linked` can find the path."""
    one_word = branch.replace("/", "%2F")
    for route in "/blob/", "/src/branch/":
        body = body.replace(f"{route}{branch}/", f"{route}{one_word}/")
    return body
