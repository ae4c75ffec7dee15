"""Limit each HTTP request to the repositories that its caller may read.

`?team=` narrows the scope further. `reviews.scoping` applies the scope to every query.
"""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _

from reviews.domain.access import Repos, Role, grant_of
from reviews.scoping import current
from reviews.web.context import TEAM_CHOICE, repositories_of_team, team_named_in


class _CallersScope:
    """Computes a request's scope at its first query.

    It cannot be computed earlier, because the API authenticates its caller inside the view.
    """

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self._known: tuple[object, Repos] | None = None

    def __call__(self) -> Repos:
        caller = getattr(self._request, "user", None)
        if not (caller and caller.is_authenticated):
            raise current.NoScope(f"{self._request.method} read a repository's data for nobody.")
        if not self._known or self._known[0] is not caller:
            self._known = caller, self._repos_of(caller)
        return self._known[1]

    def _repos_of(self, caller: object) -> Repos:
        grant = grant_of(caller)
        if grant.upload_repo_id:
            return frozenset([grant.upload_repo_id])
        if not (team := team_named_in(self._request)):
            return grant.repos(Role.VIEWER)
        if not (found := repositories_of_team(self._request, team)):
            raise Http404(_("There is no team named “%s” whose repositories you can read.") % team)
        return found


class ScopeRequests:
    """The middleware that sets the scope. It must come before any that queries the database."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with current.decided_by(_CallersScope(request)):
            return self.get_response(request)

    def process_view(
        self, request: HttpRequest, view: Any, args: Any, kwargs: Any
    ) -> HttpResponse | None:
        """Redirect the selector's choice of a team to `?team=`, and answer an unknown team."""
        if not (getattr(view, "login_required", True) and request.user.is_authenticated):
            return None
        if (chosen := request.GET.get("repo", "")).startswith(TEAM_CHOICE):
            query = request.GET.copy()
            del query["repo"]
            query["team"] = chosen.removeprefix(TEAM_CHOICE)
            return HttpResponseRedirect(f"{request.path}?{query.urlencode()}")
        try:
            current.visible()
        except Http404 as unknown:
            return render(request, "teams/unknown.html", {"cause": unknown}, status=404)
        return None
