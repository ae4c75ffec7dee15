"""Find the change that a command is asked about: in git, in a diff, or in whole files."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviews.domain.errors import TooLarge, UnreadableFile, UserError
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.review.change import ChangedFile
from reviews.domain.review.situation import Source
from reviews.formats import unified_diff
from reviews.gateways.files import read_bytes
from reviews.gateways.git import changes, process
from reviews.gateways.git.source import GitSource
from reviews.standalone.shared import project_root

# Such a hunk would be skipped as text between files, and the change would look clean.
_PASTED_HEADER = re.compile(rb"(?m)^@@[-+,\d ]*+\xc2\xa0")


@dataclass(frozen=True)
class Change:
    """The change that the command line names, as the files of a diff."""

    files: Sequence[ChangedFile]
    commit: str = ""
    """The commit that the change ends at, if there is one."""
    source: Source | None = None
    """None for a piped diff or a diff file, which may not match this checkout's code."""
    notes: tuple[str, ...] = ()


def add_arguments(parser: ArgumentParser, takes_bare_diff: bool = False) -> None:
    source = parser.add_mutually_exclusive_group()
    if takes_bare_diff:
        source.add_argument("bare_diff", nargs="?", metavar="DIFF", help="the same as --diff")
    source.add_argument(
        "--diff", metavar="FILE", help="a diff file; default: standard input, if it is piped"
    )
    source.add_argument(
        "--staged",
        action="store_true",
        help="the staged changes; the default when nothing is piped",
    )
    source.add_argument(
        "--base", metavar="REF", help="the changes on HEAD since it branched from REF"
    )
    source.add_argument("--commit", metavar="SHA", help="the changes of one commit")
    parser.add_argument(
        "--file",
        action="append",
        default=[],
        dest="paths",
        metavar="PATH",
        help="limit the change to this file or folder; if no change is given, read the whole file; "
        "may be repeated",
    )


def read_change(options: Namespace, context: int) -> Change:
    paths: list[str] = options.paths
    diff = options.diff or getattr(options, "bare_diff", None)
    if options.commit is not None:
        commit = changes.commit_named(options.commit)
        change = _from_git(context, commit, changes.before(None, commit), commit)
    elif options.base is not None:
        base, head = changes.commit_named(options.base), changes.commit_named("HEAD")
        change = _from_git(context, head, f"{base}...{head}")
    elif options.staged or (not diff and not paths and sys.stdin.isatty()):
        changes.here("rev-parse", "--git-dir")
        change = _from_git(context, "", "--cached")
    else:
        data = b"" if not diff and sys.stdin.isatty() else read_bytes(diff or "-")
        if paths and not diff and not data.strip():
            return _whole(paths)
        change = _from_diff(data)
    return _narrowed(change, paths) if paths else change


def _from_git(context: int, commit: str, *revisions: str) -> Change:
    files = unified_diff.read(changes.diff(None, context, *revisions))
    return Change(files, commit, GitSource(None, commit))


def _from_diff(data: bytes) -> Change:
    if pasted := _PASTED_HEADER.search(data):
        line = data.count(b"\n", 0, pasted.start()) + 1
        raise UnreadableFile(
            f"Line {line} of the diff has no-break spaces, as text copied from a web page does. "
            "Use the diff as git wrote it."
        )
    return Change(unified_diff.read(data))


def _from_root(name: str) -> str:
    """The path relative to the checkout, as git has it. A final symlink is not followed."""
    path = Path(name)
    place = path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
    return Path(os.path.relpath(place, project_root())).as_posix()


def _narrowed(change: Change, names: Sequence[str]) -> Change:
    """The part of the change that `--file` names."""
    wanted: set[str] = set()
    for name in names:
        # A name is read from the current folder, or failing that, as the diff spells it.
        found = _under(change.files, _from_root(name)) or _under(change.files, name)
        if not found:
            raise UserError(f"--file {name}: the change does not touch it.")
        wanted |= found
    kept = [file for file in change.files if file.path in wanted]
    left = len(change.files) - len(kept)
    note = f"--file leaves out {left:,} of the {len(change.files):,} changed files."
    return replace(change, files=kept, notes=(note,) if left else ())


def _under(files: Sequence[ChangedFile], place: str) -> set[str]:
    return {
        file.path
        for file in files
        if any(Path(path).is_relative_to(place) for path in (file.path, file.old_path))
    }


def _whole(names: Sequence[str]) -> Change:
    """A change in which each of these files is newly added."""
    paths = dict.fromkeys(map(_checked, names))
    if sum((project_root() / path).lstat().st_size for path in paths) > MAX_FILE_BYTES:
        raise TooLarge(f"The files are larger than {MAX_FILE_BYTES >> 20} MiB.")
    files = [file for path in paths for file in unified_diff.read(_as_added(path))]
    return Change(files, notes=("No change was given, so each file is read as newly added.",))


def _checked(name: str) -> str:
    path, given = _from_root(name), Path(name)
    faults = {
        "give a change too, such as --staged, to review a folder": given.is_dir(),
        "there is no such file": not given.is_file(),
        "give a diff with --diff": given.suffix in (".diff", ".patch"),
        f"it is outside {project_root()}": path.startswith("../"),
    }
    for fault in (fault for fault, holds in faults.items() if holds):
        raise UserError(f"--file {name}: {fault}.")
    return path


def _as_added(path: str) -> bytes:
    plain = "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"
    command = "-C", str(project_root()), "diff", "--no-index", *plain, "--", os.devnull, path
    # Git exits with 1 to say that the two differ.
    with process.stream(None, *command, also_fine=1) as output:
        return output.read()
