"""Ask on the search page: the panel above the results, and the views that ask and poll."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from knowledge.asking import prompt, service
from knowledge.asking.answers import State
from knowledge.asking.service import Asker, Inquiry
from reviews.domain.errors import UserError
from reviews.domain.outcomes.periods import Period
from reviews.scoping import current
from reviews.web.actions import reporting_errors
from reviews.web.context import Scope, repositories_of_team


def within_team(request: HttpRequest) -> AbstractContextManager[None]:
    """Limit the scope to `?team=`, so that an answer has the same scope as the results beside it.

    That parameter is applied automatically only to GET requests, and asking is a POST.
    """
    if not (team := request.GET.get("team")) or request.GET.get("repo"):
        return nullcontext()
    if not (repos := repositories_of_team(request, team)):
        raise Http404
    return current.limited_to(repos)


def _inquiry(request: HttpRequest) -> Inquiry:
    scope, text = Scope(request), request.GET.get("q", "")
    return Inquiry(Asker.of(request.user), text, scope.repo, Period(scope.period or Period.ALL))


def _address(name: str, request: HttpRequest) -> str:
    return reverse(name, query={"q": request.GET.get("q", ""), **Scope(request).parameters})


def panel_for(request: HttpRequest) -> dict[str, Any]:
    """Build the panel's template context. It is empty when Ask is off or there is no question."""
    inquiry = _inquiry(request)
    if not prompt.is_on() or not inquiry.question:
        return {}
    try:
        model = prompt.chosen_writer().model
    except UserError as error:
        return {"mistake": error} if Scope(request).abilities.administer else {}
    return {
        "model": model,
        "asked": service.kept_answer(inquiry),
        "action": _address("search-ask", request),
        "progress": _address("search-answer", request),
    }


@require_POST
def ask(request: HttpRequest) -> HttpResponse:
    with within_team(request), reporting_errors(request):
        answer = service.start(_inquiry(request), again="again" in request.POST)
        if not answer.model:
            raise UserError(answer.message)
    return redirect(_address("search", request))


@never_cache
@require_safe
def answer(request: HttpRequest) -> HttpResponse:
    """Return the finished panel to a page that polls, or 204 while the model is still writing."""
    panel = panel_for(request)
    if (asked := panel.get("asked")) and asked.state == State.WAITING:
        return HttpResponse(status=204)
    return render(request, "knowledge/asking/answer.html", panel)
