"""The search page."""

from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from knowledge.services import searching
from knowledge.web import ledes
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
        "lede": ledes.of_search(answer.found),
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


@dataclass(frozen=True)
class FacetChoice:
    """One link in the sidebar, which adds a filter to the query or removes it again."""

    value: str
    count: int
    query: str
    """The query that the link opens."""
    is_chosen: bool


def _choices(text: str, name: str, counts: list[tuple[str, int]]) -> list[FacetChoice]:
    """List one facet's links.

    Once the query filters by this facet, only its chosen values are listed, because a second value
    would widen the search instead of narrowing it.
    """
    is_filtered = f" {name}:" in f" {text}".replace(f" NOT {name}:", "")
    choices = [_choice(text, name, value, count) for value, count in counts]
    return [choice for choice in choices if choice.is_chosen or not is_filtered]


def _choice(text: str, name: str, value: str, count: int) -> FacetChoice:
    term = f'{name}:"{value}"' if " " in value else f"{name}:{value}"
    if f" {term} " in f" {text} ":
        without_term = f" {text} ".replace(f" {term} ", " ").strip()
        return FacetChoice(value, count, without_term, is_chosen=True)
    # A trailing AND, OR or NOT is a plain word, but a filter after it would make it an operator.
    ends_in_operator = f" {text}".endswith((" AND", " OR", " NOT"))
    with_term = f"{term} {text}" if ends_in_operator else f"{text} {term}"
    return FacetChoice(value, count, with_term, is_chosen=False)


@require_safe
def live(request: HttpRequest) -> HttpResponse:
    """The first results, shown under the box while someone types."""
    try:
        results = searching.as_typed(request.GET.get("q", ""), Scope(request).repo).found.results
    except UserError:
        results = ()
    return render(request, "knowledge/live.html", {"results": results})
