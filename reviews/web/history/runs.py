"""The list of runs, and one run with its trace."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.domain.findings.records import EventKind
from reviews.queries.findings import FindingFilter
from reviews.queries.runs import RunFilter, all_runs, count_unfinished, finding_counts
from reviews.web.listing import list_context

EVENTS_PER_PAGE = 100
FINDINGS_SHOWN = 10


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    offered = "status", "tool", "commit"
    context = list_context(request, RunFilter(request.GET), *offered, split_by="status")
    runs = list(context["page"])
    found = finding_counts(runs)
    context["rows"] = [(run, found.get(run.id, 0)) for run in runs]
    context["unfinished"] = count_unfinished(context["split"])
    return render(request, "reviews/runs/list.html", context)


@never_cache
@require_safe
def detail(request: HttpRequest, run_id: str) -> HttpResponse:
    """`?step=` turns to the part of the trace that holds that step, and unfolds it."""
    run = get_object_or_404(all_runs(), id=run_id)
    asked = request.GET.get("step", "")
    step = run.events.filter(key=asked).only("run", "position").first() if asked else None
    before = run.events.filter(position__lt=step.position).count() if step else 0
    number = request.GET.get("page", before // EVENTS_PER_PAGE + 1)
    findings = FindingFilter({"run": run.id}).qs
    context = {
        "run": run,
        "repo": run.repo,
        "findings": findings[:FINDINGS_SHOWN],
        "finding_count": findings.count(),
        "dropped": run.events.filter(kind=EventKind.DROPPED)[:EVENTS_PER_PAGE],
        "page": Paginator(run.events.all(), EVENTS_PER_PAGE).get_page(number),
        "asked": step,
        "is_missing": bool(asked) and not step,
        "files": run.artifacts.defer("compressed")[:FINDINGS_SHOWN],
        "parent": run.parent_key and run.repo.runs.filter(key=run.parent_key).first(),
    }
    return render(request, "reviews/runs/detail.html", context)
