"""The past changes to a repository's reviewers' files: their list, and two states compared."""

from collections.abc import Iterator
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from reviews.adoption.found import label_of
from reviews.adoption.observing import Reviewed, observe, versions_meanwhile
from reviews.adoption.states import Changes, Pair
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.web.actions import scoped_repository
from reviews.web.context import Scope
from reviews.web.listing import PAGE_SIZE
from reviews.web.verdicts.figures import Group


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    if not (repo := scoped_repository(request)):
        return redirect("versions")
    # A commit means nothing in another repository.
    context: dict[str, Any] = {"repo": repo, "scope": Scope(request, keeps_parameters=False)}
    given, status = request.GET, 200
    target = given.get("reviewer", "")
    if given.get("commit"):
        try:
            pair = Pair(repo, target, given["commit"], given.get("against", ""))
            return render(request, "reviews/adoption/compare.html", context | _compared(pair))
        except UserError as error:
            context["error"], status = error, 404
    return render(
        request, "reviews/adoption/changes.html", context | _listed(request, repo), status=status
    )


def _listed(request: HttpRequest, repo: Repository) -> dict[str, Any]:
    targets = sorted(repo.config_changes.order_by().values_list("target", flat=True).distinct())
    target = given if (given := request.GET.get("reviewer")) in targets else ""
    states: Any = Changes(repo, target)
    return {
        "page": Paginator(states, PAGE_SIZE).get_page(request.GET.get("page")),
        "reviewers": [(name, label_of(name)) for name in targets],
        "target": target,
    }


def _compared(pair: Pair) -> dict[str, Any]:
    reviewed = observe(pair)
    context = {
        "pair": pair,
        "conclusions": list(_conclusions(pair, reviewed)),
        "tables": [
            (one.name, [(side, Group(side.selection, side.tally)) for side in one.sides])
            for one in reviewed
        ],
        "meanwhile": versions_meanwhile(pair),
    }
    try:
        return context | {"diffs": pair.diffs()}
    except UserError as error:
        return context | {"no_diff": error}


def _conclusions(pair: Pair, reviewed: list[Reviewed]) -> Iterator[str]:
    if len(pair.states) == 1:
        yield _("You chose the same state of the files twice, so there is nothing to compare.")
        return
    if not reviewed:
        yield _("%s has no findings in this repository, so only the files can be compared.") % (
            pair.later.reviewer
        )
    shifted = {
        ("comments_per_request", True): _("%s made more comments on each pull request afterwards."),
        ("comments_per_request", False): _(
            "%s made fewer comments on each pull request afterwards."
        ),
        ("acceptance", True): _("A larger share of the findings of %s was accepted afterwards."),
        ("acceptance", False): _("A smaller share of the findings of %s was accepted afterwards."),
        ("false_positives", True): _("%s was called wrong more often afterwards."),
        ("false_positives", False): _("%s was called wrong less often afterwards."),
    }
    for one in reviewed:
        if shifts := one.shifts:
            yield from (shifted[shift] % one.name for shift in shifts.items())
        elif not one.is_comparable:
            yield (_("Comparing rates needs reviews by %s under both states.") % one.name)
        elif any(side.is_small for side in one.sides):
            yield _("%s reviewed too few pull requests to show a difference.") % one.name
        else:
            yield _("The rates of %s differ by no more than chance would explain.") % one.name
