"""Group the changes to a reviewer's config files into states over time, and diff two states."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from reviews.adoption.found import label_of
from reviews.adoption.models import ConfigChange
from reviews.adoption.texts import Text, clone_of, read_texts, teams_part
from reviews.domain.errors import UserError
from reviews.formats.team_files.registry import by_depth
from reviews.models import Repository
from reviews.queries.policy.versions import diff_of

NO_FILES = "none"
"""Used in place of a commit, for the time before a reviewer's first config file."""
MAX_COMPARED_BYTES = 1024 * 1024
SHORTEST_SHA = 7


@dataclass
class State:
    """One reviewer's files, from the commit that changed them until the next that did."""

    target: str
    commit: str = NO_FILES
    since: datetime | None = None
    until: datetime | None = None
    author: str = ""
    subject: str = ""
    changes: list[ConfigChange] = field(default_factory=list)

    @classmethod
    def begun_by(cls, row: ConfigChange) -> "State":
        return cls(row.target, row.commit, row.at, None, row.author, row.subject)

    @property
    def reviewer(self) -> str:
        return label_of(self.target)

    @property
    def is_a_change(self) -> bool:
        """False for the time before the first file, and for the start of a shallow history."""
        return any(row.kind != ConfigChange.Kind.PRESENT for row in self.changes)

    def as_json(self) -> dict[str, Any]:
        files = [{"path": r.path, "change": r.kind, "old_path": r.old_path} for r in self.changes]
        about = {"reviewer": self.target, "commit": self.commit, "at": self.since}
        return about | {"author": self.author, "subject": self.subject, "files": files}


class Changes:
    """A repository's states for a paginator, newest first. Only a page's rows are read."""

    def __init__(self, repo: Repository, target: str = "") -> None:
        rows: QuerySet[ConfigChange] = repo.config_changes.all()
        self._rows = rows.filter(target=target) if target else rows
        self._keys = self._rows.values_list("commit", "target").annotate(n=Max("id")).order_by("-n")

    def __len__(self) -> int:
        return self._keys.count()

    def __getitem__(self, page: slice) -> list[State]:
        keys = [(commit, target) for commit, target, _ in self._keys[page]]
        states = _grouped(self._rows.filter(commit__in={commit for commit, _ in keys}))
        return [states[key] for key in keys if key in states]


def _grouped(rows: QuerySet[ConfigChange]) -> dict[tuple[str, str], State]:
    states: dict[tuple[str, str], State] = {}
    for row in rows:
        states.setdefault((row.commit, row.target), State.begun_by(row)).changes.append(row)
    return states


def histories(repo: Repository, target: str = "") -> dict[str, list[State]]:
    """List each target's states, oldest first, from before its first file if that is known."""
    found: dict[str, list[State]] = defaultdict(list)
    rows = repo.config_changes.all()
    for state in _grouped(rows.filter(target=target) if target else rows).values():
        line = found[state.target]
        if not line and state.is_a_change:
            line.append(State(state.target))
        if line:
            line[-1].until = state.since
        line.append(state)
    return dict(found)


class FileDiff(NamedTuple):
    path: str
    old_path: str
    """Set when the file was renamed in between."""
    diff: str
    fault: str
    """Why no diff can be shown."""


class Pair:
    """Two states of one reviewer's files to compare, `earlier` and `later`.

    If the files have only ever had one state, both are that state.
    """

    def __init__(self, repo: Repository, target: str, commit: str = "", against: str = "") -> None:
        """Compare two states: by default the newest, against the one before it."""
        self.repo, self.history = repo, histories(repo, target).get(target, [])
        if not self.history:
            raise UserError(_("The default branch has never had a file of that reviewer."))
        chosen = self._index(commit) if commit else len(self.history) - 1
        other = self._index(against) if against else max(0, chosen - 1)
        self._first, self._last = sorted([chosen, other])
        self.earlier, self.later = self.history[self._first], self.history[self._last]

    def _index(self, commit: str) -> int:
        for index, state in enumerate(self.history):
            if state.commit[: max(len(commit), SHORTEST_SHA)] == commit:
                return index
        raise UserError(_("That commit changed no file of this reviewer on the default branch."))

    @property
    def states(self) -> list[State]:
        return [self.earlier] if self.earlier is self.later else [self.earlier, self.later]

    @property
    def between(self) -> int:
        """How many other states lie between the two."""
        return max(0, self._last - self._first - 1)

    def diffs(self) -> list[FileDiff]:
        """The diff of each file that changed. Text that ocr-web published is left out."""
        before: dict[str, ConfigChange] = {}
        for state in self.history[: self._first + 1]:
            for row in state.changes:
                before.pop(row.old_path or row.path, None)
                before |= {row.path: row} if row.blob else {}
        # By its latest path, each file that was touched in between: as it was, and as it is.
        touched: dict[str, _Sides] = {}
        for state in self.history[self._first + 1 : self._last + 1]:
            for row in state.changes:
                path = row.old_path or row.path
                was = touched.pop(path).old if path in touched else before.pop(path, None)
                if deleted := touched.get(row.path):
                    # It was renamed to the path of a deleted file, whose place it takes.
                    touched[path], was = _Sides(was, ConfigChange(path=path)), deleted.old
                touched[row.path] = _Sides(was, row)
        rows = [row for sides in touched.values() for row in sides if row and row.blob]
        texts = read_texts(clone_of(self.repo), rows, MAX_COMPARED_BYTES) if rows else {}
        found = (_compared(touched[path], texts) for path in sorted(touched, key=by_depth))
        return [one for one in found if one.diff or one.fault or one.old_path]


class _Sides(NamedTuple):
    old: ConfigChange | None
    new: ConfigChange


def _compared(sides: _Sides, texts: dict[str, Text]) -> FileDiff:
    old, new = sides
    old_path = old.path if old and old.path != new.path else ""
    if (old.blob if old else "") == new.blob:
        return FileDiff(new.path, old_path, "", "")
    one, other = (texts[row.blob] if row and row.blob else Text() for row in sides)
    if fault := other.fault or one.fault:
        return FileDiff(new.path, old_path, "", fault)
    before, after = teams_part(old_path or new.path, one.text), teams_part(new.path, other.text)
    return FileDiff(new.path, old_path, diff_of(before, after, new.path), "")
