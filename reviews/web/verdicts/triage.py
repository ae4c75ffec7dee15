"""The triage queue, and the forms that set verdicts anywhere."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reviews.domain.access import Role, common
from reviews.domain.errors import UserError
from reviews.domain.outcomes.verdicts import Outcome, is_unread_reply, outcome_of
from reviews.models import Finding
from reviews.queries.evidence import standing_evidence
from reviews.queries.findings import FindingFilter, all_findings, find_finding, triage_queue
from reviews.scoping import current
from reviews.services.verdicts import manual
from reviews.web.access import requires
from reviews.web.actions import actor_of, back, reporting_errors
from reviews.web.changes.undo import offer_action, offer_undo
from reviews.web.context import Scope
from reviews.web.listing import list_context
from reviews.web.verdicts import categories, conclusions, steps, wording

UNDO_DEPTH = steps.UNDO_DEPTH
MAX_CHOSEN = 500


# Back must show the queue as it is now, without the findings that were decided in between.
@never_cache
@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    """Show the open findings. A maintainer sees only those that they may decide."""
    may, in_view = Scope(request).abilities, current.visible()
    theirs = common(in_view, may.maintained) if may.maintain else in_view
    with current.limited_to(theirs):
        return _queue(request, is_partial=theirs != in_view and not Scope(request).repo)


def _queue(request: HttpRequest, is_partial: bool) -> HttpResponse:
    filters = FindingFilter(request.GET, triage_queue())
    offered = "category", "severity", "kind", "placement", "reviewer", "path"
    context = list_context(request, filters, *offered, split_by="unread_reply")
    by_unread_reply = context["split"]
    context["conclusion"] = conclusions.of_queue(by_unread_reply.total(), by_unread_reply[True])
    context |= {"is_partial": is_partial, "undated": filters.undated_left_out()}
    findings = list(context["page"])
    standing = standing_evidence([finding.id for finding in findings])
    context["rows"] = [(f, list(filter(is_unread_reply, standing[f.id]))) for f in findings]
    context["last_step"] = steps.latest(request, request.get_full_path())
    return render(request, "reviews/findings/triage.html", context)


def _chosen(ids: list[str]) -> list[Finding]:
    if not ids:
        raise UserError(_("Choose at least one finding."))
    if len(ids) > MAX_CHOSEN:
        raise UserError(_("Choose at most %d findings at a time.") % MAX_CHOSEN)
    found = all_findings().in_bulk(ids)
    return list(dict.fromkeys(found.get(one) or find_finding(one) for one in ids))


@requires(Role.MAINTAINER)
@require_POST
def decide(request: HttpRequest) -> HttpResponse:
    """Set a verdict or a category for the posted findings, and return to the form's page."""
    with reporting_errors(request):
        findings = _chosen(request.POST.getlist("id"))
        if outcome := outcome_of(request.POST.get("outcome", "")):
            _give_verdict(request, findings, outcome)
        else:
            for finding in findings:
                categories.correct(request, finding)
    return back(request, "triage")


def _give_verdict(request: HttpRequest, findings: list[Finding], outcome: Outcome) -> None:
    """Record the verdict, and offer Undo, or Overrule if someone else got there first.

    A page sends the verdicts that it showed as `seen`. A script that omits `seen` always overrules.
    """
    reason, seen = request.POST.get("reason", ""), request.POST.getlist("seen") or None
    place = request.POST.get("queue") or request.POST.get("next", reverse("triage"))
    ruling = manual.rule(findings, outcome, actor_of(request), reason, seen)
    if ids := [finding.id for finding in ruling.decided]:
        steps.remember(request, ruling.key, ids, place)
        said = wording.decided(ruling.decided, outcome, ruling.overruled)
        offer_undo(request, said, reverse("finding-undo"), key=ruling.key, id=ids)
    if ruling.clashes:
        offer_action(
            request,
            wording.clashed(outcome, ruling.clashes),
            _("Overrule"),
            reverse("finding-decide"),
            id=[finding.id for finding in ruling.clashes],
            seen=sorted({verdict.key for verdict in ruling.clashes.values()}),
            outcome=str(outcome),
            reason=reason,
            queue=place,
        )


@requires(Role.MAINTAINER)
@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    """Take back the verdict that the form names, or else this person's latest on that page."""
    key, ids = request.POST.get("key", ""), request.POST.getlist("id")
    if not key and (step := steps.latest(request, request.POST.get("next", ""))):
        key, ids = step.key, step.ids
    if key:
        with reporting_errors(request):
            _take_back(request, key, ids)
    else:
        messages.info(request, _("You have given no verdict on this page that can be undone."))
    return back(request, "triage")


def _take_back(request: HttpRequest, key: str, ids: list[str]) -> None:
    steps.forget(request, key, ids)
    findings = _chosen(ids)
    if undone := manual.undo(findings, actor_of(request), key):
        messages.success(request, wording.undone(_chosen([finding.id for finding in undone])))
    else:
        said = _("Nothing changed: that verdict on %(findings)s had already been taken back.")
        messages.info(request, said % {"findings": wording.named(findings)})
