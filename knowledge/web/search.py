"""The search page."""

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from knowledge.services import searching
from reviews.domain.errors import UserError
from reviews.domain.outcomes.periods import Period
from reviews.web.context import Scope

PAGE_SIZE = 20


@never_cache
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    text, scope = request.GET.get("q", "").strip(), Scope(request)
    number = _page(request, searching.MAX_DEPTH).number
    period = Period(scope.period or Period.ALL)
    try:
        answer = searching.search(text, scope.repo, PAGE_SIZE, (number - 1) * PAGE_SIZE, period)
        shown = _page(request, min(answer.found.count, searching.MAX_DEPTH))
        if shown.number != number:
            offset = (shown.number - 1) * PAGE_SIZE
            answer = searching.search(text, scope.repo, PAGE_SIZE, offset, period)
    except UserError as error:
        return render(request, "knowledge/search.html", {"text": text, "error": error}, status=400)
    context = {
        "text": text,
        "answer": answer,
        "page": shown,
        "undated": searching.undated_matches(text, scope.repo) if period.length else 0,
        "facets": [
            (name, choices)
            for name, counts in answer.found.facets
            if (choices := _choices(text, name, counts[:8]))
        ],
    }
    return render(request, "knowledge/search.html", context)


def _page(request: HttpRequest, count: int) -> "Page[int]":
    return Paginator(range(count), PAGE_SIZE).get_page(request.GET.get("page"))


def _choices(
    text: str, name: str, counts: list[tuple[str, int]]
) -> list[tuple[str, int, tuple[str, bool]]]:
    """A second value of a filter would widen the search, so only the chosen ones are listed."""
    is_filtered = f" {name}:" in f" {text}".replace(f" NOT {name}:", "")
    choices = [(value, count, _toggled(text, name, value)) for value, count in counts]
    return [(value, count, link) for value, count, link in choices if link[1] or not is_filtered]


def _toggled(text: str, name: str, value: str) -> tuple[str, bool]:
    """The query with this filter added or taken away, and whether it is there now."""
    term = f'{name}:"{value}"' if " " in value else f"{name}:{value}"
    if f" {term} " in f" {text} ":
        return f" {text} ".replace(f" {term} ", " ").strip(), True
    # An operator at the end is only a word, until something follows it.
    is_open = f" {text}".endswith((" AND", " OR", " NOT"))
    return (f"{term} {text}" if is_open else f"{text} {term}"), False


@require_safe
def live(request: HttpRequest) -> HttpResponse:
    """The first results, shown under the box while someone types."""
    try:
        results = searching.as_typed(request.GET.get("q", ""), Scope(request).repo).found.results
    except UserError:
        results = ()
    return render(request, "knowledge/live.html", {"results": results})
