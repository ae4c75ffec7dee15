"""Decide when several comments, or a comment and a report, raise the same finding.

`grouped` groups the comments, and `join_reports` ties each group to a report's finding. Comments
can be the same only if one reviewer wrote them about one file of one pull request. A person's
comments are never grouped. The result does not depend on the order in which comments were imported.
"""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from reviews.domain.findings.accounts import account_key
from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import Placement

# Bounds the work for each comment, however many a file has.
_NEIGHBOURS = 20
# How far a push may move a finding that comes back in other words.
_NEAR_LINES = 30
# How far a push may move a finding that comes back under the same title.
_FAR_LINES = 150
# The share of two titles' words that must be common to both.
_REWORDED = 0.6
# The lower share that is enough when the reviewer says "I have raised this before".
_RESTATED = 0.25
_NAME = re.compile(r"`([^`]+)`")
_WORD = re.compile(r"[\u3040-\u9fff](?=[\u3040-\u9fff])|[^\W_\u3040-\u9fff]{3,}")

_Lines = tuple[int | None, int | None]


def words_of(message: str) -> str:
    return digest(" ".join(message.split()))


def code_of(code: str) -> str:
    return digest(bare) if (bare := "".join(code.split())) else ""


class Raised(NamedTuple):
    """One thread, entry or annotation, reduced to what identifies it."""

    thread_id: str
    post_id: str
    placement: str
    pull_request: int | None
    reviewer: str
    by_person: bool
    posted_at: datetime
    commit: str
    path: str
    line_start: int | None
    line_end: int | None
    words: str
    title: str
    code: str
    is_repeat: bool


class Reported(NamedTuple):
    """A finding that a report made."""

    id: str
    reviewer: str
    pull_request: int | None
    commit: str
    path: str
    line_start: int | None
    line_end: int | None
    title: str


def turn_of(one: Raised) -> tuple[object, ...]:
    """The sort key for the comments of a finding. The first one gives the finding its text."""
    is_body = one.placement == Placement.BODY
    return one.is_repeat, one.posted_at, is_body, len(one.thread_id), one.thread_id


@dataclass(slots=True)
class Group:
    """Comments that all raise the same finding."""

    members: list[Raised]
    """The first member gives the finding its text."""
    reported: str = ""
    """The id of the report's finding that they repeat, if any."""
    _rounds: dict[object, set[_Lines]] | None = None
    """The lines of all members by round. Most groups have one member, and do without it."""

    def add(self, one: Raised) -> None:
        if self.members:
            first = self.members[0]
            self._rounds = self._rounds or {_round(first): {_lines(first)}}
            self._rounds.setdefault(_round(one), set()).add(_lines(one))
        self.members.append(one)

    def places_in_round_of(self, one: Raised) -> set[_Lines]:
        if self._rounds:
            return self._rounds.get(_round(one), set())
        return {_lines(member) for member in self.members if _round(member) == _round(one)}


def grouped(raised: Iterable[Raised]) -> list[Group]:
    """Divide comments into groups, one for each finding that they raise."""
    scopes: dict[object, list[Raised]] = defaultdict(list)
    for one in sorted(raised, key=turn_of):
        # Threads of an unknown pull request may well be on different ones.
        is_alone = one.by_person or not (one.pull_request or one.placement == Placement.BODY)
        scope = one.pull_request, account_key(one.reviewer), one.path
        scopes[one.thread_id if is_alone else scope].append(one)
    return [group for comments in scopes.values() for group in _grouped_in_file(comments)]


def _grouped_in_file(comments: Iterable[Raised]) -> list[Group]:
    """Group what one reviewer raised about one file. The lookup tables are freed afterwards."""
    file = _File()
    for one in comments:
        file.add(one)
    return file.groups


def _lines(one: Raised) -> _Lines:
    return one.line_start, one.line_end


def _round(one: Raised) -> object:
    """Identifies the review round of a comment.

    Within a round, other lines mean another finding.
    """
    if one.placement == Placement.BODY and (one.is_repeat or not one.commit):
        return one.post_id, one.posted_at
    return one.commit


class _Placed(NamedTuple):
    """A comment in a list that is sorted by line, and then by order of arrival."""

    line: int
    turn: int
    raised: Raised


class _Candidate(NamedTuple):
    """An earlier comment that a new one may repeat. The greatest candidate is the best match."""

    likeness: float
    nearness: int
    earliness: int
    raised: Raised


class _File:
    """What one reviewer has raised about one file."""

    def __init__(self) -> None:
        self.groups: list[Group] = []
        self._by_line: list[_Placed] = []
        self._by_title: dict[str, list[_Placed]] = defaultdict(list)
        self._group_of: dict[str, Group] = {}

    def add(self, one: Raised) -> None:
        line, alike = one.line_start or 0, self._by_title[one.title]
        candidates = [
            _Candidate(likeness, -_distance(one, other), -turn, other)
            for _, turn, other in (*_around(alike, line), *_around(self._by_line, line))
            if (likeness := self._likeness(one, other))
        ]
        if candidates:
            group = self._group_of[max(candidates).raised.thread_id]
        else:
            self.groups.append(group := Group([]))
        group.add(one)
        place = _Placed(line, len(self._group_of), one)
        self._group_of[one.thread_id] = group
        insort(self._by_line, place)
        insort(alike, place)

    def _likeness(self, one: Raised, other: Raised) -> float:
        """Score how surely two comments are the same finding. 0 means that they are different."""
        places = self._group_of[other.thread_id].places_in_round_of(one)
        if places and _lines(one) not in places:
            return 0
        is_body = Placement.BODY in (one.placement, other.placement)
        is_same_code = bool(one.code) and one.code == other.code
        if one.words == other.words:
            # With neither lines nor code, two threads of one round may be about any two places.
            is_placed = is_body or is_same_code or one.line_start or not places
            return 4 if is_placed and (is_same_code or not (one.code and other.code)) else 0
        if not is_body:
            # A thread has replies of its own, so only the same title on the same code will do.
            return 3 if one.title == other.title and is_same_code and not places else 0
        shared, distance = _shared(one.title, other.title), _distance(one, other)
        if one.title == other.title and (one.is_repeat or distance <= _FAR_LINES):
            return 3
        if one.is_repeat:
            return _restating(one, other, shared)
        is_reworded = shared >= _REWORDED and distance <= _NEAR_LINES and not places
        return shared if is_reworded and not _name_other_things(one.title, other.title) else 0


def _restating(repeat: Raised, other: Raised, shared: float) -> float:
    """How likely it is that an entry marked as a duplicate repeats `other`. 0 means not at all."""
    if repeat.post_id == other.post_id or (
        other.posted_at > repeat.posted_at and shared < _REWORDED
    ):
        return 0
    is_same_place = _is_same_place(repeat, other)
    if shared >= _RESTATED or is_same_place:
        return 1 + shared + is_same_place / 4
    # Where the threads are known, the original is among them. Where not, it may be missing.
    return 1 / (2 + _distance(repeat, other)) if other.placement == Placement.INLINE else 0


def _is_same_place(one: Raised, other: Raised) -> bool:
    if not (one.line_start and other.line_start):
        return False
    mine, theirs = (range(r.line_start or 0, (r.line_end or 0) + 1) for r in (one, other))
    common = min(mine.stop, theirs.stop) - max(mine.start, theirs.start)
    shorter, longer = sorted([len(mine), len(theirs)])
    return 2 * common >= max(shorter, 1) and longer - shorter <= _NEAR_LINES


def _name_other_things(title: str, other: str) -> bool:
    mine, theirs = set(_NAME.findall(title)), set(_NAME.findall(other))
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def _around(places: Sequence[_Placed], line: int) -> list[_Placed]:
    at = bisect_left(places, (line + 1,))
    return list(places[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS])


def _distance(one: Raised | Reported, other: Raised | Reported) -> int:
    """Count the lines between two comments. 0 if their ranges overlap."""
    starts = one.line_start or 0, other.line_start or 0
    return max(0, max(starts) - min(one.line_end or starts[0], other.line_end or starts[1]))


@lru_cache(maxsize=4096)
def _stems(title: str) -> frozenset[str]:
    """Reduce a title to word stems, for comparing it with another.

    Chinese and Japanese have no spaces, so each pair of characters counts as a word.
    """
    text = title.casefold()
    return frozenset(
        found[0][:6] if len(found[0]) > 1 else text[found.start() : found.start() + 2]
        for found in _WORD.finditer(text)
    )


def _shared(title: str, other: str) -> float:
    mine, theirs = _stems(title), _stems(other)
    return 2 * len(mine & theirs) / (len(mine) + len(theirs) or 1)


def join_reports(
    groups: Iterable[Group], reported: Iterable[Reported], is_pipeline: Callable[[str], bool]
) -> None:
    """Set `reported` on each group whose comments were posted from a report's finding.

    No finding is matched twice. `is_pipeline` says whether a name is a CI login, which posts for
    whichever reviewer ran.
    """
    free: dict[tuple[object, str, str], list[Reported]] = defaultdict(list)
    for finding in sorted(reported, key=lambda one: (one.line_start or 0, one.id)):
        free[finding.pull_request or finding.commit, finding.path, finding.title].append(finding)
    for group in sorted(groups, key=lambda group: turn_of(group.members[0])) if free else ():
        matches = _report_matches(group, free, is_pipeline)
        if best := min(matches, key=lambda match: (match.distance, match.finding.id), default=None):
            group.reported = best.finding.id
            best.listed_in.remove(best.finding)


class _ReportMatch(NamedTuple):
    distance: int
    finding: Reported
    listed_in: list[Reported]
    """The list of unmatched findings to remove it from, if this match is chosen."""


def _report_matches(
    group: Group,
    free: Mapping[tuple[object, str, str], list[Reported]],
    is_pipeline: Callable[[str], bool],
) -> Iterator[_ReportMatch]:
    """The unmatched findings of reports that a comment in this group may have been posted from."""
    for one in group.members:
        if one.by_person:
            continue
        for change in filter(None, [one.pull_request, one.commit]):
            alike = free.get((change, one.path, one.title), [])
            for finding in _nearest(alike, one):
                distance = _distance(one, finding)
                is_same_reviewer = account_key(one.reviewer) == account_key(finding.reviewer)
                if is_same_reviewer or (is_pipeline(one.reviewer) and distance == 0):
                    yield _ReportMatch(distance, finding, alike)


def _nearest(alike: Sequence[Reported], one: Raised) -> Sequence[Reported]:
    at = bisect_left(alike, one.line_start or 0, key=lambda finding: finding.line_start or 0)
    return alike[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
