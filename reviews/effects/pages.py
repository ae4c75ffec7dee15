"""The Effects page, and the findings behind each of its counts."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from reviews.effects import wording
from reviews.effects.measuring import Effect, Row, Stage, effects
from reviews.effects.rules import live_rules
from reviews.effects.weighing import Result
from reviews.effects.windows import WINDOW
from reviews.models import Repository
from reviews.moderation.reach import live_version
from reviews.queries.policy.replay import with_findings
from reviews.queries.policy.versions import live_numbers
from reviews.web.actions import scoped_repository, url_for
from reviews.web.context import Scope
from reviews.web.listing import PAGE_SIZE

RULES_PER_PAGE = 20
SIDES = "before", "after"


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    names = Scope(request).names
    if len(names) != 1:
        live = live_numbers()
        live_first = sorted(names, key=lambda name: name not in live)
        rows = [(name, live.get(name)) for name in live_first]
        return render(request, "reviews/effects/choose.html", {"rows": rows})
    repo = get_object_or_404(Repository, name=names[0])
    context: dict[str, Any] = {"repo": repo, "days": WINDOW.days}
    if version := live_version(repo):
        page = Paginator(live_rules(version), RULES_PER_PAGE).get_page(request.GET.get("page"))
        found = effects(repo, version, list(page))
        context |= {
            "version": version,
            "page": page,
            "conclusion": wording.conclusion(found),
            "effects": [(e.live, [_shown(repo, e, row) for row in e.rows]) for e in found],
        }
    return render(request, "reviews/effects/page.html", context)


def _shown(repo: Repository, effect: Effect, row: Row) -> dict[str, Any]:
    result = row.shown.result
    which = {"rule": effect.live.rule.id, "reviewer": row.reviewer}
    return {
        "reviewer": row.reviewer,
        "word": wording.word(result),
        "tone": _tone(result),
        "reason": wording.reason(row),
        "notes": wording.notes(row),
        **{
            name: {
                "side": side,
                "raised": side.at[Stage.RAISED],
                "shown": side.at[Stage.SHOWN],
                "url": url_for("effects-findings", repo, side=name, **which),
            }
            for name, side in zip(SIDES, (row.before, row.after), strict=True)
        },
    }


def _tone(result: Result) -> str:
    if result in wording.WORKED:
        return "success"
    return "warning" if result in (*wording.FAILED, Result.NOT_RUNNING) else ""


@require_safe
def findings(request: HttpRequest) -> HttpResponse:
    repo, given = scoped_repository(request), request.GET
    side, stage = given.get("side"), given.get("stage", Stage.SHOWN)
    if not repo or side not in SIDES or stage not in (Stage.RAISED, Stage.SHOWN):
        raise Http404
    context = {"repo": repo, "side": side, "stage": stage, "reviewer": given.get("reviewer", "")}
    version = live_version(repo)
    rules = [r for r in live_rules(version) if r.rule.id == given.get("rule")] if version else []
    if version and rules:
        [effect] = effects(repo, version, rules)
        rows = (row for row in effect.rows if row.reviewer == context["reviewer"])
        ids = [id for row in rows for id in getattr(row, side).ids(Stage(stage))]
        page = Paginator(ids, PAGE_SIZE).get_page(given.get("page"))
        context |= {"live": rules[0], "page": page, "rows": with_findings(dict.fromkeys(page, ""))}
    return render(request, "reviews/effects/findings.html", context)


urlpatterns = [
    path("effects", index, name="effects"),
    path("effects/findings", findings, name="effects-findings"),
]
