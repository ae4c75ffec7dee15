"""Ask how commits relate to one another."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from reviews.gateways.git import clone as clones
from reviews.gateways.git.process import GitError, Remote, run

_REQUEST_REFS = "refs/pull/", "refs/merge-requests/"


def fetch_request_heads(
    clone: Path, remote: Remote, numbers: Collection[int], prefixes: Collection[str] = _REQUEST_REFS
) -> dict[int, str]:
    """The last commit of each of these pull requests, where the source keeps one."""
    patterns = [f"{prefix}*/head" for prefix in prefixes]
    listing = run(None, "ls-remote", "--", remote.location, *patterns, remote=remote)
    offered = {ref: sha for sha, ref in (line.split("\t") for line in listing.split("\n") if line)}
    wanted = {
        ref: number
        for number in numbers
        for prefix in prefixes
        if (ref := f"{prefix}{number}/head") in offered
    }
    held = clones.refs(clone, *prefixes)
    if missing := [f"+{ref}:{ref}" for ref in wanted if held.get(ref) != offered[ref]]:
        clones.fetch(clone, remote, missing)
        held = clones.refs(clone, *prefixes)
    return {number: held[ref] for ref, number in wanted.items()}


def merge_base(clone: Path, one: str, other: str) -> str:
    """Return the merge base of two commits, or "" if they share no history."""
    try:
        return run(clone, "merge-base", one, other).strip()
    except GitError:
        return ""


def parents(clone: Path, commit: str) -> list[str]:
    return run(clone, "rev-list", "--no-walk", "--parents", commit).split()[1:]


class MainlineCommit(NamedTuple):
    """A commit that a branch has pointed at, with its time in seconds since 1970."""

    timestamp: int
    sha: str


def mainline(clone: Path, tip: str) -> list[MainlineCommit]:
    """The branch's first-parent history, oldest first."""
    listing = run(clone, "rev-list", "--first-parent", "--reverse", "--timestamp", tip)
    rows = (line.split() for line in listing.splitlines())
    return [MainlineCommit(int(timestamp), sha) for timestamp, sha in rows]


def descendants(clone: Path, commit: str, tip: str) -> set[str]:
    return set(run(clone, "rev-list", "--ancestry-path", f"{commit}..{tip}").split())


def last_merged_in(clone: Path, start: str, end: str) -> str:
    """What was last merged into a branch between these two of its commits, if anything."""
    options = "--first-parent", "--merges", "--parents", "-n1"
    match run(clone, "rev-list", *options, f"{start}..{end}").split():
        case [_merge, _first_parent, merged_in, *_]:
            return merged_in
        case _:
            return ""


def changed_paths(clone: Path, before: str, after: str) -> dict[str, str]:
    """Each changed file's old path with its new one, which is empty if it was deleted."""
    command = "diff-tree", "-r", "-z", "--name-status"
    try:
        listing = run(clone, *command, "-M40%", before, after)
    except GitError:
        # A partial clone lacks the contents that inexact renames are found by.
        listing = run(clone, *command, "-M100%", before, after)
    fields, paths = iter(listing.split("\0")[:-1]), {}
    for status in fields:
        old = next(fields)
        if status.startswith("R"):
            paths[old] = next(fields)
        else:
            paths[old] = "" if status == "D" else old
    return paths


def as_of(clone: Path, tip: str, moment: datetime) -> str:
    """Return the branch's commit at that time, or "" if it had none yet."""
    before = f"--min-age={int(moment.timestamp())}"
    return run(clone, "rev-list", "--first-parent", "-n1", before, tip).strip()
