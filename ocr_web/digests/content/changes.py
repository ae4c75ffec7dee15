"""The figures for a digest's "What changed" section: this period against the one before."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count

from ocr_web.digests.content import queries
from ocr_web.digests.periods import Span
from reviews.domain.estimates.differences import ByRequest, Difference, difference
from reviews.domain.outcomes.rates import Rate, Tally
from reviews.domain.outcomes.shifts import shift_between


@dataclass(frozen=True)
class Comparison:
    """One rate in a digest's period and in the period before, with the difference between them."""

    now: Rate
    before: Rate
    gap: Difference | None
    is_unlike: bool
    """The two periods' verdicts come from different kinds of evidence, which could explain any
    gap."""

    @property
    def is_clear(self) -> bool:
        return self.gap is not None and self.gap.is_clear and not self.is_unlike


@dataclass(frozen=True)
class Changes:
    """All the figures of the "What changed" section."""

    raised: int
    raised_before: int
    acceptance: Comparison
    false_positives: Comparison
    busiest: list[int]
    """The ids of the repositories that got verdicts, the one with the most first."""


_Requests = Mapping[tuple[int, str], Tally]


def changes_in(span: Span) -> Changes:
    now, before = _verdicts(span), _verdicts(span.before)
    is_unlike = bool(shift_between(Tally.sum(before.values()), Tally.sum(now.values())))
    verdicts: Counter[int] = Counter()
    for (repo_id, _change), tally in now.items():
        verdicts[repo_id] += tally.decided

    def compared(name: str) -> Comparison:
        one, other = _by_request(now, name), _by_request(before, name)
        gap = difference(one, other, comparisons=2)
        return Comparison(Rate.over(one.values()), Rate.over(other.values()), gap, is_unlike)

    return Changes(
        queries.raised(span).count(),
        queries.raised(span.before).count(),
        compared("acceptance"),
        compared("false_positives"),
        sorted(verdicts, key=lambda repo_id: (-verdicts[repo_id], repo_id)),
    )


def _verdicts(span: Span) -> _Requests:
    requests: dict[tuple[int, str], Tally] = defaultdict(Tally)
    rows = queries.decided(span).values_list("repo_id", "change", "outcome", "basis")
    for repo_id, change, outcome, basis, count in rows.annotate(Count("pk")):
        requests[repo_id, change].add(outcome, basis, count)
    return requests


def _by_request(requests: _Requests, name: str) -> ByRequest:
    rates = {request: getattr(tally, name) for request, tally in requests.items()}
    return {request: (rate.count, rate.total) for request, rate in rates.items()}
