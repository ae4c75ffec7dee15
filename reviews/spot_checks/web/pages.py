"""The list of spot checks, a check's results, and the page on which a finding is answered."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reviews.domain.access import Role, grant_of
from reviews.domain.errors import UserError
from reviews.domain.outcomes.verdicts import Outcome
from reviews.queries.metrics import Selection
from reviews.queries.threads import thread_of
from reviews.spot_checks import answering, drawing
from reviews.spot_checks.later import later_changes
from reviews.spot_checks.models import Answer, SpotCheck, SpotPick
from reviews.spot_checks.results import Report, spot_checks
from reviews.spot_checks.web import wording
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors, scoped_repository
from reviews.web.changes.undo import offer_action, offer_undo
from reviews.web.context import Scope, repositories_of_team
from reviews.web.history.findings import code_in_git
from reviews.web.labels import label_of

CHECKS_ON_A_PAGE = 20
REVIEWERS_OFFERED = 100


@never_cache
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    scope = Scope(request)
    selection = Selection(scope.parameters)
    checks = spot_checks()
    if scope.repo:
        checks = checks.filter(populations__repo__name=scope.repo)
    if start := selection.filters.span[0]:
        checks = checks.filter(drawn_at__gte=start)
    page = Paginator(checks, CHECKS_ON_A_PAGE).get_page(request.GET.get("page"))
    reports = [Report(check) for check in page]
    context: dict[str, Any] = {"page": page}
    context["rows"] = [(r, wording.subject(r.check), wording.conclusion(r)) for r in reports]
    if scope.abilities.maintain:
        offered = (t for t in selection.tallies("reviewer") if t.key)
        context["reviewers"] = list(offered)[:REVIEWERS_OFFERED]
        context["categories"] = selection.tallies("category")
    return render(request, "reviews/spot_checks/list.html", context)


@requires(Role.MAINTAINER)
@require_POST
def draw(request: HttpRequest) -> HttpResponse:
    """Start a check.

    The URL gives the repository, team and period, and the form gives the subject.
    """
    asked = {name: request.POST.get(name, "") for name in ("reviewer", "category", "kind")}
    repo, team = scoped_repository(request), request.GET.get("team")
    among = [repo.pk] if repo else repositories_of_team(request, team) if team else None
    with reporting_errors(request):
        period = Scope(request).period
        check, is_new = drawing.draw(actor_of(request), **asked, period=period, among=among)
        if not is_new:
            messages.info(request, _("The same spot check was under way, so this continues it."))
        return _onward(request, check)
    return redirect(reverse("spot_checks") + Scope(request).query)


@never_cache
@require_safe
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    report = Report(get_object_or_404(spot_checks(), pk=pk))
    rates = [
        (label, rate, rate and wording.gain(report, rate), rate and wording.skipped(rate))
        for label, rate in (
            (_("False positives"), report.false_positives),
            (_("Acceptance"), report.acceptance),
        )
    ]
    table = [
        (inferred, [(answer, report.confusion[inferred, answer]) for answer in Answer])
        for inferred in Outcome
    ]
    context = _about(request, report.check) | {
        "report": report,
        "conclusion": wording.conclusion(report),
        "rates": rates,
        "answers": list(Answer),
        "table": [row for row in table if any(count for _, count in row[1])],
        "period": report.check.period and dict(Scope.periods)[report.check.period],
        "picks": SpotPick.objects.filter(
            pk__in=[pick.pk for pick in report.reached]
        ).select_related("finding"),
    }
    return render(request, "reviews/spot_checks/detail.html", context)


def _about(request: HttpRequest, check: SpotCheck) -> dict[str, Any]:
    grant, parts = grant_of(request.user), check.populations.all()
    return {
        "check": check,
        "subject": wording.subject(check),
        "may_answer": all(grant.allows_in(Role.MAINTAINER, part.repo_id) for part in parts),
    }


@requires(Role.MAINTAINER)
@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    return _onward(request, get_object_or_404(SpotCheck, pk=pk))


@requires(Role.MAINTAINER)
@require_POST
def extend(request: HttpRequest, pk: int) -> HttpResponse:
    check = get_object_or_404(SpotCheck, pk=pk)
    with reporting_errors(request):
        drawing.extend(check, actor_of(request))
    return _onward(request, check)


def _onward(request: HttpRequest, check: SpotCheck) -> HttpResponse:
    return redirect(answering.next_for(check, actor_of(request)) or check)


def pick_or_404(pk: int, number: int) -> SpotPick:
    sample = get_object_or_404(SpotCheck, pk=pk).sample.select_related("finding__repo")
    return get_object_or_404(sample, number=number)


@never_cache
@require_safe
def question(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """Show one finding to answer. No automatic verdict or bot's mark may appear on this page."""
    pick = pick_or_404(pk, number)
    finding, sample, thread = pick.finding, pick.spot_check.sample, thread_of(pick.finding)
    context = _about(request, pick.spot_check) | {
        "pick": pick,
        "finding": finding,
        "code": finding.code or code_in_git(finding),
        "later": later_changes(finding),
        "first": thread and thread.first,
        # A bot says in its own replies what it thinks became of its comment.
        "replies": thread and [r for r in thread.replies if not (r.is_bot and thread.is_own(r))],
        "size": sample.count(),
        "answered": sample.exclude(answer="").count(),
        "previous": sample.filter(number__lt=number).last(),
    }
    return render(request, "reviews/spot_checks/question.html", context)


@requires(Role.MAINTAINER)
@require_POST
def answer(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    pick, actor = pick_or_404(pk, number), actor_of(request)
    fields = {name: request.POST.get(name, "") for name in ("reason", "seen", "overrules")}
    with reporting_errors(request):
        if request.POST.get("answer") not in list(Answer):
            raise UserError(_("Choose one of the answers."))
        given = Answer(request.POST["answer"])
        _tell(request, pick, given, answering.answer(pick, given, actor, **fields))
        return _onward(request, pick.spot_check)
    return redirect(pick)


def _tell(request: HttpRequest, pick: SpotPick, given: Answer, result: answering.Result) -> None:
    names = {"number": pick.number, "actor": pick.actor, "answer": label_of(pick.answer)}
    again = {"answer": str(given), "seen": pick.state, "reason": request.POST.get("reason", "")}
    if not result.is_recorded and given == pick.answer:
        messages.info(
            request, _("%(actor)s had just given finding %(number)d the same answer.") % names
        )
    elif not result.is_recorded:
        said = _(
            "Your answer to finding %(number)d was not recorded, because %(actor)s answered it "
            "after you opened the page: %(answer)s."
        )
        offer_action(request, said % names, _("Overrule"), request.path, **again)
    else:
        undo_url = reverse("spot_check-undo", args=[pick.spot_check_id, pick.number])
        offer_undo(request, wording.answered(pick.number, given), undo_url, seen=pick.state)
    if rival := result.rival:
        said = _(
            "Your answer counts in this spot check, but the finding keeps the verdict that "
            "%(actor)s gave it: %(outcome)s."
        ) % {"actor": rival.actor, "outcome": label_of(rival.outcome)}
        offer_action(request, said, _("Overrule"), request.path, overrules=rival.key, **again)


@requires(Role.MAINTAINER)
@require_POST
def undo(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    pick = pick_or_404(pk, number)
    if answering.take_back(pick, actor_of(request), request.POST.get("seen", "")):
        messages.success(request, _("The answer to finding %d was taken back.") % number)
    else:
        messages.info(request, _("Nothing changed: that answer had already been changed."))
    return redirect(pick)


urlpatterns = [
    path("spot-checks", index, name="spot_checks"),
    path("spot-checks/-/draw", draw, name="spot_checks-draw"),
    path("spot-checks/<int:pk>", detail, name="spot_check"),
    path("spot-checks/<int:pk>/resume", resume, name="spot_check-resume"),
    path("spot-checks/<int:pk>/extend", extend, name="spot_check-extend"),
    path("spot-checks/<int:pk>/<int:number>", question, name="spot_check-pick"),
    path("spot-checks/<int:pk>/<int:number>/answer", answer, name="spot_check-answer"),
    path("spot-checks/<int:pk>/<int:number>/undo", undo, name="spot_check-undo"),
]
