"""A person's page, which shows their access and changes their teams and repository limit."""

from typing import cast

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from ocr_web.accounts import people
from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import stopped_ci_tokens
from ocr_web.accounts.views.guards import for_admins
from ocr_web.accounts.wording import listed, matches
from ocr_web.teams import changes
from ocr_web.teams.forms import pick_repos, pick_teams
from ocr_web.teams.roster import Roster
from ocr_web.teams.views.reports import naming, report
from reviews.domain.access import Role
from reviews.models import Repository
from reviews.web.actions import reporting_errors
from reviews.web.changes.undo import offer_undo

PER_PAGE = 50


@for_admins
@require_safe
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    person, roster = get_object_or_404(User, pk=pk), Roster()
    reached, find = roster.reached_by(person), request.GET.get("find", "")
    found = [r for r in reached if matches(find, r.repo.name, *(way.text for way in r.ways))]
    teams = roster.teams_of(person)
    context = {
        "person": person,
        "count": len(reached),
        "total": len(roster.repos),
        "page": Paginator(found, PER_PAGE).get_page(request.GET.get("page")),
        "find": find,
        "teams": pick_teams(roster, teams, None, person),
        "by_sign_on": [team for team in teams if roster.is_by_sign_on(team, person)],
        "limit": pick_repos(roster, _limit_of(person), None),
        "token_count": Token.objects.filter(created_by=person).count(),
        "stopped": [token for token in stopped_ci_tokens() if token.created_by == person],
    }
    return render(request, "teams/person.html", context)


def _limit_of(person: User) -> list[Repository]:
    return list(Repository.objects.filter(pk__in=person.limit or ()).only("name"))


@for_admins
@require_POST
def set_teams(request: HttpRequest, pk: int) -> HttpResponse:
    person, admin = get_object_or_404(User, pk=pk), cast(User, request.user)
    with reporting_errors(request), transaction.atomic():
        roster = Roster()
        teams = pick_teams(roster, roster.teams_of(person), request.POST, person)
        for team in teams.added:
            changes.change_members(team, add=[person], by=admin)
        for team in teams.removed:
            changes.change_members(team, remove=[person], by=admin)
        joined = naming(_("They joined %s."), teams.added)
        report(request, joined + naming(_("They left %s."), teams.removed))
    return redirect("person", pk)


@for_admins
@require_POST
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    """End a membership that sign-on gave, without waiting for the person's next login."""
    person, said = get_object_or_404(User, pk=pk), []
    with reporting_errors(request):
        for member in person.memberships.select_related("team"):
            if str(member.team_id) == request.POST.get("team"):
                changes.change_members(member.team, remove=[person], by=cast(User, request.user))
                said.append(_("They left %s.") % member.team.name)
                if member.by_sign_on:
                    said.append(
                        _("If they are still in its group, their next login adds them again.")
                    )
        report(request, said)
    return redirect("person", pk)


@for_admins
@require_POST
@transaction.atomic
def set_limit(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.select_for_update(), pk=pk)
    repos = pick_repos(Roster(), _limit_of(person), request.POST)
    if request.POST.get("was_limited") and not person.is_limited:
        said = _("Nothing was saved, because someone lifted this limit after you opened the page.")
        messages.warning(request, said)
    elif person.is_limited and not (repos.added or repos.removed):
        report(request, [])
    else:
        with reporting_errors(request):
            people.change_limit(person, repos.chosen, cast(User, request.user))
            if repos.chosen:
                said = _("%(name)s is now limited to %(repos)s, and their teams' repositories.")
            else:
                said = _("%(name)s is now limited to their teams' repositories.")
            names = listed(map(str, repos.chosen))
            messages.success(request, said % {"name": person.username, "repos": names})
    return redirect("person", pk)


@for_admins
@require_POST
@transaction.atomic
def lift_limit(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.select_for_update(), pk=pk)
    if (limit := person.limit) is None:
        report(request, [])
        return redirect("person", pk)
    closed = [repo for repo in _limit_of(person) if repo.is_restricted]
    people.change_limit(person, None, cast(User, request.user))
    lost = [repo for repo in closed if not person.grant.allows_in(Role.VIEWER, repo.pk)]
    said = [_("%s is no longer limited.") % person.username]
    if person.role == Role.ADMIN:
        report(request, said)
    else:
        said += naming(_("They now need a team to see %s."), lost if person.is_active else [])
        undo = reverse("person-limit", args=[pk])
        offer_undo(request, " ".join(said), undo, repos=[str(id) for id in limit])
    return redirect("person", pk)
