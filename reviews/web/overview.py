"""The overview page: the main rates, their trend, the noisiest categories and the next step."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.adoption.web.marks import Mark, marks_in
from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import Severity
from reviews.domain.outcomes.periods import Period, Span
from reviews.domain.outcomes.rates import Tally
from reviews.domain.outcomes.shifts import shift_between
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Job, PolicyVersion, Repository
from reviews.models.columns import week_of
from reviews.next_steps.advice import advice_for
from reviews.queries.activity import Activity, activity, recent_weeks
from reviews.queries.clustering import Clustering
from reviews.queries.counts import counts
from reviews.queries.filters import horizon
from reviews.queries.findings import FindingFilter
from reviews.queries.links.incidents import incidents_in
from reviews.queries.metrics import Selection
from reviews.web.context import Scope
from reviews.web.verdicts.figures import Group, groups
from reviews.web.verdicts.trends import Point, Trend, tallies_of

UNFIXED_SHOWN = 5
FIRST_SYNCS_SHOWN = 3
COMPARED_WEEKS = 4


class _Comparison(NamedTuple):
    """The two periods whose rates are compared under each headline figure."""

    now: Tally
    before: Tally
    last_day: date | None = None
    """When the later span ended, if that was too long ago to call it the latest."""


class _Period(NamedTuple):
    """One point of the trend, with the policy versions and config edits made during it."""

    point: Point
    versions: list[PolicyVersion]
    edits: list[Mark]


@never_cache
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    scope = Scope(request)
    if not scope.repositories:
        return render(request, "reviews/overview/start.html")
    first_syncs = _first_syncs(scope)
    if "HX-Request" in request.headers and not first_syncs:
        return HttpResponse(headers={"HX-Refresh": "true"})
    try:
        selection = Selection(scope.parameters | {"kind": request.GET.get("kind")})
    except UserError:
        selection = Selection(scope.parameters)
    kinds = selection.parameters.getlist("kind")
    totals = activity(scope.parameters | {"kind": kinds})
    weeks = {tally.key: tally for tally in selection.tallies("week")}
    whole = Group(selection, Tally.sum(weeks.values()))
    categories = groups(selection, "category", clustered=False)
    clustering = selection.clustering("week", "category", total=whole.tally.findings)
    clustering.describe([(None, whole.tally)], lambda: None)
    clustering.describe([(row.tally.key, row.tally) for row in categories], str, "category")
    trend = Trend(selection, weeks, clustering)
    unfixed: dict[str, list[str]] = {"severity": [Severity.CRITICAL], "outcome": [Outcome.IGNORED]}
    newest = selection.narrowed(**unfixed).rows.select_related("repo").order_by("-first_seen")
    compared = _compared(whole, weeks, scope, clustering)
    categories.sort(key=lambda group: -group.tally.noise.count)
    context = {
        "activity": totals,
        "kind": kinds[0] if len(kinds) == 1 else "",
        "has_findings": totals.findings or counts(FindingFilter(scope.parameters)).total(),
        "undated": selection.filters.undated_left_out(),
        "horizon": horizon().date(),
        "first_syncs": first_syncs,
        "volume_chart": _volume(totals),
        "whole": whole,
        "headlines": _headlines(whole, compared.now, compared.before),
        "compared_unlike": bool(shift_between(compared.before, compared.now)),
        "compared_until": compared.last_day,
        **_marked(trend, scope),
        "categories": categories,
        "noisiest": next((group for group in categories if group.tally.noise.count), None),
        "advice": advice_for(_maintained(scope), scope.query),
        "flagged_errors": incidents_in(scope.parameters | {"flagged": "1"}, kinds).count(),
        "unfixed": newest[:UNFIXED_SHOWN],
        "unfixed_url": whole.link(**unfixed),
    }
    return render(request, "reviews/overview/page.html", context)


def _maintained(scope: Scope) -> QuerySet[Repository]:
    """The selected repositories whose policy this person may change."""
    repos = Repository.objects.filter(name=scope.repo) if scope.repo else Repository.objects.all()
    ids = scope.abilities.maintained
    return repos if ids is None else repos.filter(pk__in=ids)


def _first_syncs(scope: Scope) -> list[Job]:
    """A few of the first syncs that are still running, during which the figures keep changing."""
    unfinished = Job.objects.filter(kind=Job.Kind.SYNC, finished_at=None).select_related("repo")
    jobs = unfinished.filter(repo__last_synced_at=None, repo__last_error="").order_by("id")
    selected = jobs.filter(repo__name=scope.repo) if scope.repo else jobs
    # A repository can have a running sync and a waiting one. Only the earlier is shown.
    by_repo: dict[int, Job] = {}
    for job in selected[: 2 * FIRST_SYNCS_SHOWN]:
        by_repo.setdefault(job.repo_id, job)
    return list(by_repo.values())[:FIRST_SYNCS_SHOWN]


def _marked(trend: Trend, scope: Scope) -> dict[str, Any]:
    """The trend chart and its table, with policy versions and config edits marked.

    Each repository has its own versions and files, so they are marked only when one is selected.
    """
    names = [scope.repo] if scope.repo else list(scope.repositories)
    repo = Repository.objects.filter(name=names[0]).first() if len(names) == 1 else None
    edits = marks_in(repo, [point.span for point in trend.points]) if repo else {}
    live = repo.policies.order_by("number").only("repo", "number", "live_at") if repo else ()
    versions = [(week_of(version.live_at), version) for version in live if version.live_at]
    rows = [
        _Period(point, [v for week, v in versions if week in point.span.mondays], edits.get(n, []))
        for n, point in enumerate(trend.points)
    ]
    chart = trend.chart([(week, str(version)) for week, version in versions])
    chart["edits"] = [{"index": n, "notes": [*map(str, marks)]} for n, marks in edits.items()]
    return {
        "periods": trend,
        "trend": chart,
        "trend_rows": [
            r for r in reversed(rows) if r.point.tally.findings or r.versions or r.edits
        ],
        "trend_has_changes": any(row.versions or row.edits for row in rows),
        "trend_repo": repo,
    }


def _compared(
    whole: Group, weeks: dict[date, Tally], scope: Scope, clustering: Clustering
) -> _Comparison:
    """The selected period and the one before it. For all time, the two latest spans of 4 weeks."""
    if length := Period(scope.period or Period.ALL).length:
        start = (timezone.now() - length).date()
        earlier = whole.selection.narrowed(period="", after=start - length, before=start)
        before = earlier.total()
        earlier.clustering(total=before.findings).describe([(None, before)], lambda: None)
        return _Comparison(whole.tally, before)
    if not (mondays := recent_weeks(list(weeks))):
        return _Comparison(Tally(), Tally())
    latest = Span(mondays[-1] - timedelta(weeks=COMPARED_WEEKS - 1), COMPARED_WEEKS)
    previous = Span(latest.start - timedelta(weeks=COMPARED_WEEKS), COMPARED_WEEKS)
    now, before = tallies_of([latest, previous], weeks, clustering)
    is_old = mondays[-1] < week_of(timezone.now()) - timedelta(weeks=1)
    return _Comparison(now, before, latest.last_day if is_old else None)


def _headlines(whole: Group, now: Tally, before: Tally) -> list[dict[str, Any]]:
    headlines = []
    for name, label, meaning in (
        ("acceptance", _("Acceptance"), _("of findings with a verdict were accepted")),
        (
            "false_positives",
            _("False positives"),
            _("of the findings that people judged"),
        ),
        ("noise", _("Noise"), _("of findings with a verdict were ignored or wrong")),
        ("coverage", _("Has a verdict"), _("of all findings")),
    ):
        new, old = getattr(now, name), getattr(before, name)
        change = "" if new.is_small or old.is_small else f"{100 * (new.value - old.value):+z.0f}"
        headline = {"label": label, "meaning": meaning, "figure": getattr(whole, name)}
        is_clear = new.is_clearly_above(old) or old.is_clearly_above(new)
        headlines.append(headline | {"change": change, "is_clear": is_clear})
    return headlines


def _volume(totals: Activity) -> dict[str, Any]:
    weeks, findings, commits = zip(*totals.weeks, strict=True) if totals.weeks else ((), (), ())
    return {
        "labels": weeks,
        "series": [
            {"label": _("Findings"), "data": findings, "type": "bar", "colour": "accent"},
            {"label": _("Commits"), "data": commits, "type": "bar", "colour": "control"},
        ],
    }
