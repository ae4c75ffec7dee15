"""The site's navigation: five sections, and the tabs in each."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Tab:
    """One page in a section's row of tabs."""

    url_name: str
    label: "StrOrPromise"
    detail_name: str = ""
    """The URL name of the page for one of its rows."""
    is_scoped: bool = True
    """Whether the repository and period selectors apply to this page."""
    for_admins: bool = False
    takes_team: bool = True
    """False where no repository means the base policy, or where nothing is narrowed."""
    purpose: "StrOrPromise" = ""
    """What the page is for. A tab that has this is listed under "More", with this line."""


@dataclass(frozen=True)
class Section:
    """One entry in the site's top bar. It leads to its first tab."""

    label: "StrOrPromise"
    tabs: tuple[Tab, ...]

    @property
    def main_tabs(self) -> list[Tab]:
        return [tab for tab in self.tabs if not tab.purpose]

    @property
    def more_tabs(self) -> list[Tab]:
        return [tab for tab in self.tabs if tab.purpose]


SECTIONS = (
    Section(_("Overview"), (Tab("overview", _("Overview")), Tab("scorecard", _("Scorecard")))),
    Section(
        _("Findings"),
        (
            Tab("findings", _("All findings"), "finding"),
            Tab("triage", _("Triage")),
            Tab("rates", _("Rates")),
            Tab("pulls", _("Pull requests"), "pull"),
            Tab(
                "spot_checks",
                _("Spot checks"),
                "spot_check",
                purpose=_("Check a random sample to correct the rates"),
            ),
            Tab(
                "commits",
                _("Commits"),
                "commit",
                purpose=_("Git history, with who reviewed each commit"),
            ),
            Tab("runs", _("Runs"), "run", purpose=_("Each report or trace that a reviewer wrote")),
            Tab(
                "incidents",
                _("Errors"),
                "incident",
                purpose=_("Sentry errors, and the reviews of that code"),
            ),
            Tab("tickets", _("Tickets"), "ticket", purpose=_("Jira tickets, and their reviews")),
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
            Tab("policy", _("Editor"), takes_team=False),
            Tab("publish", _("Publish"), takes_team=False),
            Tab("moderation", _("Moderation")),
            Tab("effects", _("Effects")),
            Tab("bot", _("Bot"), purpose=_("Let ocr-web review your pull requests")),
            Tab(
                "versions",
                _("Versions"),
                "version",
                takes_team=False,
                purpose=_("Compare or roll back saved policies"),
            ),
            Tab(
                "prompts",
                _("Prompt drafts"),
                "prompt_draft",
                purpose=_("Prompts written from refused findings"),
            ),
            Tab(
                "experiments",
                _("Experiments"),
                "experiment",
                purpose=_("Compare two prompts on past changes"),
            ),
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
    """Find the section and tab to highlight for a URL name.

    An action's URL name starts with its page's name, as `source-upload` does.
    """
    page = url_name.partition("-")[0]
    places = ((section, tab) for section in SECTIONS for tab in section.tabs)
    found = (
        place for place in places if page and page in (place[1].url_name, place[1].detail_name)
    )
    return next(found, (None, None))
