"""A file or folder of a repository: what it holds today, and what it was called before."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from reviews.domain.findings.moves import Moves
from reviews.gateways.git import objects
from reviews.gateways.git.process import GitError
from reviews.models import Repository
from reviews.queries.clones import existing_clone

# Each name is one more condition on every commit that a list reads.
MOST_LISTED_NAMES = 20


class Tree:
    """The files of one commit, each with its blob."""

    def __init__(self, blobs: dict[str, str]) -> None:
        self.blobs = blobs
        self.paths = sorted(blobs)

    def __contains__(self, place: str) -> bool:
        start, end = self._span(place)
        return place in self.blobs or start < end

    def under(self, place: str) -> list[str]:
        return [place] if place in self.blobs else self.paths[slice(*self._span(place))]

    def _span(self, folder: str) -> tuple[int, int]:
        if not folder:
            return 0, len(self.paths)
        # "0" is the character after "/".
        return bisect_left(self.paths, f"{folder}/"), bisect_left(self.paths, f"{folder}0")


_UNKNOWN = Tree({})


def default_tree(repo: Repository) -> Tree:
    """Return the default branch's files at the last sync. Empty if git cannot tell."""
    if (clone := existing_clone(repo)) and (tip := repo.cursors.get("default_tip")):
        with suppress(GitError):
            return _tree(clone, tip)
    return _UNKNOWN


@lru_cache(maxsize=4)
def _tree(clone: Path, commit: str) -> Tree:
    return Tree(objects.tree(clone, commit))


def _moves(repo: Repository, tree: Tree) -> Moves:
    if tree is _UNKNOWN:
        return Moves((), tree.__contains__)
    return _moves_at(repo, tree, repo.renames.count())


@lru_cache(maxsize=4)
def _moves_at(repo: Repository, tree: Tree, _count: int) -> Moves:
    """Cached by `_count`, the number of renames. Renames are only added, so it shows any change."""
    return Moves(repo.renames.values_list("old_path", "new_path"), tree.__contains__)


@dataclass(frozen=True)
class Place:
    """A file or folder in a repository, with its current contents and earlier names."""

    repo: Repository
    path: str
    """Empty for the whole repository."""

    @cached_property
    def tree(self) -> Tree:
        return default_tree(self.repo)

    @cached_property
    def files(self) -> list[str]:
        return self.tree.under(self.path)

    @cached_property
    def moves(self) -> Moves:
        return _moves(self.repo, self.tree)

    @cached_property
    def earlier_names(self) -> list[str]:
        return self.moves.earlier_names(self.path) if self.path else []

    @property
    def names(self) -> list[str]:
        """The path and its earlier names, by which its commits and findings are looked up."""
        return [self.path, *self.earlier_names[:MOST_LISTED_NAMES]]

    @cached_property
    def is_file(self) -> bool | None:
        """Whether it is a file and not a folder. None if neither git nor a finding shows which."""
        if self.files:
            return self.path in self.tree.blobs
        return (
            False if self.repo.findings.filter(path__startswith=f"{self.path}/").exists() else None
        )
