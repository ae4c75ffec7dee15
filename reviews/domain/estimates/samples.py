"""Estimate a rate from a random sample of findings that a person has checked."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.differences import USUAL_LIKENESS
from reviews.domain.estimates.intervals import Z_95, wilson
from reviews.domain.outcomes.verdicts import REJECTED, Outcome

Strata = Sequence[Collection[str]]
"""Groups of verdicts, by which findings are divided when the sample is drawn."""
# Thirty answers are too few to share between more strata than these.
BY_VERDICT: Strata = (Outcome.ACCEPTED,), (*REJECTED, Outcome.IGNORED), (Outcome.OPEN,)
ALL_TOGETHER: Strata = (tuple(Outcome),)


class Population(NamedTuple):
    """The findings that the sample was drawn from, as they were then."""

    outcomes: Mapping[str, int]
    clusters: Clusters


class Said(NamedTuple):
    """The person's answer about one finding of the sample: yes, no or unknown."""

    outcome: str
    """The finding's verdict when the sample was drawn."""
    request: Hashable
    counts: bool | None
    """Whether the rate counts it, by the person's answer. None if it was skipped."""


@dataclass(frozen=True)
class Estimate:
    """The reviewer's underlying rate, with its 95% interval."""

    value: float
    low: float
    high: float
    count: int
    total: int
    """The answers that say yes, and those that say either yes or no."""
    unknown: int
    margin_with_more: float | None
    """The margin of error that is expected after further answers. None if no more are possible."""

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


class _Stratum(NamedTuple):
    """Findings that had similar verdicts at the draw, with the answers sampled from them."""

    findings: int
    yes: float
    no: float
    unknown: float

    @property
    def seen(self) -> float:
        return self.yes + self.no + self.unknown


def estimate(
    population: Population, sample: Sequence[Said], strata: Strata, more: int = 0
) -> Estimate | None:
    """Weight each stratum's share by the stratum's size. None until something is answered."""
    requests: dict[Hashable, Counter[bool]] = defaultdict(Counter)
    for said in sample:
        if said.counts is not None:
            requests[said.request][said.counts] += 1
    told = Clusters.of((n[True], n.total()) for n in requests.values())
    parts = []
    for outcomes in strata:
        answers = Counter(said.counts for said in sample if said.outcome in outcomes)
        if findings := sum(population.outcomes.get(one, 0) for one in outcomes):
            parts.append(_Stratum(findings, answers[True], answers[False], answers[None]))
    if not told.total or not parts:
        return None
    findings, pooled = sum(part.findings for part in parts), told.count / told.total
    shares = (part.yes / (part.yes + part.no) if part.yes + part.no else pooled for part in parts)
    value = sum(part.findings * share for part, share in zip(parts, shares, strict=True)) / findings
    independent = findings / _design_effect(population.clusters, told)
    low, high = _interval(parts, pooled, independent)
    unknown, margin = len(sample) - told.total, None
    if more:
        grown = _with_more(parts, more, pooled, unknown / len(sample))
        later_low, later_high = _interval(grown, pooled, independent)
        margin = (later_high - later_low) / 2
    return Estimate(value, low, high, told.count, told.total, unknown, margin)


def _design_effect(population: Clusters, sample: Clusters) -> float:
    """How many of the population's findings carry as much information as one independent finding.

    The readers' errors make findings on one pull request look less alike than they are, and a small
    sample seldom has two from one pull request. So the most cautious of three estimates is used.
    """
    likeness = max(USUAL_LIKENESS, _likeness(population), _likeness(sample))
    return 1 + (population.request_size - 1) * likeness


def _likeness(clusters: Clusters) -> float:
    """Estimate the correlation of findings on one pull request. 0 if the data cannot show it."""
    size, effect = clusters.request_size, clusters.seen_effect
    if size <= 1 or effect is None:
        return 0
    return min(1, (effect - 1) / (size - 1))


def _interval(parts: Sequence[_Stratum], pooled: float, independent: float) -> tuple[float, float]:
    """Give the 95% interval.

    Skipped findings count as no at its low end, and yes at its high end.
    """
    opposite = [part._replace(yes=part.no, no=part.yes) for part in parts]
    return _low_end(parts, pooled, independent), 1 - _low_end(opposite, 1 - pooled, independent)


def _low_end(parts: Sequence[_Stratum], pooled: float, independent: float) -> float:
    """Compute the interval's lower end, joining the strata by Zou and Donner's method (MOVER).

    Each stratum has Wilson's margin, so one whose answers all agree is not treated as certain.
    """
    findings = sum(part.findings for part in parts)
    centre, margins = 0.0, []
    for part in parts:
        weight, share = part.findings / findings, part.yes / part.seen if part.seen else pooled
        centre += weight * share
        if part.seen < part.findings:
            # The more of a stratum is seen, the less is left to chance.
            worth = part.seen / (1 - part.seen / part.findings)
            margins.append(weight * (share - wilson(share * worth, worth)[0]))
    margin = hypot(*margins)
    if (low := centre - margin) <= 0:
        return 0
    # Wilson's formula, read backwards, gives the size of a plain sample that has this margin.
    # Variances go as one over such sizes, so the population's is added in that form.
    size = (
        1 / (margin**2 / (Z_95**2 * low * (1 - low)) + 1 / independent) if margin else independent
    )
    return wilson(centre * size, size)[0]


def _with_more(
    parts: Sequence[_Stratum], more: int, pooled: float, skipped: float
) -> list[_Stratum]:
    """The strata as they are expected to be after so many more answers."""
    unseen = [max(0, part.findings - part.seen) for part in parts]
    grown = []
    for part, left in zip(parts, unseen, strict=True):
        added = left * more / max(more, sum(unseen))
        # One answer like the whole sample's is mixed in, since a small stratum says little.
        share, told = (part.yes + pooled) / (part.yes + part.no + 1), added * (1 - skipped)
        yes, no = part.yes + told * share, part.no + told * (1 - share)
        grown.append(_Stratum(part.findings, yes, no, part.unknown + added - told))
    return grown
