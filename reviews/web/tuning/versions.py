"""A policy's versions, and how findings fared under each."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reviews.domain.access import Role
from reviews.domain.policy.schema import PATH
from reviews.formats.config import policy_file
from reviews.formats.config.other_settings import DOWNLOADS
from reviews.models import PolicyVersion, Repository
from reviews.queries.metrics import Selection
from reviews.queries.policy.drafts import not_following, tuning_of
from reviews.queries.policy.experiments import experiments_on
from reviews.queries.policy.following import spread
from reviews.queries.policy.versions import diff_of, held_back_by_version, live_number, versions_of
from reviews.services.policy import spreading, versions
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors, scoped_repository
from reviews.web.changes.undo import offer_undo
from reviews.web.listing import PAGE_SIZE
from reviews.web.verdicts.figures import groups


@never_cache
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    spreading.reach(repo := scoped_repository(request))
    page = Paginator(versions_of(repo), PAGE_SIZE).get_page(request.GET.get("page"))
    context: dict[str, object] = {"repo": repo, "page": page}
    if repo:
        counts = held_back_by_version(repo)
        rates = groups(Selection({"repo": repo.name}), "policy_version")[::-1]
        context["live_number"] = live_number(repo)
        context["rates"] = [(row, counts.get(row.tally.key, 0)) for row in rates]
    return render(request, "reviews/tuning/versions.html", context)


@never_cache
@require_safe
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(PolicyVersion, pk=pk)
    spreading.reach(version.repo)
    version.refresh_from_db(fields=["base"])
    if (name := request.GET.get("download", "")) in ("policy", *DOWNLOADS):
        write = DOWNLOADS.get(name)
        text = write(policy_file.parse(version.text)) if write else version.text
        headers = {"Content-Disposition": f'attachment; filename="{name}.yaml"'}
        return HttpResponse(text, "application/yaml; charset=utf-8", headers=headers)
    others = versions_of(version.repo).exclude(pk=version.pk)
    other: PolicyVersion | None
    if against := request.GET.get("against", ""):
        other = get_object_or_404(others, number=int(against[:10]) if against.isdecimal() else 0)
    else:
        other = others.filter(number__lt=version.number).first()
    is_newest = not others.filter(number__gt=version.number).exists()
    context = {
        "version": version,
        "repo": version.repo,
        "other": other,
        "others": others.values_list("number", "note"),
        "diff": diff_of(other.text if other else "", version.text, PATH),
        "is_newest": is_newest,
        "is_live": tuning_of(version.repo).live_id == version.pk,
        "spread": spread() if is_newest and not version.repo else None,
        "experiments": experiments_on(version)[:10],
        "downloads": ["policy", *DOWNLOADS],
    }
    return render(request, "reviews/tuning/version.html", context)


def warn_of_the_base(request: HttpRequest, repo: Repository | None) -> None:
    """After a save, warn if the repository cannot follow the base policy.

    Nothing is known yet after a save of the base policy itself. Its pages show the progress.
    """
    for tuning in not_following(repo) if repo else ():
        messages.warning(request, f"{tuning.repo}: {tuning.base_problem}")


@requires(Role.MAINTAINER)
@require_POST
def roll_back(request: HttpRequest, pk: int) -> HttpResponse:
    old = get_object_or_404(PolicyVersion, pk=pk)
    version = versions.roll_back(old, actor_of(request), in_background=True)
    said = _("Saved as version %d.") % version.number
    if version.base != old.base:
        kept = _(
            "It has the repository's own values from %(old)s, on top of %(base)s of the base "
            "policy."
        )
        said += " " + kept % {"old": old, "base": version.base}
    if version.ended_conflict:
        said += " " + _("This also ended the conflict with the repository.")
    offer_undo(request, said, reverse("version-undo", args=[version.pk]))
    warn_of_the_base(request, version.repo)
    return redirect(version)


@requires(Role.MAINTAINER)
@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(PolicyVersion, pk=pk)
    with reporting_errors(request):
        now = versions.undo_version(version, actor_of(request), in_background=True)
        said = _("%(now)s is the policy without the changes of %(version)s.")
        messages.success(request, said % {"now": now, "version": version})
        if tuning_of(version.repo).conflict:
            said = _(
                "The conflict with the repository is not resolved yet. Resolve it on the "
                "Publish page."
            )
            messages.warning(request, said)
        warn_of_the_base(request, version.repo)
        return redirect(now)
    return redirect(version)
