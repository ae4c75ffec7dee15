"""The Repository access pages, which restrict or open repositories and show who can see each."""

from typing import cast

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from django.views.decorators.http import require_http_methods

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.accounts.picker import Picker
from ocr_web.accounts.tokens import stopped_ci_tokens
from ocr_web.accounts.views.guards import for_admins
from ocr_web.accounts.wording import listed, matches
from ocr_web.teams import changes
from ocr_web.teams.forms import OPEN, RESTRICTED, AccessForm, pick_teams
from ocr_web.teams.models import Team
from ocr_web.teams.roster import Reason, Roster, tokens_reaching
from ocr_web.teams.views.reports import naming, report
from reviews.models import Repository
from reviews.services.locks import lock_rows
from reviews.web.actions import back, reporting_errors
from reviews.web.changes.undo import offer_undo

PER_PAGE = 50
TEAMLESS = "teamless"


@for_admins
@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    """List the repositories. The list is not paged, so that one action can cover all of them."""
    if request.method == "POST":
        _change_many(request)
        return back(request, "teams-repositories")
    roster, rows = Roster(), []
    find, state, of = (request.GET.get(name, "") for name in ("find", "state", "of"))
    for repo in sorted(roster.repos.values(), key=lambda repo: repo.name.casefold()):
        teams = roster.teams_with(repo)
        is_in_state = state in ("", _access_of(repo)) or (state == TEAMLESS and not teams)
        if is_in_state and of in ("", *(str(t.pk) for t in teams)) and matches(find, repo.name):
            rows.append((repo, teams))
    context = {
        "rows": rows,
        "find": find,
        "state": state,
        "states": [
            (OPEN, pgettext("access", "open")),
            (RESTRICTED, _("restricted")),
            (TEAMLESS, _("in no team")),
        ],
        "of": of,
        "teams": sorted(roster.teams.values(), key=lambda team: team.name.casefold()),
        "ticks_all": request.GET.get("tick") == "all",
        "total": len(roster.repos),
        "restricted": sum(repo.is_restricted for repo in roster.repos.values()),
        "stopped": stopped_ci_tokens(),
    }
    return render(request, "teams/repositories.html", context)


def _access_of(repo: Repository) -> str:
    return RESTRICTED if repo.is_restricted else OPEN


def _change_many(request: HttpRequest) -> None:
    if (access := request.POST.get("access")) not in (OPEN, RESTRICTED):
        raise BadRequest("Unknown access")
    ticked = set(request.POST.getlist("repos"))
    repos = [repo for repo in Repository.objects.only("name") if str(repo.pk) in ticked]
    if not repos:
        messages.info(request, _("Nothing was changed, because no repository was ticked."))
    elif changed := changes.set_restricted(repos, access == RESTRICTED, cast(User, request.user)):
        if access == OPEN:
            said = [_("You opened %s to everyone who logs in.") % listed(map(str, changed))]
        else:
            teamless = Repository.objects.filter(pk__in=[r.pk for r in changed], teams=None)
            said = [_("You restricted %s.") % listed(map(str, changed))]
            said += naming(_("No team has %s yet."), teamless)
        before, ids = OPEN if access == RESTRICTED else RESTRICTED, [str(r.pk) for r in changed]
        offer_undo(request, " ".join(said), reverse("teams-repositories"), access=before, repos=ids)
    else:
        unchanged = _("Nothing was changed, because those repositories had that access already.")
        messages.info(request, unchanged)


@for_admins
@require_http_methods(["GET", "HEAD", "POST"])
def detail(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    if request.method != "POST":
        return _detail(request, source)
    with transaction.atomic():
        lock_rows(source)
        source.refresh_from_db()
        return _detail(request, source)


def _detail(request: HttpRequest, repo: Repository) -> HttpResponse:
    roster, data = Roster(), request.POST if request.method == "POST" else None
    form = AccessForm(data, initial={"access": _access_of(repo)})
    teams = pick_teams(roster, roster.teams_with(repo), data)
    if form.is_valid():
        with reporting_errors(request):
            _save(request, repo, form.cleaned_data["access"] == RESTRICTED, teams)
        return redirect("source-access", repo.name)
    reaching, find = roster.reaching(repo), request.GET.get("find", "")
    found = [r for r in reaching if matches(find, str(r.person), *(way.text for way in r.ways))]
    tokens = tokens_reaching(repo)
    context = {
        "repo": repo,
        "form": form,
        "teams": teams,
        "count": len(reaching),
        "limited": [r.person for r in reaching if r.ways[0].reason == Reason.LIMIT],
        "invitations": people.live_links().filter(is_limited=True, repos=repo).count(),
        "page": Paginator(found, PER_PAGE).get_page(request.GET.get("page")),
        "find": find,
        "tokens": tokens,
        "ownerless": [token for token, _may in tokens if token.role and not token.created_by],
        "stopped": [token for token in stopped_ci_tokens() if token.repo_id == repo.pk],
    }
    return render(request, "teams/repository.html", context)


@transaction.atomic
def _save(request: HttpRequest, repo: Repository, is_restricted: bool, teams: Picker[Team]) -> None:
    admin, said = cast(User, request.user), []
    if changes.set_restricted([repo], is_restricted, admin):
        opened = _("You opened %s to everyone who logs in.")
        said.append((_("You restricted %s.") if is_restricted else opened) % repo.name)
    for team in teams.added:
        changes.change_repos(team, add=[repo], by=admin)
    for team in teams.removed:
        changes.change_repos(team, remove=[repo], by=admin)
    said += naming(_("It was added to these teams: %s."), teams.added)
    said += naming(_("It was removed from these teams: %s."), teams.removed)
    report(request, said)
