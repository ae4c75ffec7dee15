"""The page that lists the findings behind one count of a back-test."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from reviews.domain.errors import UserError
from reviews.queries.policy.means import Routes
from reviews.queries.policy.replay import (
    Group,
    Selection,
    Verdicts,
    filter_id,
    selected,
    with_findings,
)
from reviews.web.actions import scoped_repository, url_for
from reviews.web.backtest.subjects import named_subject
from reviews.web.listing import PAGE_SIZE

HEADINGS = {
    Group.TRIED: _("Findings that the filter was tried on"),
    Group.BEFORE: _("Findings that were shown at the time"),
    Group.HELD_BEFORE: _("Findings that were held back at the time"),
    Group.AFTER: _("Findings that this filter shows"),
    Group.HELD: _("Findings that this filter holds back"),
    Group.RETURNED: _("Findings that would come back"),
    Group.PROTECTED: _("Protected findings in ignored files"),
    Group.FORETOLD: _("Hidden findings that a production error later matched"),
    Group.ENFORCED: _("Findings that are certain to be held back"),
    Group.ASKED: _("Findings that a model is only asked to leave out"),
    Group.UNREACHED: _("Findings whose reviewer does not receive the rule"),
    Group.UNSTOPPED: _("Findings that are shown if no model obeys"),
    Group.OVERRIDDEN: _("Protected findings that a mute holds back"),
    Group.DROPPED: _("Findings that a reviewer's own settings also drop"),
    Group.BEYOND: _("Findings that a reviewer's own settings also drop"),
    Group.OBEYED: _("Findings that are shown if every model obeys"),
}
VERDICTS = {
    Verdicts.ACCEPTED: _("accepted"),
    Verdicts.FALSE_POSITIVE: _("false positive"),
    Verdicts.NOISE: _("Noise"),
    Verdicts.DECIDED: _("Has a verdict"),
    Verdicts.JUDGED: _("Judged by a person"),
}


@require_safe
def findings(request: HttpRequest) -> HttpResponse:
    repo, given = scoped_repository(request), request.GET
    try:
        group, verdicts = Group(given.get("show", Group.HELD)), Verdicts(given.get("verdict", ""))
    except ValueError:
        raise Http404 from None
    context: dict[str, Any] = {
        "heading": HEADINGS[group],
        "verdict": VERDICTS.get(verdicts),
        "reviewer": given.get("reviewer"),
        "editor": url_for("policy", repo),
    }
    try:
        rules, targets = named_subject(repo, given.dict())
    except UserError as error:
        return render(request, "reviews/backtest/list.html", context | {"error": error})
    selection = Selection(group, verdicts, given.get("rule", ""), given.get("reviewer", ""))
    found = selected(repo, rules, selection, Routes(repo, targets))
    page = Paginator([*found], PAGE_SIZE).get_page(given.get("page"))
    context |= {
        "page": page,
        "rows": with_findings({id: found[id] for id in page}),
        "rule": next(iter(found.values()), "") if given.get("rule") else "",
        "is_stale": given.get("filter", "") not in ("", filter_id(rules)),
    }
    return render(request, "reviews/backtest/list.html", context)
