"""Work out the commit that publishing would make, without fetching or pushing anything."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.line_diff import BoundedMatcher
from reviews.domain.policy.schema import PATH
from reviews.formats.config import policy_file
from reviews.formats.file_diff import Side, lines_of, patch
from reviews.formats.targets.registry import write_targets
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files.remainder import IsLink
from reviews.gateways.git import graph, objects, writing
from reviews.gateways.git.writing import FILE_MODE, Entry
from reviews.models import PolicyVersion, Repository
from reviews.queries.clones import clone_path
from reviews.services.policy.readback import BRANCH, tips

BOM = "\ufeff"


@dataclass(frozen=True)
class Plan:
    """A commit that is ready to be made: its branch, parents and tree, and the diffs to show.

    The Publish page previews a plan, and `publish.push` carries it out. `notes` has the warnings
    for the person who publishes.
    """

    branch: str
    parents: list[str]
    """The commit's parents, with the tip of `branch` first."""
    tree: str
    has_commit: bool
    """False when the branch already has all of the changes."""
    diffs: dict[str, str]
    """Each file's patch against the default branch, as the pull request will show it."""
    notes: list[str]

    @property
    def digest(self) -> str:
        """A hash of the changes, to check that what is pushed is what the person previewed."""
        return digest(self.branch, sorted(self.diffs.items()))


def plan(
    repo: Repository,
    clone: Path,
    version: PolicyVersion,
    targets: Collection[str],
    to_default: bool,
) -> Plan:
    """Plan the commit that publishes a policy version with its targets' files."""

    def write(files: Workspace) -> None:
        files.write(PATH, version.text)
        write_targets(policy_file.parse(version.text), targets, files)

    # An edit to the policy file has come back as a version.
    return plan_files(repo, clone, BRANCH, write, to_default, read_back={PATH})


def plan_files(
    repo: Repository,
    clone: Path,
    branch: str,
    write: Callable[[Workspace], None],
    to_default: bool = False,
    read_back: Collection[str] = (),
) -> Plan:
    """Plan a commit with the files that `write` puts into a workspace.

    The tree starts as the default branch's. Changes that people committed to our branch are applied
    next, and then the files from `write`. People's changes to the paths in `read_back` are skipped,
    because the caller has already merged those.
    """
    default, ours = tips(repo, clone, branch)
    if not default:
        raise UserError(f"{repo.name} has no default branch to publish against.")
    start = writing.entries(clone, default, "-r")
    ours = "" if to_default else ours
    changes = _carried_over(clone, default, ours, start, branch, read_back) if ours else {}
    tree = {path: entry for path, entry in (start | changes).items() if entry}

    files = Workspace(tree, lambda path: _tidy(_text(clone, path, tree[path])))
    write(files)
    for path, text in files.changes.items():
        old = tree.get(path)
        blob = writing.write_blob(clone, _like(_text(clone, path, old), text).encode())
        changes[path] = Entry(old.mode if old else FILE_MODE, blob) if text else None

    diffs = {
        path: patch(path, _side(clone, start.get(path)), _side(clone, entry))
        for path, entry in sorted(changes.items())
        if entry != start.get(path)
    }
    new = writing.write_tree(clone, default, changes)
    if to_default or not diffs:
        return Plan(repo.main_branch, [default], new, bool(diffs), diffs, files.notes)
    base = graph.merge_base(clone, ours, default) if ours else ""
    parents = [default] if ours in ("", base) else [ours] if base == default else [ours, default]
    held = writing.entries(clone, ours, "-r") if parents[0] == ours else {}
    is_there = bool(held) and all(held.get(path) == changes[path] for path in diffs)
    # A branch that differs only by what the default branch did since needs no new commit.
    if is_there and len(parents) == 2:
        forked = writing.entries(clone, base, "-r") if base else {}
        mine = {path for path in held.keys() | forked.keys() if held.get(path) != forked.get(path)}
        is_there = mine == diffs.keys() and all(forked.get(p) == start.get(p) for p in mine)
    elif is_there:
        is_there = held == writing.entries(clone, new, "-r")
    return Plan(branch, parents, new, not is_there, diffs, files.notes)


def differs_on_branch(repo: Repository, branch: str, path: str) -> bool:
    """Whether merging the branch would still change this file."""
    default, ours = tips(repo, clone := clone_path(repo), branch)
    base = graph.merge_base(clone, ours, default) if ours and default else ""
    names = [f"{commit}:{path}" for commit in (ours, base, default)]
    found = objects.look_up(clone, names, "blob") if base else {}
    held, *others = map(found.get, names)
    return held not in others


def _carried_over(
    clone: Path,
    default: str,
    ours: str,
    start: dict[str, Entry],
    branch: str,
    read_back: Collection[str],
) -> dict[str, Entry | None]:
    """The files that people changed on our branch, merged with the default branch's changes."""
    paths = writing.paths_changed_by_others(clone, default, ours).difference(read_back)
    base = graph.merge_base(clone, ours, default) if paths else ""
    if not paths:
        return {}
    forked, held = (
        writing.entries(clone, base, "-r") if base else {},
        writing.entries(clone, ours, "-r"),
    )
    changes: dict[str, Entry | None] = {}
    for path in paths:
        before, theirs, now = forked.get(path), held.get(path), start.get(path)
        if now in (before, theirs):
            changes[path] = theirs
        elif theirs != before:
            joined = writing.merge_texts(*(_bytes(clone, e) for e in (before, theirs, now)))
            if joined is None or not (theirs and now):
                raise UserError(
                    f"Conflict: {path} was changed both on {branch} and on the default branch. "
                    f"Nothing was pushed. Merge or delete {branch}, then publish again."
                )
            changes[path] = Entry(theirs.mode, writing.write_blob(clone, joined))
    return changes


def _bytes(clone: Path, entry: Entry | None) -> bytes:
    found = objects.look_up(clone, [entry.sha] if entry else [], "blob")
    return b"".join(data for _, data in objects.contents(clone, found.values()))


def _side(clone: Path, entry: Entry | None) -> Side | None:
    return entry and Side(_bytes(clone, entry).decode(errors="replace"), entry.mode)


def _text(clone: Path, path: str, entry: Entry | None) -> str:
    if entry and not entry.mode.startswith("100"):
        raise IsLink(path, _bytes(clone, entry).decode(errors="replace"))
    try:
        return _bytes(clone, entry).decode()
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8, so it cannot be changed safely.") from None


def _tidy(text: str) -> str:
    return text.removeprefix(BOM).replace("\r\n", "\n")


def _like(old: str, new: str) -> str:
    """Give the new text the old file's byte-order mark and line endings.

    If the old file mixes line endings, each line keeps the ending that it had.
    """
    before = lines_of(old.removeprefix(BOM))
    lines = lines_of(new.replace("\n", "\r\n") if 2 * old.count("\r\n") > old.count("\n") else new)
    if 0 < old.count("\r\n") < old.count("\n"):
        one, two = ([line.rstrip("\r\n") for line in side] for side in (before, lines))
        for _, a, b, c, d in BoundedMatcher(one, two).get_opcodes():
            for was, index in zip(before[a:b], range(c, d), strict=False):
                if was.endswith("\n") and lines[index].endswith("\n"):
                    end = "\r\n" if was.endswith("\r\n") else "\n"
                    lines[index] = lines[index][:-1].removesuffix("\r") + end
    return BOM * old.startswith(BOM) + "".join(lines)
