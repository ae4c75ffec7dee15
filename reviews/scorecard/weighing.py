"""Decide whether one of two reviewers is accepted more often, or why that cannot be said."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from reviews.domain.estimates.differences import Difference, difference
from reviews.domain.outcomes.verdicts import Outcome
from reviews.scorecard.slices import Scored, Slice

# Verdicts do not fall on findings at random, so a reviewer needs this much of the other's share.
FAIR_COVERAGE = 0.5
# Evidence is unlike when more than this share of the verdicts would have to be of another kind.
UNLIKE_EVIDENCE = 0.25


class Result(StrEnum):
    AHEAD = "ahead"
    LEVEL = "level"
    TOO_LITTLE_DATA = "too_little_data"
    UNEQUAL_COVERAGE = "unequal_coverage"
    UNEQUAL_EVIDENCE = "unequal_evidence"
    NO_VERDICTS = "no_verdicts"
    NOTHING_SHARED = "nothing_shared"


@dataclass(frozen=True)
class Side:
    reviewer: str
    findings: Slice


@dataclass(frozen=True)
class Pair:
    """Two reviewers on the requests that both reviewed. The first has the higher acceptance."""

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
    kinds = [(mine, second.by_evidence[kind]) for kind, mine in first.by_evidence.items()]
    unlike = sum(abs(len(a) / len(first.decided) - len(b) / len(second.decided)) for a, b in kinds)
    within = [
        (found, len(a) * len(b) / (len(a) + len(b)))
        for a, b in kinds
        if (found := _gap(a, b, comparisons))
    ]
    holds_in_a_kind = any(found.is_clear and found.value > 0 for found, _ in within)
    if unlike / 2 > UNLIKE_EVIDENCE and not (gap.is_clear and holds_in_a_kind):
        return Result.UNEQUAL_EVIDENCE
    if not gap.is_clear:
        return Result.TOO_LITTLE_DATA if gap.more_requests else Result.LEVEL
    # Mantel and Haenszel's average is the gap that is left when like is compared with like.
    like_for_like = sum(found.value * n for found, n in within) / sum(n for _, n in within)
    if gap.low <= gap.value - like_for_like:
        return Result.UNEQUAL_EVIDENCE
    # Nobody writes "fixed" under a comment that is marked as fixed, but people still refuse. And
    # the code reader is mostly unsure of what was not fixed. So missing verdicts can make a gap.
    lowered = _filled_in(first, second, lambda one: one.was_doubted and not one.is_marked)
    raised = _filled_in(second, first, lambda one: one.is_marked)
    explained = lowered * _acceptance(first) + raised * (1 - _acceptance(second))
    return Result.AHEAD if gap.low > explained else Result.UNEQUAL_COVERAGE


def _filled_in(own: Slice, rival: Slice, is_such: Callable[[Scored], bool]) -> float:
    """The share of its verdicts that such findings would be, if they made up its shortfall."""
    shortfall = len(own) * len(rival.decided) / len(rival) - len(own.decided)
    undecided = own.having(own.outcome_filter, Outcome.OPEN).findings
    added = max(0, min(shortfall, sum(map(is_such, undecided))))
    return added / (len(own.decided) + added)
