"""Say what a plan does, in the same words on the page and on the command line."""

from collections import Counter
from collections.abc import Sequence

from django.utils.translation import gettext as _

from reviews.models import Organisation
from reviews.organisations.choices import Access, Choices
from reviews.organisations.following import teams
from reviews.organisations.plan import Entry, Outcome, unlisted


def totals(plan: Sequence[Entry], is_done: bool) -> str:
    count = Counter(entry.outcome for entry in plan)
    new, left_out = count[Outcome.ADD], count[Outcome.LEFT_OUT]
    said = _("To add: %(new)d. Here already: %(here)d. Left out: %(left_out)d.")
    if is_done:
        said = _("Added: %(new)d. Here already: %(here)d. Left out: %(left_out)d.")
    return said % {"new": new, "here": len(plan) - new - left_out, "left_out": left_out}


def who_sees(choices: Choices) -> str:
    said = _("Access to new repositories: %s.") % Access(choices.access).label
    if names := ", ".join(team.name for team in teams().filter(pk__in=choices.team_ids)):
        return f"{said} " + _("These teams get access: %s.") % names
    if choices.access == Access.OPEN:
        return said
    return f"{said} " + _("No team is chosen, so only admins see the restricted ones.")


def doubt(organisation: Organisation, plan: Sequence[Entry]) -> str:
    """A warning that a renamed project may be about to be added twice, or an empty string."""
    if not any(entry.outcome == Outcome.ADD for entry in plan):
        return ""
    names = ", ".join(unlisted(organisation.connection, organisation.name, plan))
    said = _(
        "These repositories point to a project that the forge does not list: %s. If a "
        "project was renamed, enter its new name in the repository's settings first, or"
        " it is added twice."
    )
    return names and said % names


def line(entry: Entry, is_done: bool) -> str:
    """One project, for a command's output."""
    verb = "left out" if entry.outcome == Outcome.LEFT_OUT else "here as"
    if entry.outcome == Outcome.ADD:
        verb = "added as" if is_done else "would be added as"
    access = "restricted" if entry.is_restricted else "open to everyone who logs in"
    name = f" {entry.name}, {access}" if entry.name else ""
    return f"{entry.project.project}: {verb}{name}. {entry.note}".strip()
