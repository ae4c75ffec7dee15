"""A file that a guide quotes, for a repository with no forge to show it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from knowledge.queries.guide.compose import folder_of
from knowledge.queries.guide.parts import Area
from knowledge.queries.guide.written.sections import source_of
from reviews.web.actions import scoped_repository

MOST_LINES = 20_000


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    if not (repo := scoped_repository(request)):
        raise Http404
    area, path = Area(repo, folder_of(request.GET.get("path", ""))), request.GET.get("file", "")
    if (text := source_of(area.place, path)) is None:
        raise Http404
    lines = text.removesuffix("\n").split("\n")
    context = {"repo": repo, "file": path, "guide_url": area.url("guide")}
    shown = {"lines": lines[:MOST_LINES], "is_cut": len(lines) > MOST_LINES}
    return render(request, "knowledge/guide/file.html", context | shown)
