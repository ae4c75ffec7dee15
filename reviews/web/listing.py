"""What every list page has: filters that live in the URL, removable chips, and pages."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_filters import BooleanFilter, FilterSet, MultipleChoiceFilter

from reviews.queries.counts import Listed
from reviews.queries.filters import NameFilter, ScopedFilter
from reviews.web.labels import label_of

PAGE_SIZE = 50
_SCOPE = "repo", "team", "period"


class Chip(NamedTuple):
    """An active filter, shown above a list as a link that removes it."""

    name: str
    value: str
    without: str
    """The query string that removes it."""


def filter_context(request: HttpRequest, filters: FilterSet, *offered: str) -> dict[str, Any]:
    """The context for the filter panel and its chips.

    `offered` names the filters that the panel shows. Other filters arrive through links, and are
    kept.
    """
    given = request.GET
    lists = [name for name in offered if isinstance(filters.filters[name], MultipleChoiceFilter)]
    return {
        "suggestions": dict(_suggestions(filters, offered)),
        "filter_errors": [
            f"{filters.form[name].label}: {error}"
            for name, errors in filters.errors.items()
            for error in errors
        ],
        "chips": list(_chips(request, filters)),
        "choice_filters": [(filters.form[name], given.getlist(name)) for name in lists],
        "text_filters": [filters.form[name] for name in offered if name not in lists],
        "kept_filters": [
            (name, value)
            for name, values in given.lists()
            if name not in (*offered, "page")
            for value in values
        ],
    }


def list_context(
    request: HttpRequest, filters: ScopedFilter, *offered: str, split_by: str = ""
) -> dict[str, Any]:
    """The context for `list.html`: one page of rows, and the filter panel and chips.

    With `split_by`, `split` counts the rows of all pages by their value in that column.
    """
    rows: Any = Listed(filters, split_by) if filters.is_valid() else []
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    split = rows.split if split_by and page.paginator.count else Counter()
    return {"page": page, "split": split, **filter_context(request, filters, *offered)}


def _suggestions(filters: FilterSet, offered: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """Give each field for a name a list to choose from, and yield that list under its id."""
    for name in offered:
        if isinstance(filters.filters[name], NameFilter):
            list_id = f"known-{name}"
            filters.form.fields[name].widget.attrs |= {"list": list_id, "autocomplete": "off"}
            yield list_id, filters.names_for(name)


def _chips(request: HttpRequest, filters: FilterSet) -> Iterator[Chip]:
    for name, values in request.GET.lists():
        if name not in filters.filters or name in _SCOPE:
            continue
        is_word = isinstance(filters.filters[name], MultipleChoiceFilter)
        for value in filter(None, values):
            rest = request.GET.copy()
            rest.pop("page", None)
            rest.setlist(name, [other for other in values if other != value])
            shown = label_of(value) if is_word else value
            if isinstance(filters.filters[name], BooleanFilter):
                shown = _yes_or_no(filters.form[name].data, value)
            if name == "ids":
                shown = str(value.count(",") + 1)
            yield Chip(filters.form[name].label, shown, f"?{rest.urlencode()}")


def _yes_or_no(parsed: bool | None, typed: str) -> str:
    """The word for a yes-or-no filter's value, or the typed text if it is neither."""
    if parsed is None:
        return typed
    return _("yes") if parsed else _("no")
