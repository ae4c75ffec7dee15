"""The page that offers a repository's files as its policy."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from reviews.adoption import answering
from reviews.adoption.offer import Offer, offer_for
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.web.access import maintainers_post, requires
from reviews.web.actions import actor_of, back, reporting_errors, scoped_repository, url_for
from reviews.web.changes.undo import offer_undo
from reviews.web.context import Scope
from reviews.web.tuning.importing import account_of

SHORT_LIST = 5


def _choose_a_repository(request: HttpRequest) -> HttpResponse:
    messages.info(request, _("Choose a repository to see its reviewers' files."))
    return redirect("tuning")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@maintainers_post
def page(request: HttpRequest) -> HttpResponse:
    if not (repo := scoped_repository(request)):
        return _choose_a_repository(request)
    if request.method == "POST":
        return _adopt(request, repo)
    context: dict[str, Any] = {
        "repo": repo,
        "scope": Scope(request, keeps_parameters=False),
        "answer": repo.offer_answers.first(),
    }
    try:
        offer = offer_for(repo, request.GET.getlist("file") or None)
    except UserError as error:
        return render(request, "reviews/adoption/offer.html", context | {"error": error})
    ids = ",".join(file.id for file in offer.files.listed if file.is_chosen)
    accounts = [(file, account_of(file.report)) for file in offer.files.listed]
    context |= {"offer": offer, "accounts": accounts, "subject": {"offer": ids}}
    context["shortcuts"] = _shortcuts(offer)
    if offer.adds_settings:
        context["backtest"] = offer.backtest
    return render(request, "reviews/adoption/offer.html", context)


def _with_files(repo: Repository, ids: list[str]) -> str:
    return reverse("policy-adopt", query={"repo": repo.name, "file": ids})


def _shortcuts(offer: Offer) -> list[tuple[str, str]]:
    """For a long list, make a link for each reviewer that ticks only its files."""
    ids: dict[str, list[str]] = defaultdict(list)
    for file in offer.files.listed:
        ids[file.reviewer].append(file.id)
    if len(ids) < 2 or len(offer.files.listed) <= SHORT_LIST:
        return []
    return [(reviewer, _with_files(offer.repo, own)) for reviewer, own in ids.items()]


def _adopt(request: HttpRequest, repo: Repository) -> HttpResponse:
    chosen = request.POST.getlist("file")
    if "preview" not in request.POST:
        with reporting_errors(request):
            done = answering.adopt(repo, actor_of(request), chosen, request.POST.get("shown", ""))
            say = messages.success if done.offer.changes_something else messages.info
            say(request, done.outcome)
            is_in_draft = done.offer.is_for_draft or not repo.policies.exists()
            return redirect(url_for("policy" if is_in_draft else "publish", repo))
    return redirect(_with_files(repo, chosen))


@requires(Role.MAINTAINER)
@require_POST
def dismiss(request: HttpRequest) -> HttpResponse:
    if not (repo := scoped_repository(request)):
        return _choose_a_repository(request)
    answering.set_dismissed(repo, is_dismissed := "undo" not in request.POST, actor_of(request))
    if is_dismissed:
        said = _("Dismissed. The Versions page of %s still leads to its reviewers' files.")
        offer_undo(request, said % repo.name, url_for("policy-adopt-dismiss", repo), undo="1")
    return back(request, url_for("tuning", repo))
