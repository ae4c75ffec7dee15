"""What the shell around every page shows: the sections, the scope, and what the user may do."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from reviews.domain.access import Repos, Role, grant_of
from reviews.domain.outcomes.periods import Period
from reviews.models import Repository
from reviews.scoping import current
from reviews.web.actions import page_address
from reviews.web.navigation import SECTIONS, place_of

_REPOSITORIES = "ocr_web.repositories"
# The selector sends a team as a `repo` that starts so, which no repository's name does.
TEAM_CHOICE = "team:"
# With no repository in view, these pages change the base policy.
_ABOUT_THE_BASE = "suggestions", "policy", "versions"


def team_named_in(request: HttpRequest) -> str:
    """The team that `?team=` narrows this page to. Empty if a repository is chosen as well."""
    tab = place_of(_page_of(request))[1]
    is_one_record = bool(request.resolver_match and request.resolver_match.kwargs)
    if request.method not in ("GET", "HEAD") or is_one_record or request.GET.get("repo"):
        return ""
    return "" if tab and not tab.takes_team else request.GET.get("team", "")


class _Listed(NamedTuple):
    """A repository as the selector needs it. There is one row for each of its teams."""

    id: int
    name: str
    is_sample: bool
    team: str | None


def _listed(request: HttpRequest) -> list[_Listed]:
    """All the repositories that the person may read, whatever is selected.

    Cached on the request.
    """
    if _REPOSITORIES not in request.META:
        grant = grant_of(getattr(request, "user", None))
        with current.everything():
            rows = Repository.objects.values_list("pk", "name", "is_sample", "teams__name")
            known = [*map(_Listed._make, rows)] if grant.role else []
        partial = {repo.team for repo in known if not grant.allows_in(Role.VIEWER, repo.id)}
        request.META[_REPOSITORIES] = [
            repo._replace(team=None) if repo.team in partial else repo
            for repo in known
            if grant.allows_in(Role.VIEWER, repo.id)
        ]
    listed: list[_Listed] = request.META[_REPOSITORIES]
    return listed


def repositories_of_team(request: HttpRequest, team: str) -> frozenset[int]:
    """The IDs of a team's repositories.

    It is empty unless the person may read them all, so that a team's figures are never partial.
    """
    return frozenset(repo.id for repo in _listed(request) if repo.team == team)


def repositories_of(request: HttpRequest) -> dict[str, bool]:
    """Map the name of each readable repository to whether it is sample data."""
    return {repo.name: repo.is_sample for repo in _listed(request)}


class Scope:
    """The repository or team, and the period, that are selected at the top of the page.

    They are stored in the URL, and links pass them on. This is only the person's choice:
    `reviews.scoping` enforces what they may read.
    """

    # All time is the default, so it needs no parameter.
    periods = (
        ("", _("All time")),
        (Period.WEEK, _("Last 7 days")),
        (Period.MONTH, _("Last 30 days")),
        (Period.QUARTER, _("Last 90 days")),
        (Period.YEAR, _("Last year")),
    )

    def __init__(self, request: HttpRequest, keeps_parameters: bool = True) -> None:
        self._request, self._keeps_parameters = request, keeps_parameters
        names = set(request.GET.getlist("repo")) - {""}
        # Publish can be about several repositories, and then none of them is the selected one.
        self.several = len(names) if len(names) > 1 else 0
        self.repo = "" if self.several else request.GET.get("repo", "")
        self.team = team_named_in(request)
        # A page that no team narrows still passes the team on to the next one.
        self._team_passed_on = request.GET.get("team", "")
        period = request.GET.get("period", "")
        self.period = period if period in dict(self.periods) else ""

    def narrowed(self, repo: str) -> "Scope":
        scope = Scope(self._request, self._keeps_parameters)
        scope.repo = repo
        return scope

    @property
    def repositories(self) -> dict[str, bool]:
        return repositories_of(self._request)

    @property
    def in_view(self) -> list[str]:
        """The names of the team's repositories or, with no team, of all."""
        listed = _listed(self._request)
        return list(dict.fromkeys(repo.name for repo in listed if self.team in ("", repo.team)))

    @property
    def names(self) -> list[str]:
        """The selected repository's name or, if none is selected, all the names to choose from."""
        return [self.repo] if self.repo else self.in_view

    @property
    def teams(self) -> list[str]:
        """The teams to offer in the selector: those whose repositories the person may all read."""
        return sorted({repo.team for repo in _listed(self._request) if repo.team}, key=str.casefold)

    @property
    def shows_sample(self) -> bool:
        return any(
            repo.is_sample and self.repo in ("", repo.name) and self.team in ("", repo.team)
            for repo in _listed(self._request)
        )

    @cached_property
    def abilities(self) -> "Abilities":
        grant = grant_of(getattr(self._request, "user", None))
        maintained = grant.repos(Role.MAINTAINER)
        names = {self.repo} if self.repo else set(self._request.GET.getlist("repo")) - {""}
        tab = place_of(_page_of(self._request))[1]
        if maintained is None or not grant.allows(Role.MAINTAINER):
            maintain = maintained is None
        elif names:
            maintain = all(r.id in maintained for r in _listed(self._request) if r.name in names)
        elif self.team:
            maintain = bool(maintained & repositories_of_team(self._request, self.team))
        else:
            maintain = bool(maintained) and not (tab and tab.url_name in _ABOUT_THE_BASE)
        return Abilities(maintain, grant.allows(Role.ADMIN), maintained)

    @property
    def parameters(self) -> dict[str, str]:
        team = "" if self.repo else self._team_passed_on
        pairs = ("repo", self.repo), ("team", team), ("period", self.period)
        return {name: value for name, value in pairs if value}

    @property
    def query(self) -> str:
        return f"?{urlencode(self.parameters)}" if self.parameters else ""

    @property
    def action(self) -> str:
        """The URL for the scope selector: this page, or else the list that it belongs to."""
        if _is_scoped(self._request):
            return self._request.path
        tab = place_of(_page_of(self._request))[1]
        return reverse(tab.url_name if tab and tab.is_scoped else "overview")

    @property
    def kept(self) -> list[tuple[str, str]]:
        """The parameters that survive a change of scope."""
        if not (self._keeps_parameters and _is_scoped(self._request)):
            return []
        return [
            (name, value)
            for name, values in self._request.GET.lists()
            if name not in ("repo", "team", "period", "page")
            for value in values
        ]


@dataclass(frozen=True)
class Abilities:
    """What the person may do, so that templates can hide controls. Views check roles themselves."""

    maintain: bool
    """The user may maintain the selected repository or, if none is selected, at least one."""
    administer: bool
    maintained: Repos = None

    @property
    def maintain_all(self) -> bool:
        return self.maintained is None


def site(request: HttpRequest) -> dict[str, object]:
    scope = Scope(request)
    section, tab = place_of(_page_of(request))
    return {
        "sections": SECTIONS,
        "current_section": section,
        "current_tab": tab,
        "scope": scope,
        "is_poll": _is_poll(request),
        "here": page_address(request),
        "may": scope.abilities,
    }


def _is_poll(request: HttpRequest) -> bool:
    """Whether one part of a page is asking for a fresh copy of itself."""
    asker = request.headers.get("HX-Trigger")
    return request.method == "GET" and bool(asker) and asker == request.headers.get("HX-Target")


def _page_of(request: HttpRequest) -> str:
    return (request.resolver_match and request.resolver_match.url_name) or ""


def _is_scoped(request: HttpRequest) -> bool:
    page = _page_of(request)
    tab = place_of(page)[1]
    return page == "search" or bool(tab and tab.is_scoped and tab.url_name == page)
