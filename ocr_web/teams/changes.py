"""Create, change and delete teams, and restrict repositories to them. All of it is audited."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from ocr_web.accounts.models import User
from ocr_web.accounts.people import actor_name
from ocr_web.teams.models import Membership, Team
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from reviews.services import audit, repositories

MAX_NAME_CHARS = 100


class Difference(NamedTuple):
    """The names that a change added and removed. Those that needed no change are left out."""

    added: list[str]
    removed: list[str]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def team_named(name: str) -> Team | None:
    """Find a team by name, ignoring letter case. SQLite could do that only for ASCII letters."""
    return next((team for team in Team.objects.all() if _folded(team.name) == _folded(name)), None)


def find_team(name: str) -> Team:
    if team := team_named(name):
        return team
    raise UserError(f"There is no team named {name!r}. See `ocr-web team list`.")


def _save(team: Team, name: str, role: Role) -> None:
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
        raise UserError(_("A team's name must have 1 to %d printable characters.") % MAX_NAME_CHARS)
    if role == Role.ADMIN:
        raise UserError(_("A team gives the viewer or the maintainer role."))
    taken = _("There is a team named %s already.")
    if (other := team_named(name)) and other != team:
        raise UserError(taken % other.name)
    team.name, team.role = name, role.value
    try:
        team.save()
    except IntegrityError as error:
        raise UserError(taken % name) from error


def _lock(team: Team) -> None:
    """Lock the team's row and reload it, so that concurrent changes apply one after the other."""
    try:
        team.refresh_from_db(from_queryset=Team.objects.select_for_update())
    except Team.DoesNotExist as error:
        raise UserError(_("The team %s has been deleted.") % team.name) from error


@transaction.atomic
def create_team(name: str, role: Role = Role.VIEWER, by: User | None = None) -> Team:
    _save(team := Team(), name, role)
    audit.log(actor_name(by), "team.create", f"{team.name} ({role})")
    return team


@transaction.atomic
def change_team(
    team: Team, *, name: str | None = None, role: Role | None = None, by: User | None = None
) -> None:
    _lock(team)
    old_name, old_role = team.name, team.role
    _save(team, old_name if name is None else name, role or Role(old_role))
    if team.name != old_name:
        audit.log(actor_name(by), "team.rename", f"{old_name} → {team.name}")
    if team.role != old_role:
        audit.log(actor_name(by), "team.role", f"{team.name}: {old_role} → {team.role}")


@transaction.atomic
def change_members(
    team: Team, add: Iterable[User] = (), remove: Iterable[User] = (), by: User | None = None
) -> Difference:
    """Add people to a team, and remove others.

    Adding a person whom a group rule put in the team changes nothing, so the rule can still remove
    them later.
    """
    _lock(team)
    members = set(team.memberships.values_list("user", flat=True))
    added = [person for person in dict.fromkeys(add) if person.pk not in members]
    removed = [person for person in dict.fromkeys(remove) if person.pk in members]
    joining = (Membership(team=team, user=person) for person in added)
    Membership.objects.bulk_create(joining, ignore_conflicts=True)
    team.memberships.filter(user__in=removed).delete()
    for action, people in ("team.add_person", added), ("team.remove_person", removed):
        for person in people:
            audit.log(actor_name(by), action, f"{team.name}: {person.username}")
    return Difference([one.username for one in added], [one.username for one in removed])


@transaction.atomic
def change_repos(
    team: Team,
    add: Iterable[Repository] = (),
    remove: Iterable[Repository] = (),
    by: User | None = None,
) -> Difference:
    _lock(team)
    held = set(team.repos.values_list("pk", flat=True))
    added = [repo for repo in dict.fromkeys(add) if repo.pk not in held]
    removed = [repo for repo in dict.fromkeys(remove) if repo.pk in held]
    team.repos.add(*added)
    team.repos.remove(*removed)
    for action, repos in ("team.add_repo", added), ("team.remove_repo", removed):
        for repo in repos:
            audit.log(actor_name(by), action, f"{team.name}: {repo.name}", repo)
    return Difference([one.name for one in added], [one.name for one in removed])


@transaction.atomic
def delete_team(team: Team, by: User | None = None) -> None:
    """Delete a team, and log each member and repository that it had. Nothing is made open."""
    change_members(team, remove=User.objects.filter(memberships__team=team), by=by)
    change_repos(team, remove=team.repos.all(), by=by)
    audit.log(actor_name(by), "team.delete", f"{team.name} ({team.role})")
    team.delete()


def set_restricted(
    repos: Iterable[Repository], is_restricted: bool, by: User | None = None
) -> list[Repository]:
    return repositories.set_restricted(repos, is_restricted, actor_name(by))
