"""The pages that list, create, edit and delete teams."""

from typing import cast

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from ocr_web.accounts.digests import digest_of
from ocr_web.accounts.models import User
from ocr_web.accounts.picker import Picker
from ocr_web.accounts.tokens import stopped_ci_tokens
from ocr_web.accounts.views.guards import for_admins
from ocr_web.accounts.wording import matches
from ocr_web.teams import changes
from ocr_web.teams.forms import TeamForm, pick_members, pick_repos
from ocr_web.teams.losses import losses_of
from ocr_web.teams.models import Team
from ocr_web.teams.roster import Roster
from ocr_web.teams.views.reports import naming, report
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.web.actions import reporting_errors

PER_PAGE = 50


@for_admins
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    roster, find, rows = Roster(), request.GET.get("find", ""), []
    for team in sorted(roster.teams.values(), key=lambda team: team.name.casefold()):
        members, repos = roster.members_of(team), roster.repos_of(team)
        if matches(find, team.name, *map(str, members), *map(str, repos)):
            rows.append((team, members, repos, sum(not repo.is_restricted for repo in repos)))
    context = {
        "page": Paginator(rows, PER_PAGE).get_page(request.GET.get("page")),
        "find": find,
        "total": len(roster.repos),
        "restricted": sum(repo.is_restricted for repo in roster.repos.values()),
        "stopped": stopped_ci_tokens(),
    }
    return render(request, "teams/list.html", context)


@for_admins
@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    if request.method != "POST":
        return _edit(request, pk)
    with transaction.atomic():
        list(Team.objects.select_for_update().filter(pk=pk or 0))
        return _edit(request, pk)


def _edit(request: HttpRequest, pk: int | None) -> HttpResponse:
    roster, data = Roster(), request.POST if request.method == "POST" else None
    if (team := Team() if pk is None else roster.teams.get(pk)) is None:
        return _gone(request)
    form, held = TeamForm(data, initial=vars(team).copy()), roster.repos_of(team)
    repos, members = pick_repos(roster, held, data), pick_members(roster, team, data)
    if form.is_valid():
        try:
            return redirect("team", _save(request, team, form, repos, members).pk)
        except UserError as error:
            form.add_error("name", str(error))
    people = roster.members_of(team)
    context = {
        "team": team,
        "form": form,
        "repos": repos,
        "members": members,
        "still_open": [repo for repo in held if not repo.is_restricted],
        "has_sign_on": any(option.is_locked for option, _ticked in members.rows),
        "stopped": [t for t in stopped_ci_tokens() if t.repo in held or t.created_by in people],
    }
    return render(request, "teams/edit.html", context)


@transaction.atomic
def _save(
    request: HttpRequest,
    team: Team,
    form: TeamForm,
    repos: Picker[Repository],
    members: Picker[User],
) -> Team:
    admin, said = cast(User, request.user), []
    name, role = form.cleaned_data["name"], form.cleaned_data["role"]
    if team.pk:
        changes.change_team(team, name=name, role=role, by=admin)
        if team.name != form.initial["name"]:
            said.append(_("The team is now named %s.") % team.name)
        if team.role != form.initial["role"]:
            said.append(_("It now gives the %s role.") % team.get_role_display())
    else:
        team = changes.create_team(name, role, admin)
        said.append(_("The team %s was created.") % team.name)
    held = changes.change_repos(team, repos.added, repos.removed, admin)
    people = changes.change_members(team, members.added, members.removed, admin)
    said += naming(_("It now has %s."), held.added)
    said += naming(_("It no longer has %s."), held.removed)
    said += naming(_("%s joined it."), people.added)
    said += naming(_("%s left it."), people.removed)
    report(request, said)
    return team


@for_admins
@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    roster = Roster()
    if (team := roster.teams.get(pk)) is None:
        return _gone(request)
    losses = losses_of(team, roster)
    seen = digest_of(repr(losses))
    # A script, which loaded no preview, goes on.
    if request.method == "POST" and request.POST.get("seen", seen) == seen:
        with reporting_errors(request):
            changes.delete_team(team, cast(User, request.user))
            messages.success(request, _("The team %s was deleted.") % team.name)
        return redirect("teams")
    if request.method == "POST":
        said = _("The team was not deleted, because what people would lose has changed.")
        messages.warning(request, said)
        return redirect("team-delete", pk)
    return render(request, "teams/delete.html", {"team": team, "losses": losses, "seen": seen})


def _gone(request: HttpRequest) -> HttpResponse:
    messages.info(request, _("That team has been deleted."))
    return redirect("teams")
