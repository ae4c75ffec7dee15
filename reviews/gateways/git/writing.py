"""Make commits in a bare clone, and push them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reviews.gateways.git.clone import HEADS
from reviews.gateways.git.process import GitError, Remote, run

EMAIL = "ocr-web@localhost"
FILE_MODE = "100644"


class Entry(NamedTuple):
    """One entry of a git tree."""

    mode: str
    sha: str


def entries(clone: Path, tree: str, *options: str) -> dict[str, Entry]:
    # These names are written back, so their bytes must survive.
    listing = run(clone, "ls-tree", "-z", *options, tree, errors="surrogateescape")
    found = {}
    for row in filter(None, listing.split("\0")):
        about, path = row.split("\t", 1)
        mode, _object_type, sha = about.split(" ")
        found[path] = Entry(mode, sha)
    return found


def write_blob(clone: Path, data: bytes) -> str:
    return run(clone, "hash-object", "-w", "--stdin", "--no-filters", data=data).strip()


def write_tree(clone: Path, tree: str, changes: Mapping[str, Entry | None]) -> str:
    """The tree with these paths set, or deleted by None. Only the folders on the way are read."""
    listed: dict[str, Entry | None] = dict(entries(clone, tree)) if tree else {}
    folders: dict[str, dict[str, Entry | None]] = defaultdict(dict)
    for path, entry in changes.items():
        name, _, rest = path.partition("/")
        (folders[name] if rest else listed)[rest or name] = entry
    for name, inner in folders.items():
        if (old := listed.get(name)) and old.mode != "040000":
            raise GitError(f"{name} is not a folder, so {name}/{min(inner)} cannot be written.")
        sha = write_tree(clone, old.sha if old else "", inner)
        listed[name] = Entry("040000", sha) if entries(clone, sha) else None
    kinds = {"040000": "tree", "160000": "commit"}
    rows = (f"{e.mode} {kinds.get(e.mode, 'blob')} {e.sha}\t{n}\0" for n, e in listed.items() if e)
    data = "".join(rows).encode(errors="surrogateescape")
    return run(clone, "mktree", "-z", "--missing", data=data).strip()


def write_commit(clone: Path, tree: str, parents: Sequence[str], message: str, author: str) -> str:
    name = "".join(char for char in author if char.isalnum() or char in " .-_@:").strip(" .:")
    env = {"GIT_AUTHOR_NAME": name or "ocr-web", "GIT_COMMITTER_NAME": "ocr-web"}
    env |= {"GIT_AUTHOR_EMAIL": EMAIL, "GIT_COMMITTER_EMAIL": EMAIL}
    options = (word for parent in parents for word in ("-p", parent))
    return run(clone, "commit-tree", *options, tree, data=message.encode(), env=env).strip()


def merge_texts(ancestor: bytes, one: bytes, other: bytes) -> bytes | None:
    """Merge two versions of a text that have a common ancestor. Returns None on a conflict."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("one", "ancestor", "other")]
        for path, data in zip(paths, (one, ancestor, other), strict=True):
            path.write_bytes(data)
        try:
            run(None, "merge-file", *map(str, paths))
        except GitError:
            return None
        return paths[0].read_bytes()


def push(clone: Path, remote: Remote, commit: str, branch: str) -> None:
    """Push a commit to a branch. It never forces, so the remote accepts only a fast-forward."""
    run(clone, "push", "--quiet", "--", remote.location, f"{commit}:{HEADS}{branch}", remote=remote)
    run(clone, "update-ref", f"{HEADS}{branch}", commit)


def paths_changed_by_others(clone: Path, start: str, end: str) -> set[str]:
    """List the paths changed in `start..end` by commits that ocr-web did not make."""
    options = "-z", "--name-only", "--no-renames", "--format=%x01%ce", "--cc"
    paths: set[str] = set()
    for commit in run(clone, "log", *options, f"{start}..{end}").split("\x01")[1:]:
        email, *names = commit.split("\0")
        paths.update(() if email == EMAIL else filter(None, (name.strip("\n") for name in names)))
    return paths
