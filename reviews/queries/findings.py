"""Look up findings, and define the filters that lists, rates and the API share."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import django_filters as filters
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.db.models.lookups import In
from django.utils.translation import gettext_lazy as _

from reviews.domain.dates import UNDATED
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.findings.identity import alias_key
from reviews.domain.findings.taxonomy import Category, ReviewerKind, Severity
from reviews.domain.findings.threads import Placement
from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.models import Finding, Occurrence, Posting
from reviews.models.columns import choices
from reviews.queries import rivals
from reviews.queries.filters import (
    EarlierNamesFilter,
    NameFilter,
    NamesFilter,
    NumberFilter,
    Rows,
    ScopedFilter,
)

OPTIONAL = "model", "rule", "directory", "policy_version", "pull_request", "reviewer"
COUNTED = Q(suppressed=False, absent=False)
MOST_IDS = 100
END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_FIRST_DATED_WEEK = UNDATED + timedelta(weeks=1)


def all_findings() -> QuerySet[Finding]:
    return Finding.objects.select_related("repo").order_by("-first_seen", "id")


def triage_queue() -> QuerySet[Finding]:
    waiting = all_findings().filter(COUNTED, outcome=Outcome.OPEN, deleted=False)
    return waiting.order_by("-unread_reply", "-first_seen", "id")


def only_repeated() -> Q:
    """Select findings that are known only from a review body's list of duplicates."""
    first = Posting.objects.filter(finding=OuterRef("pk"), thread_id=OuterRef("source_id"))
    return Q(Q(placement=Placement.BODY), Exists(first.filter(is_repeat=True)), rank=None)


def find_finding(finding_id: str) -> Finding:
    """Look a finding up by its ID. The ID of a finding that was merged into another still works."""
    wanted = storable(finding_id.strip().lower())
    for selection in Q(id=wanted), Q(keys__key=alias_key(wanted)):
        with suppress(Finding.DoesNotExist):
            return all_findings().filter(selection)[:1].get()
    raise UserError(f"There is no finding with the id {finding_id!r}.")


class IdsFilter(filters.CharFilter):
    """Filter by comma-separated IDs, to link to findings that no other filter describes."""

    def __init__(self, **options: Any) -> None:
        super().__init__(validators=[_few_ids], **options)

    def filter(self, qs: Rows, value: str) -> Rows:
        return qs.filter(id__in=value.split(",")) if value else qs


def _few_ids(value: str) -> None:
    if value.count(",") >= MOST_IDS:
        raise ValidationError(_("Give at most %d IDs.") % MOST_IDS)


class FindingFilter(ScopedFilter):
    """Every filter on findings. The attribute names are the parameters in URLs and in the API."""

    time_field = "first_seen"
    topics = (
        *("verdict", "severity", "category", "reviewer"),
        *("model", "rule", "directory", "placement"),
    )

    category = filters.MultipleChoiceFilter(
        choices=choices(Category), distinct=False, label=_("Category")
    )
    severity = filters.MultipleChoiceFilter(
        choices=choices(Severity), distinct=False, label=_("Severity")
    )
    outcome = filters.MultipleChoiceFilter(
        choices=choices(Outcome), distinct=False, label=_("Verdict")
    )
    basis = filters.MultipleChoiceFilter(
        choices=choices(Basis), distinct=False, label=_("Kind of evidence")
    )
    kind = filters.MultipleChoiceFilter(
        "reviewer_kind", choices=choices(ReviewerKind), distinct=False, label=_("Kind of reviewer")
    )
    placement = filters.MultipleChoiceFilter(
        choices=choices(Placement), distinct=False, label=_("Placement")
    )
    reviewer = NameFilter(label=_("Reviewer"))
    account = filters.CharFilter(lookup_expr="iexact", label=_("Posted by"))
    model = filters.CharFilter(label=_("Model"))
    rule = filters.CharFilter(label=_("Rule"))
    path = filters.CharFilter(method="under_path", label=_("File or folder"))
    earlier_names = EarlierNamesFilter()
    commit = filters.CharFilter(method="at_commit", label=_("Commit"))
    pull_request = NumberFilter(label=_("Pull request"))
    run = filters.CharFilter(method="in_run", label=_("Run"))
    post = filters.CharFilter(method="in_post", label=_("Read from the post"))
    directory = filters.CharFilter(label=_("Folder"))
    policy_version = NumberFilter(label=_("Policy version"))
    ids = IdsFilter(label=_("Chosen findings"))
    gist = filters.CharFilter(label=_("Says the same as"))
    without = filters.MultipleChoiceFilter(
        choices=[(name, name) for name in OPTIONAL],
        method="lacking",
        distinct=False,
        label=_("Has no value for"),
    )
    suppressed = filters.BooleanFilter(label=_("Held back"))
    deleted = filters.BooleanFilter(label=_("Deleted on the forge"))
    undated = filters.BooleanFilter(method="with_no_date", label=_("Has no date"))
    raised_again = filters.BooleanFilter(method="more_than_once", label=_("Raised more than once"))
    counted = filters.BooleanFilter(method="in_rates", label=_("Counted in rates"))
    since = filters.IsoDateTimeFilter("first_seen", "gte", label=_("First seen on or after"))
    until = filters.IsoDateTimeFilter("first_seen", "lt", label=_("First seen before"))
    newer_than = filters.CharFilter(method="listed_before", label=_("Newer than the finding"))
    shared_with = NamesFilter(method="on_requests_of", label=_("On changes also reviewed by"))
    missed_by = NamesFilter(method="not_found_by", label=_("Not found by"))
    unmarked_outcome = filters.MultipleChoiceFilter(
        choices=choices(Outcome),
        method="on_equal_evidence",
        distinct=False,
        label=_("Verdict without the bot's own marks"),
    )
    unmarked_basis = filters.MultipleChoiceFilter(
        choices=choices(Basis),
        method="on_equal_evidence",
        distinct=False,
        label=_("Kind of evidence without the bot's own marks"),
    )
    code_outcome = filters.MultipleChoiceFilter(
        choices=choices(Outcome),
        method="on_equal_evidence",
        distinct=False,
        label=_("Verdict from the code alone"),
    )
    # It compares the rows that all the other filters leave, so `between` applies it last.
    repeat = filters.BooleanFilter(
        method=lambda rows, name, value: rows, label=_("Repeats an earlier finding")
    )

    class Meta:
        model = Finding
        fields: list[str] = []

    def everything(self) -> Rows:
        return all_findings()

    @cached_property
    def span(self) -> tuple[datetime | None, datetime | None]:
        """The start and end of the chosen period. An end alone also leaves out undated findings."""
        start, end = super().span
        return start or (end and min(end, _FIRST_DATED_WEEK)), end

    def undated_left_out(self) -> int:
        """How many findings the other filters select, but the period hides for lack of a date."""
        if not self.span[0] or self.span[0] <= UNDATED:
            return 0
        return self.between(UNDATED, _FIRST_DATED_WEEK).count()

    def between(
        self, start: datetime | None, end: datetime | None, rows: Rows | None = None
    ) -> Rows:
        chosen = super().between(start, end, rows)
        if "repeat" not in self.given:
            return chosen
        alike = ["reviewer", "repo_id", "gist"]
        turn = Window(RowNumber(), partition_by=alike, order_by=["first_seen", "id"])
        fresh = chosen.order_by().filter(~only_repeated())
        later = Q(pk__in=fresh.annotate(turn=turn).filter(turn__gt=1).values("pk"))
        return chosen.filter(later if self.given["repeat"] else ~later)

    def lacking(self, rows: Rows, name: str, value: str | list[str]) -> Rows:
        columns = [value] if isinstance(value, str) else value
        return rows.filter(**{c: None if Finding._meta.get_field(c).null else "" for c in columns})

    def in_rates(self, rows: Rows, name: str, value: bool) -> Rows:
        return rows.filter(COUNTED if value else ~COUNTED)

    def with_no_date(self, rows: Rows, name: str, value: bool) -> Rows:
        return rows.filter(first_seen=UNDATED) if value else rows.exclude(first_seen=UNDATED)

    def more_than_once(self, rows: Rows, name: str, value: bool) -> Rows:
        again = Q(times_seen__gt=1) | only_repeated()
        return rows.filter(again if value else ~again)

    def listed_before(self, rows: Rows, name: str, value: str) -> Rows:
        """Keep the findings that a list shows before this one. The ID breaks ties in time."""
        at = Finding.objects.filter(id=value).values_list("first_seen", flat=True).first()
        if at is None:
            return rows.none()
        # With only one bound, SQLite would read every finding in the order of its reviewers.
        newer = rows.filter(first_seen__range=(at, END_OF_TIME))
        return newer.exclude(first_seen=at, id__gte=value)

    def on_requests_of(self, rows: Rows, name: str, value: list[str]) -> Rows:
        return rows.filter(rivals.reviewed_by_any(value))

    def not_found_by(self, rows: Rows, name: str, value: list[str]) -> Rows:
        return rows.filter(~rivals.also_found_by(value))

    def on_equal_evidence(self, rows: Rows, name: str, value: list[str]) -> Rows:
        return rows.filter(In(rivals.VERDICTS[name](), value))

    def under_path(self, rows: Rows, name: str, value: str) -> Rows:
        names = self.names_of_path(value)
        inside = (Q(path__startswith=path.rstrip("/") + "/") for path in names)
        return rows.filter(Q(Q(path__in=names), *inside, _connector=Q.OR))

    def at_commit(self, rows: Rows, name: str, value: str) -> Rows:
        made = Occurrence.objects.filter(run__commit__startswith=value).values("finding")
        return rows.filter(Q(commit__startswith=value) | Q(id__in=made))

    def in_run(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(id__in=Occurrence.objects.filter(run_id=value).values("finding"))

    def in_post(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(id__in=Posting.objects.filter(post_id=value).values("finding"))
