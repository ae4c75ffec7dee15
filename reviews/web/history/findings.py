"""The list of findings, and one finding."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.domain.errors import UserError
from reviews.domain.findings.records import Claim
from reviews.domain.findings.taxonomy import Category
from reviews.domain.outcomes.verdicts import Basis, deciding
from reviews.models import Delivery, Finding, Occurrence, TraceEvent
from reviews.pull_requests.raisings import raisings_of
from reviews.queries.evidence import standing_evidence
from reviews.queries.findings import FindingFilter, find_finding
from reviews.queries.links.incidents import standing_leads
from reviews.queries.links.tickets import Projects, keys_about
from reviews.queries.runs import stored_steps
from reviews.queries.threads import thread_of
from reviews.services.collect.anchor import GitView
from reviews.web.actions import actor_of
from reviews.web.listing import list_context
from reviews.web.verdicts import conclusions
from reviews.web.verdicts.steps import queue_before

OFFERED = (
    *("outcome", "category", "severity", "kind", "placement", "basis"),
    *("reviewer", "path", "rule"),
)


# After a verdict, Back must show it. The browser therefore reads these pages again.
@never_cache
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    filters = FindingFilter(request.GET)
    context = list_context(request, filters, *OFFERED, split_by="outcome")
    context["undated"] = filters.undated_left_out()
    context["conclusion"] = conclusions.of_list(context["split"])
    return render(request, "reviews/findings/list.html", context)


def finding_or_404(finding_id: str) -> Finding:
    try:
        return find_finding(finding_id)
    except UserError as error:
        raise Http404(str(error)) from error


@never_cache
@require_safe
def detail(request: HttpRequest, finding_id: str) -> HttpResponse:
    finding = finding_or_404(finding_id)
    standing = standing_evidence([finding.id])[finding.id]
    own = (e for e in standing if (e.basis, e.actor) == (Basis.MANUAL, actor_of(request)))
    raisings = raisings_of(finding)
    occurrences = list(finding.occurrences.select_related("run").order_by("-rank")[:20])
    context = {
        "finding": finding,
        "repo": finding.repo,
        "conclusion": conclusions.of_finding(finding, deciding(standing)),
        "thread": thread_of(finding),
        "standing": {item.id for item in standing},
        "deciding": deciding(standing),
        "own_verdict": deciding(own),
        "queue": queue_before(request),
        "categories": list(Category),
        "pull_request": finding.repo.requests.filter(number=finding.pull_request or 0).first(),
        "occurrences": occurrences,
        "step": _step_that_made(occurrences),
        "runs": finding.occurrences.count(),
        "raisings": raisings,
        "times_posted": finding.postings.count(),
        "post_url": next((one.post_url for one in raisings if one.post_url), ""),
        "code": finding.code or code_in_git(finding),
        "evidence": finding.evidence.order_by("-id"),
        "has_commit": finding.repo.commits.filter(sha=finding.commit).exists(),
    }
    return render(request, "reviews/findings/detail.html", context | _links(finding))


def _step_that_made(occurrences: list[Occurrence]) -> TraceEvent | None:
    """Find the trace step that raised the finding, in the first occurrence that has one."""
    named = [(one.run_id, one.claim.get("step", "")) for one in occurrences]
    steps = stored_steps(named)
    return next((steps[name] for name in named if name in steps), None)


def code_in_git(finding: Finding) -> str:
    """Read the flagged lines from git, for a finding that was stored without its code."""
    if not (finding.anchored and finding.commit):
        return ""
    claim = Claim(
        message=finding.id,
        path=finding.path,
        line_start=finding.line_start,
        line_end=finding.line_end,
    )
    return GitView(finding.repo).places([claim], finding.commit)[0].code


def _links(finding: Finding) -> dict[str, object]:
    created = finding.deliveries.filter(kind=Delivery.Kind.TICKET_CREATE).first()
    keys = keys_about(finding.repo_id, [finding]) | {created.result if created else ""}
    return {
        "tickets": sorted(keys - {""}),
        "created": created,
        "projects": list(Projects().writable()),
        "leads": standing_leads().filter(finding=finding).select_related("incident")[:5],
    }
