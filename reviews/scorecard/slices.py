"""Sets of findings that know their own filters, so that each figure can link to its list."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.urls import reverse

from reviews.domain.estimates.differences import ByRequest
from reviews.domain.findings.taxonomy import SERIOUS
from reviews.domain.outcomes.periods import Span
from reviews.domain.outcomes.rates import DECIDED, JUDGED, Rate
from reviews.domain.outcomes.verdicts import Basis, Outcome

Request = tuple[int, str]
"""A repository's id and a `Finding.change`."""
Filters = Mapping[str, Sequence[str]]


def list_address(filters: Filters) -> str:
    return reverse("findings", query=dict(filters))


class Scored(NamedTuple):
    """One finding, with the facts that the scorecard needs.

    The fields that `Slice.having` takes have the same names as the list's filters.
    """

    request: Request
    is_pull_request: bool
    week: date
    reviewer: str
    category: str
    severity: str
    unmarked_outcome: str
    unmarked_basis: str
    code_outcome: str
    reviewed_by: frozenset[str]
    """The compared reviewers that reviewed its pull request."""
    is_alone: bool
    """None of the other compared reviewers found it."""
    is_marked: bool = False
    """Its reviewer's own mark decides it outside the scorecard."""
    was_doubted: bool = False


class Share(NamedTuple):
    """A rate's numerator and denominator, each as a set of findings."""

    part: "Slice"
    whole: "Slice"

    @property
    def by_request(self) -> ByRequest:
        return {key: (self.part.requests[key], n) for key, n in self.whole.requests.items()}

    @property
    def rate(self) -> Rate:
        return Rate.over(self.by_request.values())


@dataclass(frozen=True)
class Slice:
    """Findings in memory, together with the URL filters that select exactly those findings.

    Each method that narrows the findings narrows the filters too, so a count and its link agree.
    """

    findings: Sequence[Scored]
    filters: Filters = field(default_factory=dict)
    by_code: bool = False
    """Acceptance is read from the code alone."""

    def __len__(self) -> int:
        return len(self.findings)

    @property
    def url(self) -> str:
        """The URL that lists these findings. Empty when there are none."""
        return list_address(self.filters) if self.findings else ""

    @cached_property
    def requests(self) -> Counter[Request]:
        return Counter(one.request for one in self.findings)

    def _where(self, test: Callable[[Scored], object], **filters: Sequence[str]) -> "Slice":
        kept = [*filter(test, self.findings)]
        return replace(self, findings=kept, filters={**self.filters, **filters})

    def having(self, name: str, *values: str) -> "Slice":
        wanted = [str(value) for value in values if value in self.filters.get(name, values)]
        return self._where(lambda one: getattr(one, name) in wanted, **{name: wanted})

    def shared_with(self, others: Sequence[str]) -> "Slice":
        return self._where(lambda one: not one.reviewed_by.isdisjoint(others), shared_with=others)

    def missed_by(self, others: Sequence[str]) -> "Slice":
        """Keep what only this reviewer found. `others` must be all other compared reviewers."""
        return self._where(lambda one: one.is_alone, missed_by=others)

    def during(self, span: Span) -> "Slice":
        after = max([str(span.start), *self.filters.get("after", ())])
        before = min([str(span.end), *self.filters.get("before", ())])
        return self._where(
            lambda one: span.start <= one.week < span.end, after=[after], before=[before]
        )

    @property
    def outcome_filter(self) -> str:
        return "code_outcome" if self.by_code else "unmarked_outcome"

    @cached_property
    def accepted(self) -> "Slice":
        return self.having(self.outcome_filter, Outcome.ACCEPTED)

    @cached_property
    def decided(self) -> "Slice":
        return self.having(self.outcome_filter, *DECIDED)

    @property
    def serious(self) -> "Slice":
        return self.having("severity", *SERIOUS)

    @property
    def acceptance(self) -> Share:
        return Share(self.accepted, self.decided)

    @property
    def false_positives(self) -> Share:
        judged = self.having("unmarked_basis", *JUDGED)
        return Share(judged.having("unmarked_outcome", Outcome.FALSE_POSITIVE), judged)

    @property
    def coverage(self) -> Share:
        return Share(self.decided, self)

    @cached_property
    def by_evidence(self) -> dict[str, "Slice"]:
        """The decided findings, by the kind of evidence that decided them."""
        if self.by_code:
            return {Basis.CODE: self.decided}
        return {basis: self.having("unmarked_basis", basis) for basis in (*JUDGED, Basis.CODE)}
