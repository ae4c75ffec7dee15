"""Parse the file names in a diff's header."""

import codecs
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_GIT_LINE = "diff --git "
_QUOTED = re.compile(r'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*+"')
_MOVE = re.compile(r"(?:rename|copy) (from|to) (.+)")
# `a/` and `b/`, and what git writes in their place under `diff.mnemonicPrefix`.
_USUAL_PREFIX = re.compile(r"\A[abciow12]/")
_COMPARES_TREES = re.compile(r"diff (?:--git |(?:\S+ ){0,9}?(?:-[A-Za-z]{0,9}r|--recursive))")
_MAX_PREFIX_CHARS = 100


class Names(NamedTuple):
    """A file's old and new path in a diff. One is empty if the file was added or deleted."""

    old: str
    new: str


def unquoted(path: str) -> str:
    """Decode a file name that git wrote in quotes, with C escapes for its bytes."""
    if not _QUOTED.fullmatch(path):
        return path
    raw = codecs.decode(path[1:-1].encode(errors="replace"), "unicode_escape")
    return raw.encode("latin-1").decode(errors="replace")


def header_path(line: str) -> str:
    """A guess at the path from one `---` or `+++` line alone. `file_names` is exact."""
    path = unquoted(line[4:].split("\t")[0].strip())
    return "" if path == "/dev/null" else re.sub(r"^[abciw]/", "", path)


def file_names(header: Sequence[str]) -> Names:
    """The names that git has for a file, from the lines above its first hunk.

    A top folder may be called `a` or `c`, so only the two sides together show what is a prefix.
    """
    sides = {line[:3]: _name(line[4:]) for line in header if line.startswith(("--- ", "+++ "))}
    moved = {found[1]: unquoted(found[2]) for found in map(_MOVE.fullmatch, header) if found}
    if len(moved) == 2:
        return Names(moved["from"], moved["to"])
    command = next((line for line in reversed(header) if line.startswith("diff ")), "")
    old, new = sides.get("---", ""), sides.get("+++", "")
    pairs = [(old, new)] if old and new else _pairs_in(command)
    compares_trees = bool(_COMPARES_TREES.match(command))
    if name := next(filter(None, (_common(*pair, compares_trees) for pair in pairs)), ""):
        is_added = not old if sides else any(line.startswith("new file") for line in header)
        is_deleted = not new if sides else any(line.startswith("deleted file") for line in header)
        return Names("" if is_added else name, "" if is_deleted else name)
    if not sides:
        old, _, new = command.removeprefix(_GIT_LINE).rpartition(" ")
    if all(_USUAL_PREFIX.match(name) for name in (old, new) if name) and old[:2] != new[:2]:
        return Names(old[2:], new[2:])
    return Names(old, new)


def _name(written: str) -> str:
    """Normalise a name from a header. Drop any date after a tab, and convert Windows separators."""
    written = written.split("\t")[0].strip()
    name = unquoted(written if written.startswith('"') else written.replace("\\", "/"))
    return "" if name in ("", "/dev/null") else posixpath.normpath(name)


def _pairs_in(command: str) -> Iterator[tuple[str, str]]:
    """Yield the possible (old, new) splits of a `diff --git` line, whose names may hold spaces."""
    names = command.removeprefix(_GIT_LINE) if command.startswith(_GIT_LINE) else ""
    middle = len(names) // 2
    near = range(max(0, middle - _MAX_PREFIX_CHARS), min(len(names), middle + _MAX_PREFIX_CHARS))
    return ((_name(names[:at]), _name(names[at:])) for at in near if names[at] == " ")


def _common(old: str, new: str, compares_trees: bool) -> str:
    """The one path that both sides name, with or without prefixes. Empty if they name two."""
    if old == new:
        return new
    path = new.partition("/")[2]
    has_prefixes = compares_trees or (_USUAL_PREFIX.match(old) and _USUAL_PREFIX.match(new))
    return path if has_prefixes and path == old.partition("/")[2] else ""
