"""Diffs, from a clone or from the checkout that a command is run in."""

from pathlib import Path
from typing import Any

from reviews.domain.errors import TooLarge
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.gateways.git.process import GitError, run, stream

# The user's own settings must not change what a diff looks like, or run a program.
_PLAIN = "--no-ext-diff", "--no-textconv", "-M", "--src-prefix=a/", "--dst-prefix=b/"
# Diff as the forge does, since a comment can be posted only on a line in the forge's diff.
# `--end-of-options` stops a revision from being read as an option.
_AS_A_FORGE = (
    *("--diff-algorithm=myers", "--indent-heuristic", "--inter-hunk-context=0"),
    *("--ignore-submodules=none", "--end-of-options"),
)


def diff(clone: Path | None, context: int, *revisions: str) -> bytes:
    """Run `git diff` in the clone or, with None, in the current checkout.

    In the checkout, a git hook's temporary index is honoured.
    """
    command = "diff", *_PLAIN, "--no-relative", f"-U{context}", *(_AS_A_FORGE if clone else ())
    # GIT_DIFF_OPTS would overrule -U.
    options: dict[str, Any] = {"in_checkout": clone is None, "env": {"GIT_DIFF_OPTS": ""}}
    with stream(clone, *command, *revisions, "--", **options) as output:
        # Leaving by an error ends git. Otherwise the rest of its output would be read too.
        if len(data := output.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
            raise TooLarge(f"The diff is larger than {MAX_FILE_BYTES >> 20} MiB.")
        return data


def here(*arguments: str, data: bytes = b"") -> str:
    return run(None, *arguments, in_checkout=True, data=data).strip()


def commit_named(ref: str) -> str:
    here("rev-parse", "--git-dir")
    try:
        return here("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    except GitError:
        raise GitError(f"{ref!r} names no commit here. In CI, fetch it first.") from None


def before(clone: Path | None, commit: str) -> str:
    """Return a commit's first parent, or the empty tree for a root commit."""
    head = run(clone, "cat-file", "commit", commit, in_checkout=not clone).partition("\n\n")[0]
    parents = (line[7:] for line in head.split("\n") if line.startswith("parent "))
    return next(parents, "") or run(clone, "hash-object", "-t", "tree", "--stdin").strip()


def files_here() -> set[str]:
    """The checkout's tracked files, from its root, whichever folder the command is run in."""
    listing = run(
        None, "-C", here("rev-parse", "--show-toplevel"), "ls-files", "-z", in_checkout=True
    )
    return set(listing.split("\0")) - {""}


def current_branch() -> str:
    try:
        return here("symbolic-ref", "--quiet", "--short", "HEAD")
    except GitError:
        return ""


def add_empty_commit(message: str, head: str) -> str:
    """Add an empty commit on top of HEAD, and return its SHA. Staged changes stay staged."""
    commit = here("commit-tree", f"{head}^{{tree}}", "-p", head, data=message.encode())
    here("update-ref", "-m", "ocr-web approve", "HEAD", commit, head)
    return commit
