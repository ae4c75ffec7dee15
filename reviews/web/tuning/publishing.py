"""Where each repository stands, and publishing to one or to many."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.formats.targets.registry import SETTINGS, TARGETS, support
from reviews.models import Job, Repository
from reviews.queries.policy.drafts import not_following
from reviews.queries.policy.versions import Standing, newest, standings
from reviews.services import jobs
from reviews.services.policy import publish, versions
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, back, reporting_errors, scoped_repository, url_for
from reviews.web.context import Scope


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    chosen = scoped_repository(request)
    rows = standings([chosen] if chosen else list(Repository.objects.all()))
    context = {"rows": rows, "base": newest(None), "behind": not_following(None)}
    return render(request, "reviews/tuning/index.html", context)


@maintainers_post
def page(request: HttpRequest) -> HttpResponse:
    repos = list(Repository.objects.filter(name__in=request.GET.getlist("repo")))
    if request.method == "POST":
        return _send(request, repos)
    if not repos:
        messages.info(request, _("Choose the repositories to publish to."))
        return redirect("tuning")
    rows = [_previewed(request, standing, len(repos) > 1) for standing in standings(repos)]
    context = {
        # The ticks are for these repositories, and would replace another one's own targets.
        "scope": Scope(request, keeps_parameters=False),
        "rows": rows,
        "chosen": request.GET.getlist("target") if len(rows) > 1 else rows[0]["targets"],
        "may_push": any(row["at"].tuning.push_to_default for row in rows),
        "targets": [(name, target.LABEL) for name, target in TARGETS.items()],
        "support": [(s, [support(target, s) for target in TARGETS.values()]) for s in SETTINGS],
        "is_ready": any("plan" in row and row["plan"].diffs for row in rows),
        "is_busy": any(
            r["at"].publication and r["at"].publication.state == "pending" for r in rows
        ),
    }
    return render(request, "reviews/tuning/publish.html", context)


def _wish(request: HttpRequest, standing: Standing, is_batch: bool) -> tuple[list[str], bool]:
    """For several repositories, the ticked reviewers are added to each one's own."""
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
    try:
        return row | {"plan": publish.preview(standing.repo, targets, to_default)}
    except UserError as error:
        return row | {"error": error}


def _send(request: HttpRequest, repos: list[Repository]) -> HttpResponse:
    for standing in standings(repos):
        if shown := request.POST.get(f"shown-{standing.repo.pk}", "")[:32]:
            with reporting_errors(request), transaction.atomic():
                wish = _wish(request, standing, len(repos) > 1)
                publish.request(standing.repo, actor_of(request), *wish, shown)
                jobs.enqueue(standing.repo, Job.Kind.PUBLISH)
    return redirect(request.get_full_path())


@requires(Role.MAINTAINER)
@require_POST
def resolve(request: HttpRequest) -> HttpResponse:
    if repo := scoped_repository(request):
        with reporting_errors(request), transaction.atomic():
            versions.locked_tuning(repo)
            [now] = standings([repo])
            if now.tuning.conflict and request.POST.get("seen", "") not in ("", now.conflict_id):
                raise UserError(_("The conflict has changed since you saw it. Choose again."))
            version = versions.resolve_conflict(repo, "ours" in request.POST, actor_of(request))
            messages.success(request, _("Saved as version %d.") % version.number)
    return back(request, url_for("publish", repo))


@requires(Role.ADMIN)
@require_POST
def allow_default(request: HttpRequest) -> HttpResponse:
    if repo := scoped_repository(request):
        publish.allow_default_branch(repo, "allow" in request.POST, actor_of(request))
    return redirect(url_for("publish", repo))
