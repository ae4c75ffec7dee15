"""The filters and counts for the list of commits."""

import json
from collections.abc import Iterable
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Case, Q, QuerySet, Value, When
from django.utils.translation import gettext_lazy as _

from reviews.models import Commit
from reviews.queries.counts import counts
from reviews.queries.filters import EarlierNamesFilter, NumberFilter, Rows, ScopedFilter

_STATUS = Case(
    When(~Q(review_status=""), then="review_status"),
    When(approvals=[], then=Value("none")),
    default=Value("named"),
)


def all_commits() -> QuerySet[Commit]:
    # Within one second, a child comes before its parent: commits are stored oldest first.
    return Commit.objects.select_related("repo").order_by("-committed_at", "-id")


class _LowerCase(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").lower()


class _LowerCaseFilter(filters.CharFilter):
    field_class = _LowerCase


class CommitFilter(ScopedFilter):
    time_field = "committed_at"
    topics = ("status",)

    review_status = _LowerCaseFilter(
        "status",
        label=_("Review status"),
        help_text=_(
            "Such as approved. For commits with no status, use “named” if they name reviewers, "
            "or “none”."
        ),
    )
    author = filters.CharFilter(method="by_author", label=_("Author"))
    issue = filters.CharFilter(method="with_issue", label=_("Ticket key"))
    path = filters.CharFilter(method="under_path", label=_("File or folder"))
    reviewer = filters.CharFilter("approvals", "icontains", label=_("Reviewer"))
    earlier_names = EarlierNamesFilter()
    written_by = filters.CharFilter("author", label=_("Author's whole name"))
    reviewed_by = filters.CharFilter(method="by_reviewer", label=_("Reviewer's whole name"))
    reviewers = NumberFilter(method="with_reviewers", label=_("Number of reviewers"))
    trailer = filters.CharFilter(method="with_trailer", label=_("Trailer"))

    class Meta:
        model = Commit
        fields: list[str] = []

    def everything(self) -> Rows:
        return all_commits().annotate(status=_STATUS)

    def by_author(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(Q(author__icontains=value) | Q(author_email__icontains=value))

    def by_reviewer(self, rows: Rows, name: str, value: str) -> Rows:
        """Filter by reviewer, which is stored as a name, as `Name <email>` or as `<email>`."""
        quoted = json.dumps(value, ensure_ascii=False)[1:-1]
        forms = f'"{quoted}"', f'"{quoted} <', f'"{quoted}<', f'"<{quoted}>"'
        return _with_any(rows, "approvals", forms)

    def with_reviewers(self, rows: Rows, name: str, value: int) -> Rows:
        at_least = {f"approvals__{value - 1}__isnull": False} if value else {}
        return rows.filter(**at_least, **{f"approvals__{value}__isnull": True})

    def with_issue(self, rows: Rows, name: str, value: str) -> Rows:
        # SQLite cannot look inside a JSON array, so match the key with its quotes in the text.
        return rows.filter(issue_keys__icontains=f'"{value}"')

    def with_trailer(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(trailers__icontains=f'["{value}",')

    def under_path(self, rows: Rows, name: str, value: str) -> Rows:
        paths = self.names_of_path(value.strip("/"))
        return _with_any(rows, "files", (f'"{path}{end}' for path in paths for end in '/"'))


def count_with_review(commits: CommitFilter) -> int:
    """How many of the selected commits state a review status or name a reviewer."""
    by_status = counts(commits, "status")
    return by_status.total() - by_status["none",]


def _with_any(rows: Rows, column: str, texts: Iterable[str]) -> Rows:
    return rows.filter(Q(*((f"{column}__icontains", text) for text in texts), _connector=Q.OR))
