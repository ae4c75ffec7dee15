"""Follow some files through a branch's first-parent history, in which a merge is one change."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from reviews.gateways.git import objects
from reviews.gateways.git.log import time_of
from reviews.gateways.git.process import GitError, run

_FORMAT = "%x00".join(["%H", "%an", "%ct", "%s"])
_LINK_MODE = "120000"


class File(NamedTuple):
    """One version of a file in git."""

    path: str
    blob: str
    is_link: bool


@dataclass
class Step:
    """One commit that changed the files that are being followed."""

    sha: str
    author: str
    committed_at: datetime
    subject: str
    changes: list[tuple[File | None, File | None]] = field(default_factory=list)
    """Each file before and after. None where there is no file."""


def steps(clone: Path, pathspecs: tuple[str, ...], tip: str, since: str = "") -> list[Step]:
    """The commits that changed these files, oldest first. The pathspecs may use git's magic."""

    def log(renames: str) -> str:
        return run(
            clone,
            *("log", "--first-parent", "--diff-merges=first-parent", "--reverse", renames),
            *("-z", "--raw", "--no-abbrev", "--encoding=UTF-8", "--no-notes", "--no-mailmap"),
            *(f"--format={_FORMAT}", f"{since}..{tip}" if since else tip, "--", *pathspecs),
            env={"GIT_LITERAL_PATHSPECS": "0"},
        )

    try:
        listing = log("-M")
    except GitError:
        # A partial clone lacks the contents that inexact renames are found by.
        listing = log("-M100%")
    found: list[Step] = []
    fields = iter(listing.split("\0")[:-1])
    for first in fields:
        if first.startswith((":", "\n:")):
            old_mode, mode, old_blob, blob, status = first.lstrip("\n:").split(" ")
            old_path = next(fields)
            path = next(fields) if status[0] == "R" else old_path
            found[-1].changes.append((_file(old_path, old_mode, old_blob), _file(path, mode, blob)))
        else:
            found.append(Step(first, next(fields), time_of(next(fields)), next(fields)))
    return found


def _file(path: str, mode: str, blob: str) -> File | None:
    is_link = mode == _LINK_MODE
    return File(path, blob, is_link) if is_link or mode.startswith("100") else None


def continues(clone: Path, earlier: str, tip: str) -> bool:
    """Whether `earlier` is in the first-parent history of `tip`. A force-push can end that."""
    if not objects.look_up(clone, [earlier], "commit"):
        return False
    listing = run(clone, "rev-list", "--first-parent", "--parents", f"{earlier}..{tip}")
    oldest = listing.rstrip("\n").rpartition("\n")[2]
    _sha, *parents = oldest.split(" ")
    return bool(parents) and parents[0] == earlier


def cut_off_at(clone: Path) -> list[str]:
    """The commits whose parents a shallow clone lacks."""
    listed = clone / "shallow"
    return sorted(listed.read_text().split()) if listed.is_file() else []
