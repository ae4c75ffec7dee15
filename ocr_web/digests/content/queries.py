"""Query the findings that a digest counts. As in the rates, only AI reviewers' findings count."""

from datetime import datetime

from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, When
from django.db.models.functions import Coalesce, Greatest

from ocr_web.digests.periods import Span
from reviews.domain.findings.taxonomy import SERIOUS, ReviewerKind
from reviews.domain.findings.threads import RequestState
from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.models import Evidence, Finding, PullRequest
from reviews.queries.filters import Rows
from reviews.queries.findings import COUNTED
from reviews.queries.sparse import read_in_bulk

UNFIXED = Outcome.IGNORED, Outcome.WONT_FIX, Outcome.OPEN


def raised(span: Span) -> Rows:
    """Return the findings that were first seen in the span."""
    return _counted().filter(_within("first_seen", span))


def decided(span: Span) -> Rows:
    """Return the findings that got their verdict in the span, whenever they were raised.

    The quickest verdicts are mostly acceptances. Grouping by the time of the finding would
    therefore always make the later of two periods look better.
    """
    touched = Evidence.objects.filter(_within("event_at", span)).values("finding")
    rows = _counted().filter(pk__in=touched).exclude(outcome=Outcome.OPEN)
    dated: Rows = rows.alias(decided_at=_decided_at())
    return dated.filter(_within("decided_at", span))


def merged_unfixed(span: Span) -> Rows:
    """Return the serious findings that were merged unfixed in the span.

    Each is annotated with `unfixed_at`: the latest of its merge, its first sighting and its
    verdict.
    """
    request = PullRequest.objects.filter(
        repo=OuterRef("repo"), number=OuterRef("pull_request"), state=RequestState.MERGED
    )
    # Code is only compared once it has landed, and the evidence bears that date.
    compared = _evidence().filter(basis=Basis.CODE).order_by("event_at").values("event_at")[:1]
    merged_at = Coalesce(Subquery(request.values("merged_at")), Subquery(compared))
    judged_at = Case(When(outcome=Outcome.OPEN, then=F("first_seen")), default=_decided_at())
    rows = _counted().filter(severity__in=SERIOUS, outcome__in=UNFIXED)
    # Given a null, SQLite's GREATEST is null and PostgreSQL's passes over it.
    rows = rows.filter(Exists(request.exclude(merged_at=None)) | Exists(compared))
    latest = Greatest(merged_at, "first_seen", Coalesce(judged_at, "first_seen"))
    dated: Rows = rows.annotate(unfixed_at=latest)
    return dated.filter(_within("unfixed_at", span))


def _counted() -> Rows:
    return read_in_bulk(Finding.objects.filter(COUNTED, reviewer_kind=ReviewerKind.AI))


def _evidence() -> Rows:
    return Evidence.objects.filter(finding=OuterRef("pk"), retraction=False)


def _decided_at() -> Case:
    """Build the expression for the date of a finding's verdict.

    It is the date on which the verdict was first given, so a later confirmation does not move it.
    If evidence other than code has ever disagreed, it is the date of the deciding evidence instead.
    """
    agreeing = _evidence().filter(outcome=OuterRef("outcome")).values("event_at")
    other = _evidence().exclude(basis=Basis.CODE).exclude(outcome=Outcome.OPEN)
    is_disputed = Exists(other.exclude(outcome=OuterRef("outcome")))
    deciding = agreeing.filter(basis=OuterRef("basis")).order_by("-event_at")
    first = agreeing.order_by("event_at")
    return Case(When(is_disputed, Subquery(deciding[:1])), default=Subquery(first[:1]))


def _within(column: str, span: Span) -> Q:
    bounds: dict[str, datetime] = {f"{column}__gte": span.start, f"{column}__lt": span.end}
    return Q(**bounds)
