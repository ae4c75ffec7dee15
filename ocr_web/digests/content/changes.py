"""How many findings a period brought, and how its verdicts compare with the period before."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Q

from ocr_web.digests.content import queries
from ocr_web.digests.periods import Span
from reviews.domain.estimates.differences import ByRequest, Difference, difference
from reviews.domain.outcomes.rates import JUDGED, Rate
from reviews.domain.outcomes.verdicts import Outcome


@dataclass(frozen=True)
class Comparison:
    now: Rate
    before: Rate
    gap: Difference | None

    @property
    def is_clear(self) -> bool:
        return self.gap is not None and self.gap.is_clear


@dataclass(frozen=True)
class Changes:
    raised: int
    raised_before: int
    acceptance: Comparison
    false_positives: Comparison
    busiest: list[int]
    """The ids of the repositories that got verdicts, the one with the most first."""


def changes_in(span: Span) -> Changes:
    (accepted, wrong), (accepted_before, wrong_before) = _verdicts(span), _verdicts(span.before)
    verdicts: Counter[int] = Counter()
    for (repo_id, _change), (_count, total) in accepted.items():
        verdicts[repo_id] += total
    return Changes(
        queries.raised(span).count(),
        queries.raised(span.before).count(),
        _compared(accepted, accepted_before),
        _compared(wrong, wrong_before),
        sorted(verdicts, key=lambda repo_id: (-verdicts[repo_id], repo_id)),
    )


_Counts = dict[tuple[int, str], tuple[int, int]]


def _verdicts(span: Span) -> tuple[_Counts, _Counts]:
    """For each request: accepted of decided, and false positives of judged."""
    accepted: _Counts = {}
    wrong: _Counts = {}
    for row in (
        queries.decided(span)
        .values("repo_id", "change")
        .annotate(
            decided=Count("pk"),
            accepted=Count("pk", filter=Q(outcome=Outcome.ACCEPTED)),
            judged=Count("pk", filter=Q(basis__in=JUDGED)),
            wrong=Count("pk", filter=Q(outcome=Outcome.FALSE_POSITIVE, basis__in=JUDGED)),
        )
    ):
        request = row["repo_id"], row["change"]
        accepted[request] = row["accepted"], row["decided"]
        if row["judged"]:
            wrong[request] = row["wrong"], row["judged"]
    return accepted, wrong


def _compared(now: _Counts, before: _Counts) -> Comparison:
    first: ByRequest = dict(now.items())
    second: ByRequest = dict(before.items())
    gap = difference(first, second, comparisons=2)
    return Comparison(Rate.over(now.values()), Rate.over(before.values()), gap)
