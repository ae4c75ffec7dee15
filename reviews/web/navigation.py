"""The sections of the site, and the pages in each."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Tab:
    url_name: str
    label: "StrOrPromise"
    detail_name: str = ""
    """The URL name of the page for one of its rows."""
    is_scoped: bool = True
    """The repository and period narrow it in place."""
    for_admins: bool = False
    takes_team: bool = True
    """False where no repository means the team's base, or where nothing is narrowed."""


@dataclass(frozen=True)
class Section:
    label: "StrOrPromise"
    tabs: tuple[Tab, ...]


SECTIONS = (
    Section(_("Overview"), (Tab("overview", _("Overview")), Tab("scorecard", _("Scorecard")))),
    Section(
        _("Findings"),
        (
            Tab("findings", _("All findings"), "finding"),
            Tab("triage", _("Triage")),
            Tab("rates", _("Rates")),
            Tab("spot_checks", _("Spot checks"), "spot_check"),
            Tab("pulls", _("Pull requests"), "pull"),
            Tab("bot", _("Bot")),
            Tab("commits", _("Commits"), "commit"),
            Tab("runs", _("Runs"), "run"),
            Tab("incidents", _("Errors"), "incident"),
            Tab("tickets", _("Tickets"), "ticket"),
        ),
    ),
    Section(
        _("Knowledge"),
        (
            Tab("guide", _("Guide")),
            Tab("decisions", _("Decisions"), "decision"),
            Tab("groups", _("Recurring")),
            Tab("patterns", _("Patterns"), "pattern"),
        ),
    ),
    Section(
        _("Tuning"),
        (
            Tab("tuning", _("Policies")),
            Tab("suggestions", _("Suggestions"), takes_team=False),
            Tab("prompts", _("Prompt drafts"), "prompt_draft"),
            Tab("policy", _("Editor"), takes_team=False),
            Tab("versions", _("Versions"), "version", takes_team=False),
            Tab("experiments", _("Experiments"), "experiment"),
            Tab("publish", _("Publish"), takes_team=False),
            Tab("moderation", _("Moderation")),
            Tab("effects", _("Effects")),
        ),
    ),
    Section(
        _("Sources"),
        (
            Tab("sources", _("Repositories"), "source", is_scoped=False, takes_team=False),
            Tab(
                "connections",
                _("Connections"),
                "connection",
                is_scoped=False,
                for_admins=True,
                takes_team=False,
            ),
            Tab("reviewers", _("Reviewers"), "reviewer", takes_team=False),
            Tab("judge", _("Judge")),
            Tab("health", _("Health"), is_scoped=False, takes_team=False),
            Tab("audit", _("Audit log"), for_admins=True, takes_team=False),
        ),
    ),
)


def place_of(url_name: str) -> tuple[Section | None, Tab | None]:
    """Actions are named after their page, as `source-upload` is."""
    page = url_name.partition("-")[0]
    places = ((section, tab) for section in SECTIONS for tab in section.tabs)
    found = (
        place for place in places if page and page in (place[1].url_name, place[1].detail_name)
    )
    return next(found, (None, None))
