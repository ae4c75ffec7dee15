"""Estimate a rate from a random sample of findings that a person has checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.differences import USUAL_LIKENESS
from reviews.domain.estimates.intervals import wilson


class Stratum(NamedTuple):
    """Findings that had the same kind of verdict at the draw, and what was said of those drawn."""

    findings: int
    yes: float = 0
    no: float = 0
    unknown: float = 0
    """Drawn and shown, but skipped."""

    @property
    def seen(self) -> float:
        return self.yes + self.no + self.unknown


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


def independent_findings(findings: int, population: Clusters, sample: Clusters) -> float:
    """How many independent findings would tell as much about the reviewer as all of these do.

    The readers' errors make findings on one request look less alike than they are, and a small
    sample seldom has two from one request. So the most cautious of three figures is taken.
    """
    likeness = max(USUAL_LIKENESS, _likeness(population), _likeness(sample))
    return findings / (1 + (_request_size(population) - 1) * likeness)


def _request_size(clusters: Clusters) -> float:
    return clusters.total / clusters.effective_requests if clusters.total else 1


def _likeness(clusters: Clusters) -> float:
    size = _request_size(clusters)
    return (clusters.design_effect - 1) / (size - 1) if size > 1 else 0


def estimate(strata: Sequence[Stratum], independent: float) -> Estimate | None:
    """The reviewer's underlying rate, with its 95% interval. None until something is answered.

    Each stratum's share is weighted by the stratum's size. The strata's Wilson margins, which are
    never zero, are joined with that of the population itself by Zou and Donner's method (MOVER).
    Skipped findings need not be like the rest, so they count as no for the low end, and as yes for
    the high end.
    """
    told = sum(one.yes + one.no for one in strata)
    findings = sum(one.findings for one in strata)
    if not told or not findings:
        return None
    pooled = sum(one.yes for one in strata) / told
    value = sum(
        one.findings * (one.yes / (one.yes + one.no) if one.yes + one.no else pooled)
        for one in strata
    )
    low = _lowest([(one.findings, one.yes, one.seen) for one in strata], pooled, independent)
    high = _lowest([(one.findings, one.no, one.seen) for one in strata], 1 - pooled, independent)
    return Estimate(value / findings, low, 1 - high)


def _lowest(strata: Sequence[tuple[int, float, float]], pooled: float, independent: float) -> float:
    """The interval's low end, from each stratum's size, its count and how many of it were seen."""
    everything = sum(findings for findings, _, _ in strata)
    centre, margins = 0.0, []
    for findings, count, seen in strata:
        weight, share = findings / everything, count / seen if seen else pooled
        centre += weight * share
        if seen < findings:
            # The more of a stratum is seen, the less is left to chance.
            worth = seen / (1 - seen / findings)
            margins.append(weight * (share - wilson(share * worth, worth)[0]))
    margins.append(centre - wilson(centre * independent, independent)[0])
    return max(0.0, centre - hypot(*margins))


def with_more(strata: Sequence[Stratum], more: int) -> list[Stratum]:
    """The strata as they are expected to be once so many more findings have been answered."""
    whole = merged(strata)
    unseen = sum(max(0, one.findings - one.seen) for one in strata)
    if not unseen or not whole.seen:
        return list(strata)
    grown = []
    for one in strata:
        added = max(0, one.findings - one.seen) * min(1, more / unseen)
        # Half an answer each way, because an answer that has not come up yet still may.
        like = one if one.seen else whole
        told = (like.yes + like.no) / like.seen
        yes = added * told * (like.yes + 0.5) / (like.yes + like.no + 1)
        no, unknown = added * told - yes, added * (1 - told)
        grown.append(Stratum(one.findings, one.yes + yes, one.no + no, one.unknown + unknown))
    return grown


def merged(strata: Iterable[Stratum]) -> Stratum:
    return Stratum(*map(sum, zip(Stratum(0), *strata, strict=True)))
