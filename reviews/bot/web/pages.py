"""The bot's read-only pages: a repository's bot, its runs, and one pull request."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.bot.budget import spent_today
from reviews.bot.models import Bot
from reviews.bot.records import Overview
from reviews.bot.switching import bot_of
from reviews.bot.web import reading
from reviews.bot.web.reviewers import defined_for
from reviews.models import Repository
from reviews.pull_requests.summaries import is_known
from reviews.services import jobs
from reviews.web.context import Scope
from reviews.web.listing import PAGE_SIZE

REQUESTS_PER_PAGE = 20
LATEST = 10


# These pages are never cached, so that Back shows the state after a switch.
@never_cache
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    names = Scope(request).names
    if len(names) != 1:
        return _choice(request, names)
    repo = get_object_or_404(Repository, name=names[0])
    bot, queue, runs = bot_of(repo), reading.queue_of(repo), reading.runs_of(repo)
    shows_closed = request.GET.get("show") == "closed"
    requests = reading.requests_of(repo).filter(is_open=not shows_closed)
    page = Paginator(requests, REQUESTS_PER_PAGE).get_page(request.GET.get("page"))
    is_active = bot.state != Bot.State.OFF
    context = {
        "repo": repo,
        "bot": bot,
        "has_forge": reading.has_forge(repo),
        "is_used": is_active or repo.bot_requests.exists() or runs.exists(),
        "is_unscheduled": is_active and not jobs.is_scheduling(),
        "is_busy": bool(queue) or reading.is_looking(repo),
        "failed_jobs": reading.failed_jobs(repo)[:LATEST],
        "checks": reading.check_counts(repo) if bot.state == Bot.State.ON else None,
        "spent": spent_today(repo),
        "queue": queue[:LATEST],
        "queued": len(queue),
        "shows_closed": shows_closed,
        "page": page,
        "standings": reading.standings_of(repo, page, queue),
        "runs": reading.listed_runs(repo, runs[:LATEST]),
        "defined": defined_for(repo),
    }
    return render(request, "reviews/bot/page.html", context)


def _choice(request: HttpRequest, names: list[str]) -> HttpResponse:
    rows = reading.repositories_named(names)
    context = {
        "rows": rows,
        "switched_on": sum(row.has_forge and row.bot.state == Bot.State.ON for row in rows),
        "in_shadow": sum(row.has_forge and row.bot.is_shadow for row in rows),
    }
    return render(request, "reviews/bot/choose.html", context)


@never_cache
@require_safe
def runs(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    rows, shows_troubled = reading.runs_of(source), request.GET.get("show") == "problems"
    rows = rows.filter(reading.TROUBLED) if shows_troubled else rows
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"repo": source, "page": page, "runs": reading.listed_runs(source, page)}
    context |= {"shows_troubled": shows_troubled, "counts": reading.run_counts(source)}
    return render(request, "reviews/bot/runs.html", context)


@never_cache
@require_safe
def one_request(request: HttpRequest, repo: str, number: int) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    pull = get_object_or_404(reading.numbered(source, number))
    [standing] = reading.standings_of(source, [pull], reading.queue_of(source))
    page = Paginator(reading.findings_of(pull), PAGE_SIZE).get_page(request.GET.get("page"))
    own_runs = reading.runs_of(source).filter(request=pull)
    summarised = own_runs.exclude(overview={}).values("commit", "overview").first()
    context = {
        "repo": source,
        "bot": bot_of(source),
        "has_forge": reading.has_forge(source),
        "pull": pull,
        "standing": standing,
        "has_page": is_known(source, number),
        "overview": summarised and Overview.model_validate(summarised["overview"]),
        "overview_commit": summarised and summarised["commit"],
        "page": page,
        "findings": reading.listed_findings(source, page),
        "runs": reading.listed_runs(source, own_runs[:PAGE_SIZE]),
        "run_count": own_runs.count(),
        "commands": pull.commands.order_by("-id")[:LATEST],
    }
    return render(request, "reviews/bot/request.html", context)
