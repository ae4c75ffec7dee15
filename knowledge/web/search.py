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
            (name, [(value, count, _toggled(text, name, value)) for value, count in counts[:8]])
            for name, counts in answer.found.facets
        ],
    }
    return render(request, "knowledge/search.html", context)


def _page(request: HttpRequest, count: int) -> "Page[int]":
    return Paginator(range(count), PAGE_SIZE).get_page(request.GET.get("page"))


def _toggled(text: str, name: str, value: str) -> tuple[str, bool]:
    """The query with this filter added or taken away, and whether it is there now."""
    term = f'{name}:"{value}"' if " " in value else f"{name}:{value}"
    is_on = f" {term} " in f" {text} "
    return (f" {text} ".replace(f" {term} ", " ") if is_on else f"{text} {term}").strip(), is_on


@require_safe
def live(request: HttpRequest) -> HttpResponse:
    """The first results, shown under the box while someone types."""
    try:
        results = searching.as_typed(request.GET.get("q", ""), Scope(request).repo).found.results
    except UserError:
        results = ()
    return render(request, "knowledge/live.html", {"results": results})
