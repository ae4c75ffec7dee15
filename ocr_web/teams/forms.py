"""The forms and checkbox lists on the pages about teams."""

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ocr_web.accounts.models import User
from ocr_web.accounts.picker import Option, Picker, repo_option
from ocr_web.teams.changes import MAX_NAME_CHARS
from ocr_web.teams.models import ROLES, Team
from ocr_web.teams.roster import Roster
from reviews.domain.access import Role
from reviews.models import Repository
from reviews.web.changes.edits import EditForm

OPEN, RESTRICTED = "open", "restricted"


class TeamForm(EditForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_CHARS)
    role = forms.TypedChoiceField(
        label=_("Role"),
        choices=ROLES,
        coerce=Role,
        help_text=_("Its members have this role in its repositories."),
    )


class AccessForm(EditForm):
    """Whether one repository is open or restricted."""

    access = forms.ChoiceField(
        label=_("Access"),
        widget=forms.RadioSelect,
        choices=[
            (OPEN, _("Open to everyone who logs in")),
            (RESTRICTED, _("Restricted to its teams")),
        ],
    )


def pick_repos(
    roster: Roster, stored: list[Repository], data: QueryDict | None
) -> Picker[Repository]:
    options = [repo_option(repo) for repo in roster.repos.values()]
    return Picker("repos", options, (repo.pk for repo in stored), data)


def pick_members(roster: Roster, team: Team, data: QueryDict | None) -> Picker[User]:
    options = []
    for person in roster.people.values():
        is_locked = roster.is_by_sign_on(team, person)
        notes = [gettext("from sign-on")] if is_locked else []
        if not person.is_active:
            notes.append(gettext("deactivated"))
        options.append(Option(person, str(person.pk), person.username, ", ".join(notes), is_locked))
    return Picker("members", options, (one.pk for one in roster.members_of(team)), data)


def pick_teams(
    roster: Roster, stored: list[Team], data: QueryDict | None, person: User | None = None
) -> Picker[Team]:
    options = []
    for team in roster.teams.values():
        is_locked = person is not None and roster.is_by_sign_on(team, person)
        notes = [team.get_role_display()]
        if is_locked:
            notes.append(gettext("from sign-on"))
        options.append(Option(team, str(team.pk), team.name, ", ".join(notes), is_locked))
    return Picker("teams", options, (team.pk for team in stored), data)
