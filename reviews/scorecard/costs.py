"""What each accepted finding has cost.

A price buys all that a reviewer does, so its cost is taken over all the findings that it covers in
the period, however the scorecard is narrowed otherwise.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from reviews.domain.dates import UNDATED
from reviews.domain.outcomes.rates import DECIDED
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.noise import change_of
from reviews.models import Finding
from reviews.queries import rivals
from reviews.queries.metrics import Selection
from reviews.scorecard.models import Price
from reviews.scorecard.reading import SPAN, Window
from reviews.scorecard.slices import Filters, list_address

MONTH = timedelta(days=365.25 / 12)


@dataclass(frozen=True)
class Cost:
    """What was paid under one price in the period, and the findings that it paid for."""

    price: Price
    units: float
    """The months or the pull requests that were paid for."""
    accepted: int
    undecided: int
    findings: int
    filters: Filters
    outcome_filter: str

    @property
    def spent(self) -> float:
        return float(self.price.amount) * self.units

    @property
    def per_accepted(self) -> float | None:
        """The cost for each accepted finding, counting open findings as not accepted."""
        return self.spent / self.accepted if self.accepted else None

    @property
    def per_accepted_projected(self) -> float | None:
        """The same cost if open findings turn out to be accepted at the same rate as the others."""
        return self.per_accepted and self.per_accepted * (1 - self.undecided / self.findings)

    def url(self, *outcomes: str) -> str:
        return list_address({**self.filters, self.outcome_filter: outcomes})

    def as_json(self) -> dict[str, Any]:
        return {
            **price_as_json(self.price),
            "units": self.units,
            "spent": self.spent,
            "findings": self.findings,
            "accepted": self.accepted,
            "undecided": self.undecided,
            "cost_per_accepted": self.per_accepted,
            "cost_per_accepted_projected": self.per_accepted_projected,
        }


def price_as_json(price: Price) -> dict[str, Any]:
    return {
        "reviewer": price.reviewer,
        "repo": price.repo and price.repo.name,
        "amount": float(price.amount),
        "currency": price.currency,
        "per": price.per,
    }


def costs_in(window: Window, reviewers: Collection[str], outcome_filter: str) -> list[Cost]:
    """Compute a cost for each of these reviewers' prices.

    When a repository is selected, its own price replaces the price for all repositories.
    """
    prices = [p for p in Price.objects.select_related("repo") if p.reviewer in reviewers]
    if name := window.selection.parameters.get("repo"):
        own = {p.reviewer: p for p in prices if p.repo and p.repo.name == name}
        prices = [*({p.reviewer: p for p in prices if not p.repo} | own).values()]
    return [_cost(price, window, outcome_filter) for price in prices]


def _cost(price: Price, window: Window, outcome_filter: str) -> Cost:
    whose = {"reviewer": price.reviewer, "repo": price.repo and price.repo.name}
    when: dict[str, Any] = {name: window.selection.parameters.get(name) for name in SPAN}
    if window.cut_at and window.cut_at != UNDATED:
        when["since"] = window.cut_at.isoformat()
    is_monthly = price.per == Price.Per.MONTH
    # Nobody can say which month paid for a finding with no date.
    covered = Selection(whose | when | {"undated": is_monthly and "false"})
    found = covered.rows.alias(verdict=rivals.VERDICTS[outcome_filter]()).aggregate(
        findings=Count("pk"),
        accepted=Count("pk", filter=Q(verdict=Outcome.ACCEPTED)),
        undecided=Count("pk", filter=~Q(verdict__in=DECIDED)),
    )
    start, end = covered.filters.span
    start = max(filter(None, [start, covered.filters.given.get("since")]), default=None)
    if is_monthly:
        units = _months(Selection(whose), start, end) if found["findings"] else 0
    else:
        units = _requests(price, start, end)
    filters = dict(covered.parameters.lists())
    return Cost(price, units, **found, filters=filters, outcome_filter=outcome_filter)


def _months(ever: Selection, start: datetime | None, end: datetime | None) -> float:
    """Count the months paid for, from the reviewer's first finding to the end of the period.

    With no end, they run to its last finding. A new subscription still counts as one month.
    """
    now = timezone.now()
    dated = ever.rows.filter(first_seen__gt=UNDATED)
    first, last = dated.aggregate(Min("first_seen"), Max("first_seen")).values()
    paid_until = min(end or last, now)
    least = min(MONTH, min(end or now, now) - start) if start else MONTH
    return round(float(max(paid_until - max(start or first, first), least, timedelta()) / MONTH), 3)


def _requests(price: Price, start: datetime | None, end: datetime | None) -> int:
    """Count the pull requests paid for, including reviews that found nothing or were held back."""
    raised = Finding.objects.filter(reviewer=price.reviewer)
    runs, posts = rivals.reviews_by(price.reviewer)

    def within(column: str) -> Q:
        bounds = {f"{column}__gte": start, f"{column}__lt": end, "repo": price.repo}
        return Q(**{lookup: value for lookup, value in bounds.items() if value})

    requests = set(raised.filter(within("first_seen")).values_list("repo", "change").iterator())
    ran = runs.filter(within("seen_at")).values_list("repo", "pull_request", "commit", "id")
    for repo, number, commit, id in ran.iterator():
        requests.add((repo, change_of(number, commit, id)))
    numbered = posts.filter(within("seen_at")).exclude(pull_request=None)
    for repo, number in numbered.values_list("repo", "pull_request").iterator():
        requests.add((repo, change_of(number, "", "")))
    return len(requests)
