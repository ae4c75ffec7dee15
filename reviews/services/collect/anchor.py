"""Ask git what a report leaves out: where its files are, and what the flagged lines say."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from reviews.domain.findings.paths import Renames, from_base, relative_paths
from reviews.domain.findings.records import Claim
from reviews.gateways.git import log, objects
from reviews.gateways.git.process import GitError
from reviews.models import Repository
from reviews.queries.clones import existing_clone, tracked_files


class Place(NamedTuple):
    """A claim's path relative to the repository, and the code at its lines."""

    path: str
    code: str


class KnownCommit(NamedTuple):
    """A commit that git has, with its time and its position in the history."""

    sha: str
    at: datetime
    order: int
    """Breaks ties between commits of one second."""


def _can_look_up(path: str) -> bool:
    """Whether git can look the path up. One that starts with `../` would fail the whole batch."""
    return bool(path) and not path.startswith(("./", "../"))


class GitView:
    """Answers an import's questions about a repository's commits, paths and code.

    If the clone is missing or damaged, every answer is "unknown".
    """

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.clone = existing_clone(repo)
        self._commits: dict[str, KnownCommit | None] = {}
        self._renames_read: int | None = None

    @cached_property
    def renames(self) -> Renames:
        moves = list(self.repo.renames.values_list("old_path", "new_path"))
        self._renames_read = len(moves)
        return Renames(moves)

    def has_missed_renames(self) -> bool:
        """Whether a sync has stored more renames since `renames` was first used."""
        return self._renames_read is not None and self._renames_read != self.repo.renames.count()

    def commit(self, sha: str) -> KnownCommit | None:
        if sha not in self._commits:
            self._commits[sha] = self._look_up(sha)
        return self._commits[sha]

    def _look_up(self, sha: str) -> KnownCommit | None:
        stored = self.repo.commits.values_list("sha", "committed_at", "id")
        if sha and (row := stored.filter(sha=sha).first()):
            return KnownCommit(*row)
        if sha and self.clone:
            with suppress(GitError):
                for found in objects.look_up(self.clone, [sha], "commit").values():
                    if row := stored.filter(sha=found.sha).first():
                        return KnownCommit(*row)
                    [entry] = log.entries(self.clone, [found.sha], similar_renames=False)
                    return KnownCommit(entry.sha, entry.committed_at, 0)
        return None

    def places(self, claims: Sequence[Claim], commit: str) -> list[Place]:
        """Resolve each claim's path, and read its code.

        Code is read only at the reviewed commit, because lines may have moved in any other.
        """
        tracked = self._tracked(claims, commit)
        paths = [from_base(claim.path, claim.base, tracked) for claim in claims]
        relative = relative_paths(paths, tracked, self.repo.name, is_exact=bool(commit))
        places = [Place(relative.get(p, p), c.code) for p, c in zip(paths, claims, strict=True)]
        if commit and self.clone:
            with suppress(GitError):
                self._read_code(claims, commit, places)
        return places

    @cached_property
    def _default_files(self) -> Collection[str]:
        return tracked_files(self.repo)

    def _tracked(self, claims: Sequence[Claim], commit: str) -> Collection[str]:
        """The files in git. Listing a large tree is slow, and needless if it has all the paths."""
        paths = {claim.path for claim in claims} - {""}
        if not (paths and self.clone):
            return ()
        if not commit:
            return self._default_files
        if any(claim.base for claim in claims):
            return tracked_files(self.repo, commit)
        with suppress(GitError):
            names = [f"{commit}:{path}" for path in paths if _can_look_up(path)]
            if len(objects.look_up(self.clone, names, "blob")) == len(paths):
                return paths
        return tracked_files(self.repo, commit)

    def _read_code(self, claims: Sequence[Claim], commit: str, places: list[Place]) -> None:
        assert self.clone
        wanted: dict[str, list[int]] = defaultdict(list)
        for index, (claim, place) in enumerate(zip(claims, places, strict=True)):
            if claim.line_start and not place.code and _can_look_up(place.path):
                wanted[f"{commit}:{place.path}"].append(index)
        for name, text in objects.each_text(self.clone, wanted):
            lines = text.split("\n")
            # Claims about the same lines share one copy of them.
            flagged: dict[str, str] = {}
            for index in wanted[name]:
                code = claims[index].flagged_in(lines)
                places[index] = places[index]._replace(code=flagged.setdefault(code, code))
