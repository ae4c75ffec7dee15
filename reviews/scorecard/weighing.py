"""Decide whether one of two reviewers is accepted more often, or why that cannot be said."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from reviews.domain.estimates.differences import Difference, difference
from reviews.domain.outcomes.verdicts import Outcome
from reviews.scorecard.slices import Scored, Slice

# Findings do not get verdicts at random, so a comparison is fair only if each reviewer's share of
# findings with a verdict is at least this fraction of the other's.
FAIR_COVERAGE = 0.5
# Two mixes of evidence differ if more than this share of the verdicts would have to change kind to
# match.
UNLIKE_EVIDENCE = 0.25


class Result(StrEnum):
    """The result of comparing two reviewers. docs/scorecard.md explains each value."""

    AHEAD = "ahead"
    LEVEL = "level"
    TOO_LITTLE_DATA = "too_little_data"
    UNEQUAL_COVERAGE = "unequal_coverage"
    UNEQUAL_EVIDENCE = "unequal_evidence"
    NO_VERDICTS = "no_verdicts"
    NOTHING_SHARED = "nothing_shared"


@dataclass(frozen=True)
class Side:
    """One reviewer of a pair, with its findings on the pull requests that the two share."""

    reviewer: str
    findings: Slice


@dataclass(frozen=True)
class Pair:
    """Two reviewers on the pull requests that both reviewed. The first is accepted more often."""

    first: Side
    second: Side
    gap: Difference | None
    result: Result

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    @property
    def requests(self) -> int:
        return len(self.first.findings.requests.keys() | self.second.findings.requests.keys())


def weigh(one: Side, other: Side, comparisons: int = 1) -> Pair:
    """Compare two reviewers. `comparisons` is how many pairs the scorecard compares in all."""
    first, second = sorted([one, other], key=lambda side: _acceptance(side.findings), reverse=True)
    gap = _gap(first.findings, second.findings, comparisons)
    return Pair(first, second, gap, _result(first.findings, second.findings, gap, comparisons))


def _acceptance(findings: Slice) -> float:
    value = findings.acceptance.rate.value
    return -1 if value is None else value


def _gap(first: Slice, second: Slice, comparisons: int) -> Difference | None:
    return difference(first.acceptance.by_request, second.acceptance.by_request, comparisons)


def _result(first: Slice, second: Slice, gap: Difference | None, comparisons: int) -> Result:
    if gap is None:
        return Result.NO_VERDICTS if first or second else Result.NOTHING_SHARED
    least, most = sorted(len(side.decided) / len(side) for side in (first, second))
    if least < FAIR_COVERAGE * most:
        return Result.UNEQUAL_COVERAGE
    by_kind = _gaps_by_kind_of_evidence(first, second, comparisons)
    holds_in_a_kind = any(kind.gap.is_clear and kind.gap.value > 0 for kind in by_kind)
    if _difference_in_mix(first, second) > UNLIKE_EVIDENCE and not (
        gap.is_clear and holds_in_a_kind
    ):
        return Result.UNEQUAL_EVIDENCE
    if not gap.is_clear:
        return Result.TOO_LITTLE_DATA if gap.more_requests else Result.LEVEL
    # Mantel and Haenszel's average is the gap that is left when like is compared with like.
    weights = sum(kind.weight for kind in by_kind)
    like_for_like = sum(kind.gap.value * kind.weight for kind in by_kind) / weights
    if gap.low <= gap.value - like_for_like:
        return Result.UNEQUAL_EVIDENCE
    if gap.low <= _explained_by_missing_verdicts(first, second):
        return Result.UNEQUAL_COVERAGE
    return Result.AHEAD


class _GapInKind(NamedTuple):
    """The gap among only those verdicts that come from one kind of evidence."""

    gap: Difference
    weight: float


def _gaps_by_kind_of_evidence(first: Slice, second: Slice, comparisons: int) -> list[_GapInKind]:
    """One gap for each kind of evidence that has decided findings of both reviewers."""
    gaps = []
    for kind, mine in first.by_evidence.items():
        theirs = second.by_evidence[kind]
        if gap := _gap(mine, theirs, comparisons):
            gaps.append(_GapInKind(gap, len(mine) * len(theirs) / (len(mine) + len(theirs))))
    return gaps


def _difference_in_mix(first: Slice, second: Slice) -> float:
    """The share of verdicts that would need another kind of evidence for the mixes to match."""
    differences = (
        abs(len(mine) / len(first.decided) - len(second.by_evidence[kind]) / len(second.decided))
        for kind, mine in first.by_evidence.items()
    )
    return sum(differences) / 2


def _explained_by_missing_verdicts(first: Slice, second: Slice) -> float:
    """How much of the gap could be due to findings that have no verdict.

    Nobody writes "fixed" under a comment that the bot has marked as fixed, but people still write
    refusals, so leaving marks out can lower the second's rate. The code reader is mostly unsure
    about findings that were not fixed, so its doubts can raise the first's rate.
    """
    lowered = _filled_in(first, second, lambda one: one.was_doubted and not one.is_marked)
    raised = _filled_in(second, first, lambda one: one.is_marked)
    return lowered * _acceptance(first) + raised * (1 - _acceptance(second))


def _filled_in(own: Slice, rival: Slice, is_such: Callable[[Scored], bool]) -> float:
    """Suppose that open findings which pass `is_such` got verdicts, until `own` matched its rival.

    Return the share of all its verdicts that those added verdicts would be.
    """
    shortfall = len(own) * len(rival.decided) / len(rival) - len(own.decided)
    undecided = own.having(own.outcome_filter, Outcome.OPEN).findings
    added = max(0, min(shortfall, sum(map(is_such, undecided))))
    return added / (len(own.decided) + added)
