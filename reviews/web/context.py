"""What the shell around every page shows: the sections, the scope, and what the user may do."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from reviews.domain.access import Role, grant_of
from reviews.domain.outcomes.periods import Period
from reviews.models import Repository
from reviews.web.actions import page_address
from reviews.web.navigation import SECTIONS, place_of

_REPOSITORIES = "ocr_web.repositories"
# The selector sends a team as a `repo` that starts so, which no repository's name does.
TEAM_CHOICE = "team:"


def team_named_in(request: HttpRequest) -> str:
    """The team that `?team=` narrows a page or a list to. A repository is narrower still."""
    tab = place_of(_page_of(request))[1]
    is_one_record = bool(request.resolver_match and request.resolver_match.kwargs)
    if request.method not in ("GET", "HEAD") or is_one_record or request.GET.get("repo"):
        return ""
    return "" if tab and not tab.takes_team else request.GET.get("team", "")


def repositories_of(request: HttpRequest) -> dict[str, bool]:
    """Each name, and whether it is the sample's. They are read once for a request."""
    if _REPOSITORIES not in request.META:
        request.META[_REPOSITORIES] = dict(Repository.objects.values_list("name", "is_sample"))
    return dict(request.META[_REPOSITORIES])


class Scope:
    """The repository and period in view. They live in the URL, and links carry them along."""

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
        # Publish can be about several repositories, and then none of them is the one in view.
        self.several = len(names) if len(names) > 1 else 0
        self.repo = "" if self.several else request.GET.get("repo", "")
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
    def shows_sample(self) -> bool:
        return self.repositories.get(self.repo, any(self.repositories.values()))

    @property
    def parameters(self) -> dict[str, str]:
        pairs = ("repo", self.repo), ("period", self.period)
        return {name: value for name, value in pairs if value}

    @property
    def query(self) -> str:
        return f"?{urlencode(self.parameters)}" if self.parameters else ""

    @property
    def action(self) -> str:
        """Where a change of scope leads: this page, else the list that it belongs to."""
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
            if name not in ("repo", "period", "page")
            for value in values
        ]


@dataclass(frozen=True)
class Abilities:
    """Decides which controls are drawn. Views check roles for themselves."""

    maintain: bool
    administer: bool


def site(request: HttpRequest) -> dict[str, object]:
    # A request that is refused early has no user yet.
    grant = grant_of(getattr(request, "user", None))
    section, tab = place_of(_page_of(request))
    return {
        "sections": SECTIONS,
        "current_section": section,
        "current_tab": tab,
        "scope": Scope(request),
        "is_poll": _is_poll(request),
        "here": page_address(request),
        "may": Abilities(grant.allows(Role.MAINTAINER), grant.allows(Role.ADMIN)),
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
