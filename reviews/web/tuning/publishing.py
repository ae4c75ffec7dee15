"""The Policies list, and the Publish page for one repository or many."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.translation import translating
from reviews.formats.config import policy_file
from reviews.formats.targets.names import target_of
from reviews.formats.targets.registry import SETTINGS, TARGETS, support
from reviews.models import Publication, Repository, Tuning
from reviews.queries.policy.backtest import backtest
from reviews.queries.policy.following import spread
from reviews.queries.policy.versions import Standing, count_live, newest, standings
from reviews.services.policy import publish, spreading, versions
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, back, reporting_errors, scoped_repository, url_for
from reviews.web.backtest.subjects import version_subject
from reviews.web.context import Scope
from reviews.web.listing import PAGE_SIZE

# Working out one repository's changes takes a dozen git calls, so a request shows only this many.
PREVIEWS_AT_ONCE = 5
NAMED_WHEN_LEFT = 10


@never_cache
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    spreading.reach(chosen := scoped_repository(request))
    repos = Repository.objects.filter(pk=chosen.pk) if chosen else Repository.objects.all()
    page = Paginator(repos, PAGE_SIZE).get_page(request.GET.get("page"))
    # Read in this order, so that a repository that is updated meanwhile is never shown as done too
    # early.
    context: dict[str, Any] = {"base": newest(None), "spread": spread(), "page": page}
    context |= {"rows": standings(list(page)), "live_count": count_live(repos)}
    return render(request, "reviews/tuning/index.html", context)


def _chosen(request: HttpRequest) -> QuerySet[Repository]:
    if "all" in request.GET:
        repos = Repository.objects.exclude(source="")
        maintained = Scope(request).abilities.maintained
        return repos.filter(pk__in=maintained) if maintained else repos
    return Repository.objects.filter(name__in=request.GET.getlist("repo"))


@never_cache
@maintainers_post
def page(request: HttpRequest) -> HttpResponse:
    repos = _chosen(request)
    if request.method == "POST":
        return _send(request, list(repos))
    if not (total := repos.count()):
        messages.info(request, _("Choose the repositories to publish to."))
        return redirect("tuning")
    is_batch, rest = total > 1, repos.filter(name__gt=request.GET.get("after", ""))
    unfinished = Publication.objects.filter(repo__in=repos, state=Publication.State.PENDING)
    left = repos.filter(pk__in=unfinished.values("repo"))
    pending = left.count()
    # While many are being published, the page only counts them.
    shown = [] if is_batch and pending and "after" not in request.GET else rest[:PREVIEWS_AT_ONCE]
    for repo in shown:
        spreading.reach(repo)
    rows = [_previewed(request, standing, is_batch) for standing in standings(list(shown))]
    own_targets = rows[0]["targets"] if rows else []
    context = {
        # The ticks are for these repositories, and would replace another one's own targets.
        "scope": Scope(request, keeps_parameters=False),
        "rows": rows,
        "is_batch": is_batch,
        "total": total,
        "pending": pending,
        "left": left if pending <= NAMED_WHEN_LEFT else [],
        "later": rest.count() - len(rows),
        "after": rows[-1]["at"].repo.name if rows else "",
        "names": request.GET.getlist("repo"),
        "chosen": request.GET.getlist("target") if is_batch else own_targets,
        "may_push": Tuning.objects.filter(repo__in=repos, push_to_default=True).exists(),
        "targets": [(name, target.LABEL) for name, target in TARGETS.items()],
        "support": [(s, [support(target, s) for target in TARGETS.values()]) for s in SETTINGS],
        "is_ready": any("plan" in row and row["plan"].diffs for row in rows),
    }
    return render(request, "reviews/tuning/publish.html", context)


def _wish(request: HttpRequest, standing: Standing, is_batch: bool) -> tuple[list[str], bool]:
    """The targets to publish to, and whether to push to the default branch.

    When publishing to several repositories, the ticked reviewers are added to each one's own.
    """
    given, tuning = request.GET, standing.tuning
    targets = given.getlist("target") if "chosen" in given else tuning.targets
    if is_batch:
        targets = [*dict.fromkeys([*tuning.targets, *targets])]
    return targets, "default" in given and tuning.push_to_default


def _previewed(request: HttpRequest, standing: Standing, is_batch: bool) -> dict[str, Any]:
    targets, to_default = _wish(request, standing, is_batch)
    last = standing.publication
    row = {
        "at": standing,
        "targets": targets,
        "labels": [target.LABEL for name, target in TARGETS.items() if name in targets],
        "outcome": publish.outcome_of(last) if last and last.commit else "",
    }
    repo = standing.repo
    try:
        with translating(_):
            version, plan = publish.planned(repo, targets, to_default, fetch=False)
    except UserError as error:
        return row | {"error": error}
    tested = backtest(repo, policy_file.parse(version.text).noise_filter, targets)
    needed = {target_of(share.reviewer) for share in tested.by_reviewer if share.unreached}
    return row | {
        "plan": plan,
        "backtest": tested,
        "unticked": [TARGETS[name].LABEL for name in TARGETS if name in needed - {*targets}],
        "subject": version_subject(repo, version, targets),
    }


def _send(request: HttpRequest, repos: list[Repository]) -> HttpResponse:
    """Queue a publication for each repository whose changes the page showed."""
    is_batch, wishes = len(repos) > 1, []
    for standing in standings(repos):
        if shown := request.POST.get(f"shown-{standing.repo.pk}", "")[:32]:
            wishes.append(publish.Wish(standing.repo, *_wish(request, standing, is_batch), shown))
    for refusal in publish.request_each(wishes, actor_of(request)):
        messages.error(request, refusal)
    if is_batch and len(wishes) < len(repos):
        said = _(
            "%(left)d of the %(total)d repositories were left out, because the page did not show "
            "changes for them."
        )
        messages.warning(request, said % {"left": len(repos) - len(wishes), "total": len(repos)})
    return redirect(request.get_full_path())


@requires(Role.MAINTAINER)
@require_POST
def resolve(request: HttpRequest) -> HttpResponse:
    if repo := scoped_repository(request):
        with reporting_errors(request):
            keep_ours, seen = "ours" in request.POST, request.POST.get("seen", "")
            version = versions.resolve_conflict(repo, keep_ours, actor_of(request), seen)
            messages.success(request, _("Saved as version %d.") % version.number)
    return back(request, url_for("publish", repo))


@requires(Role.ADMIN)
@require_POST
def allow_default(request: HttpRequest) -> HttpResponse:
    if repo := scoped_repository(request):
        publish.allow_default_branch(repo, "allow" in request.POST, actor_of(request))
    return redirect(url_for("publish", repo))
