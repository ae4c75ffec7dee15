"""Read each reviewer's reviews before and after a date, with their findings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Case, OuterRef, Q, Subquery, When

from reviews.domain.dates import UNDATED
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import NoiseFilter
from reviews.models import Act, Repository
from reviews.models.bulk import chunks
from reviews.moderation.counting import FOLDED
from reviews.queries.findings import END_OF_TIME
from reviews.queries.policy.replay import tried
from reviews.queries.rivals import visits

WINDOW = timedelta(days=90)
MOST_FINDINGS = 5000
"""The most findings in one period. A busier repository gets a shorter period."""
# Reviews this far outside a window are read too, to learn when its pull requests began and ended.
_MARGIN = timedelta(days=14)


class Seen(NamedTuple):
    """One finding, with whether people were shown it."""

    id: str
    at: datetime
    was_held: bool
    """The gate or our bot held it back, so it was never posted."""
    folded_at: datetime | None
    rule: str
    """The first rule of the live policy that matches it, or "" if none does."""
    reviewer: str


@dataclass
class Review:
    """Everything that one reviewer did on one pull request."""

    first: datetime
    last: datetime
    findings: list[Seen] = field(default_factory=list)
    is_recorded: bool = False
    """A run or a posted review shows that it took place, and not only its findings."""


@dataclass
class Sides:
    """One reviewer's reviews before and after a date. `straddling` counts those that span it."""

    before: list[Review] = field(default_factory=list)
    after: list[Review] = field(default_factory=list)
    straddling: int = 0


class History:
    """Reads a repository's reviews around one date after another.

    It caches the findings from the last date, because the next date's periods mostly overlap them.
    """

    def __init__(self, repo: Repository, rules: NoiseFilter) -> None:
        self._repo, self._sieve = repo, Sieve(rules)
        # As a range, this would make SQLite walk all the dates to find a few requests.
        self._rows = tried(repo).exclude(first_seen=UNDATED)
        self._findings: dict[str, list[Seen]] = {}
        self.facts: dict[str, Facts] = {}
        """Of those findings that the filter holds back, by id."""
        self._latest_start = self._start_of(None)

    def around(self, date: datetime) -> dict[str, Sides]:
        """For each reviewer, the reviews that began shortly before the date, and the latest since.

        A pull request is counted whole or not at all, because counting part of one would lower the
        rate.
        """
        start, resume = self._start_of(date), max(date, self._latest_start)
        windows = (start, date), (resume, END_OF_TIME)
        rows = (self._rows.filter(first_seen__range=window).order_by() for window in windows)
        found = {pair for some in rows for pair in some.values_list("change", "reviewer")}
        sides = {reviewer: Sides() for reviewer in sorted({reviewer for _, reviewer in found})}
        requests: dict[str, dict[str, Review]] = {change: {} for change, _ in found}

        def review_of(change: str, reviewer: str, at: datetime) -> Review:
            review = requests.setdefault(change, {}).setdefault(reviewer, Review(at, at))
            review.first, review.last = min(review.first, at), max(review.last, at)
            return review

        near = Q(seen_at__range=(start - _MARGIN, date + _MARGIN)) | Q(
            seen_at__gte=resume - _MARGIN
        )
        for reviewer in sides:
            for change, at in visits(self._repo, reviewer, near):
                review_of(change, reviewer, at).is_recorded = True
        # Only these can have begun in a window.
        wanted = {change for change, _ in found} | {
            change
            for change, reviews in requests.items()
            if start <= (begun := _begun(reviews)) < date or begun >= resume
        }
        for change in self._findings.keys() - wanted:
            for one in self._findings.pop(change):
                self.facts.pop(one.id, None)
        self._read(wanted - self._findings.keys())
        for change in wanted:
            for one in self._findings[change]:
                review_of(change, one.reviewer, one.at).findings.append(one)
            begun = _begun(requests[change])
            for reviewer, review in requests[change].items():
                if not (own := sides.get(reviewer)):
                    continue
                if begun >= resume:
                    own.after.append(review)
                elif begun < date <= review.last:
                    own.straddling += 1
                elif start <= begun < date:
                    own.before.append(review)
        return sides

    def _start_of(self, end: datetime | None) -> datetime:
        """The start of the period that ends at `end`, or at the latest finding if `end` is None."""
        dates = self._rows.order_by("-first_seen").values_list("first_seen", flat=True)
        dates = dates.filter(first_seen__lt=end) if end else dates
        start = (end or dates.first() or UNDATED) - WINDOW
        return max([start, *dates[MOST_FINDINGS - 1 : MOST_FINDINGS]])

    def _read(self, changes: Iterable[str]) -> None:
        is_folded = Q(suppressed_reason__startswith=FOLDED)
        acts = Act.objects.filter(finding=OuterRef("pk")).exclude(folded_at=None)
        folded_at = Case(When(is_folded, Subquery(acts.values("folded_at")[:1])))
        columns: tuple[Any, ...] = "id", "first_seen", Q(suppressed=True) & ~is_folded, folded_at
        for some in chunks(changes):
            self._findings |= {change: [] for change in some}
            rows = list(self._rows.filter(change__in=some).values_list(*columns, *Facts._fields))
            facts = [Facts._make(row[len(columns) :]) for row in rows]
            for row, rule, one in zip(rows, self._sieve.reasons(facts), facts, strict=True):
                id, first_seen, was_held, when_folded = row[: len(columns)]
                seen = Seen(id, first_seen, was_held, when_folded, rule, one.reviewer)
                self._findings[one.change].append(seen)
                if rule:
                    self.facts[seen.id] = one


def _begun(reviews: dict[str, Review]) -> datetime:
    return min((review.first for review in reviews.values()), default=UNDATED)
