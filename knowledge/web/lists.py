"""The findings behind the counts of a recurring group, a suggested decision and a pattern."""

from collections.abc import Sequence

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from knowledge.models import Pattern
from knowledge.queries.decisions import suggested_decisions
from knowledge.queries.groups import Recurring, recurring
from knowledge.queries.patterns import PastCode, example_ids
from reviews.domain.errors import UserError
from reviews.domain.policy import schema
from reviews.formats.config import policy_file
from reviews.queries.findings import all_findings
from reviews.web.context import Scope
from reviews.web.listing import PAGE_SIZE


@require_safe
def group(request: HttpRequest) -> HttpResponse:
    scope = Scope(request)
    return _members(request, recurring(scope.repo, scope.period))


@require_safe
def suggestion(request: HttpRequest) -> HttpResponse:
    return _members(request, suggested_decisions(Scope(request).repo))


@require_safe
def covered(request: HttpRequest) -> HttpResponse:
    """List the findings that a stored pattern covers, or those of an unsaved regex and paths."""
    given = request.GET
    pk = given.get("pattern", "")
    pattern = get_object_or_404(Pattern, pk=pk[:18]) if pk.isdecimal() else Pattern()
    tried = {"id": "trial", "regex": given.get("regex"), "paths": given.getlist("paths")}
    try:
        entry = policy_file.validated(schema.Pattern, tried if "regex" in given else pattern.entry)
    except UserError as error:
        raise BadRequest(str(error)) from error
    examples = example_ids([pattern])[pattern.pk] if pattern.pk else given.getlist("example")
    trial = PastCode(Scope(request).repo).trial(entry.regex, entry.paths, examples, pattern.key)
    return _listed(request, _("Past findings that `%s` covers") % entry.regex, trial.ids)


def _members(request: HttpRequest, groups: Sequence[Recurring]) -> HttpResponse:
    """List the group that has the finding `?id=`. Any member works, so old links stay valid."""
    for found in groups:
        if request.GET.get("id") in (ids := [finding.id for finding in found.findings]):
            return _listed(request, found.title, ids)
    raise Http404


def _listed(request: HttpRequest, title: str, ids: Sequence[str]) -> HttpResponse:
    page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"title": title, "page": page, "findings": all_findings().filter(id__in=list(page))}
    return render(request, "knowledge/findings.html", context)
