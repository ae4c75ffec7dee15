"""The Rates page, which groups rates by category, reviewer or another dimension."""

from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_NUMBER
from reviews.domain.outcomes.rates import Tally
from reviews.queries.findings import FindingFilter
from reviews.queries.metrics import (
    DIMENSIONS,
    HABITS_OVER,
    NO_HABITS,
    Habits,
    Selection,
    rates_csv,
    reviewer_habits,
)
from reviews.web.listing import PAGE_SIZE, filter_context
from reviews.web.verdicts import conclusions
from reviews.web.verdicts.figures import Group

OFFERED = "basis", "category", "severity", "placement", "reviewer", "path"


@never_cache
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    by = request.GET.get("by") or "category"
    given = request.GET.copy()
    given.pop("kind", None)
    context = {"by": by, "dimensions": DIMENSIONS}
    try:
        selection = Selection(request.GET)
        if "csv" in request.GET:
            headers = {"Content-Disposition": 'attachment; filename="rates.csv"'}
            return HttpResponse(
                rates_csv(selection, by), "text/csv; charset=utf-8", headers=headers
            )
        rows = _page_of(selection, by, request.GET.get("page", ""))
    except UserError as error:
        return render(request, "reviews/rates/page.html", context | {"error": error}, status=400)
    habits = reviewer_habits(selection) if by == "reviewer" else {}
    shown = {
        "page": rows,
        "conclusion": conclusions.of_rates(_total(selection, rows), list(rows)),
        "habits": [_with_habits(row, habits) for row in rows if habits],
        "habits_over": HABITS_OVER,
        "undated": selection.filters.undated_left_out(),
    }
    filters = filter_context(request, FindingFilter(given), *OFFERED)
    return render(request, "reviews/rates/page.html", context | shown | filters)


def _total(selection: Selection, rows: "Page[Any]") -> Tally:
    """All the selected findings together. It takes a query only if the table has several pages."""
    return selection.total() if rows.has_other_pages() else Tally.sum(row.tally for row in rows)


def _page_of(selection: Selection, by: str, asked: str) -> "Page[Any]":
    """Count only the requested page's groups. A number past the end gives the last page."""
    guess = Paginator(range(MAX_NUMBER), PAGE_SIZE).get_page(asked).number
    found = selection.some_tallies(by, (guess - 1) * PAGE_SIZE, PAGE_SIZE)
    rows: Page[Any] = Paginator(range(found.groups), PAGE_SIZE).get_page(guess)
    if rows.number != guess:
        found = selection.some_tallies(by, (rows.number - 1) * PAGE_SIZE, PAGE_SIZE)
    tallies = selection.clustered(found.tallies, by)
    rows.object_list = [Group(selection, tally, by, found.findings) for tally in tallies]
    return rows


class _HabitsRow(NamedTuple):
    """One row of the table "How each reviewer works"."""

    group: Group
    habits: Habits
    alike_url: str
    raised_again_url: str


def _with_habits(row: Group, habits: dict[str, Habits]) -> _HabitsRow:
    own = habits.get(row.tally.key or "", NO_HABITS)
    since = [own.since.isoformat()] if own.since else []
    return _HabitsRow(
        row,
        own,
        alike_url=row.link(since=since, repeat=["true"]),
        raised_again_url=row.link(since=since, raised_again=["true"]),
    )
