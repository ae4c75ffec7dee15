"""Turn the paths that reviewers write into those that git has. Every command uses this."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote

from reviews.domain.spelling import folded

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
# Absolute paths, those that climb out of a folder or start at a home folder, and URIs.
_ELSEWHERE = re.compile(r"/|\.\./|~/|[A-Za-z][\w+.-]*:/")
# Where hosted runners check a repository out.
_CI_ROOT = re.compile(
    r"/(?:home/runner/work|Users/runner/work|__w)/[^/]+/[^/]+/|[A-Z]:/a/[^/]+/[^/]+/"
    r"|/github/workspace/|/home/vsts/work/\d+/s/|/home/circleci/project/"
    r"|/opt/atlassian/pipelines/agent/build/"
)


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


def from_base(path: str, base: str, tracked: Collection[str], root: str = "") -> str:
    """Convert a path that is relative to `base` into a path from the repository's root.

    `base` is where the tool ran, which may be one folder of a monorepo. A base such as `/app/` may
    only happen to share a folder's name. So it is used only under a known root, or when git lacks
    the path as it is.
    """
    if not base:
        return path
    whole, runner = base + path, _CI_ROOT.match(base)
    for known in f"{root}/" if root else "", runner[0] if runner else "":
        if known and whole.startswith(known) and whole.removeprefix(known) in tracked:
            return whole.removeprefix(known)
    longer = (tail for tail in _tails(whole) if len(tail) > len(path) and tail in tracked)
    return path if path in tracked else next(longer, path)


def relative_paths(
    paths: Iterable[str],
    tracked: Collection[str],
    repo_name: str,
    *,
    is_exact: bool = False,
    root: str = "",
    folder: str = "",
) -> dict[str, str]:
    """Map each path of one run to the path that git has, where the two differ.

    `tracked` holds the files in git, and `is_exact` says that they are those of the reviewed
    commit. In a checkout, `root` is its absolute path and `folder` is the current folder inside it.
    """
    files = _Files(tracked)
    given = set(paths) - {""}
    plain = {path: _without_detours(path) for path in given if path not in tracked}
    found: dict[str, str] = {}
    for path in plain.values():
        if name := _from_here(path, files, root, folder):
            found[path] = name
    rest = sorted(set(plain.values()) - found.keys())
    found |= _from_elsewhere(list(filter(_ELSEWHERE.match, rest)), files, repo_name)
    # Without the reviewed tree, a relative path that git lacks may just be a new file.
    if is_exact:
        relative = [path for path in rest if not _ELSEWHERE.match(path)]
        found |= {p: p[2:] for p in relative if p.startswith(("a/", "b/")) and p[2:] in tracked}
        # A tool that names one file from the root did not run in a subfolder.
        if len(plain) == len(given):
            found |= _from_a_subfolder([path for path in relative if path not in found], tracked)
    resolved = {path: found.get(tidy, tidy) for path, tidy in plain.items()}
    return {path: name for path, name in resolved.items() if name != path}


class _Files:
    """The files in git, also under the spellings that Windows, macOS and URIs give them."""

    def __init__(self, tracked: Collection[str]) -> None:
        self.tracked = tracked

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for name in self.tracked:
            key = folded(name)
            names[key] = "" if key in names else name
        return names

    def named(self, path: str) -> str:
        if not path or path in self.tracked:
            return path
        return self._by_folded.get(folded(path)) or self._by_folded.get(folded(unquote(path)), "")

    def ending(self, path: str) -> str:
        """Find the tracked file that matches the longest suffix of the path. "" if none does."""
        if not self.tracked:
            return ""
        exact = next((tail for tail in _tails(path) if tail in self.tracked), "")
        alike = (
            next(filter(None, map(self._by_folded.get, _tails(folded(spelling)))), "")
            for spelling in dict.fromkeys([path, unquote(path)])
        )
        return max(exact, *alike, key=lambda name: (name.count("/"), bool(name)))


def _without_detours(path: str) -> str:
    return posixpath.normpath(path) if "/../" in path else path


def _tails(path: str) -> Iterator[str]:
    return (path[slash.end() :] for slash in re.finditer("/", path))


def _from_here(path: str, files: _Files, root: str, folder: str) -> str:
    """Resolve a path of this machine: absolute, or relative to the root or current folder."""
    if root and path.startswith(f"{root}/"):
        inside = path.removeprefix(f"{root}/")
        return files.named(inside) or inside
    if is_absolute(path):
        return ""
    return files.named(posixpath.normpath(posixpath.join(folder, path))) or files.named(path)


def _from_elsewhere(paths: list[str], files: _Files, repo_name: str) -> dict[str, str]:
    """Resolve absolute paths from another machine or container.

    The prefix to remove is found from git's files, a CI runner's layout or the repository's name.
    """
    found = {path: name for path in paths if (name := files.ending(path))}
    # One tracked file reveals the root for the generated and deleted files beside it.
    revealed = {path.rsplit("/", name.count("/") + 1)[0] + "/" for path, name in found.items()}
    roots = sorted(revealed, key=lambda root: (len(root), root))[:10]
    folder = f"/{repo_name.rsplit('/', 1)[-1]}/"
    for path in paths:
        if path in found:
            continue
        if root := next(filter(path.startswith, roots), None):
            found[path] = path.removeprefix(root)
        elif runner := _CI_ROOT.match(path):
            found[path] = path[runner.end() :]
        elif folder in path:
            found[path] = path.split(folder, 1)[1]
    return found


def _from_a_subfolder(paths: list[str], tracked: Collection[str]) -> dict[str, str]:
    """Resolve paths from a tool that ran in a subfolder, if exactly one folder holds them all."""
    ends = [name for name in tracked if name.endswith(f"/{paths[0]}")] if paths else []
    folders = (name.removesuffix(paths[0]) for name in ends)
    fitting = [folder for folder in folders if all(folder + path in tracked for path in paths)]
    return {path: fitting[0] + path for path in paths} if len(fitting) == 1 else {}


class Renames:
    """All the names that a file has had."""

    def __init__(self, moves: Iterable[tuple[str, str]]) -> None:
        self._older: dict[str, list[str]] = defaultdict(list)
        self._newer: dict[str, list[str]] = defaultdict(list)
        for old, new in sorted(moves):
            self._older[new].append(old)
            self._newer[old].append(new)

    def names(self, path: str) -> list[str]:
        """List the file's names, oldest first, including `path` itself."""
        return [*reversed(_reach(path, self._older)), path, *_reach(path, self._newer)]


def _reach(start: str, steps: Mapping[str, list[str]], most: int = 20) -> list[str]:
    """Follow renames from `start`, and list the names found, nearest first.

    Git pairs up identical files such as `__init__.py`, so the list needs a limit.
    """
    names = [start]
    for name in names:
        names += [step for step in steps.get(name, ())[:most] if step not in names]
        if len(names) > most:
            break
    return names[1 : most + 1]
