"""Explain who can see which repository and why, for the admins' pages.

This module only explains. `reviews.domain.access.grant_for` makes the real decision.
"""

from collections import defaultdict
from enum import Enum, auto
from typing import NamedTuple

from django.utils.translation import gettext as _

from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import with_grants
from ocr_web.teams.models import Membership, Team
from reviews.domain.access import Role
from reviews.models import Repository


class Reason(Enum):
    """The kinds of reason for which a person can see a repository."""

    ADMIN = auto()
    OPEN = auto()
    LIMIT = auto()
    TEAM = auto()


class Way(NamedTuple):
    """One reason why a person has a role in a repository."""

    role: Role
    reason: Reason
    team: Team | None = None

    @property
    def text(self) -> str:
        if self.team:
            return _("team %(team)s (%(role)s)") % {"team": self.team.name, "role": _(self.role)}
        if self.reason == Reason.ADMIN:
            return _("admins see everything")
        return (
            _("the repository is open")
            if self.reason == Reason.OPEN
            else _("their repository limit lists it")
        )


class Reach(NamedTuple):
    """One person's access to one repository, with every reason for it."""

    person: User
    repo: Repository
    ways: list[Way]

    @property
    def role(self) -> Role | None:
        return max((way.role for way in self.ways), key=list(Role).index, default=None)

    @property
    def role_name(self) -> str:
        return _(self.role) if self.role else ""

    def without(self, team: Team) -> "Reach":
        """The access that would be left without this team."""
        return self._replace(ways=[way for way in self.ways if way.team != team])


class Roster:
    """All people, teams and repositories, loaded in a few queries. Show it only to admins."""

    def __init__(self) -> None:
        self.people = User.objects.in_bulk()
        self.teams = Team.objects.in_bulk()
        self.repos = Repository.objects.only("name", "is_restricted").in_bulk()
        User.read_limits(self.people.values())
        self._repos_of: dict[int, set[int]] = defaultdict(set)
        self._members_of: dict[int, dict[int, bool]] = defaultdict(dict)
        self._teams_of: dict[int, list[Team]] = defaultdict(list)
        # Each check skips a row that was added after its table was read.
        for team, repo in Team.repos.through.objects.values_list("team", "repository"):
            if repo in self.repos:
                self._repos_of[team].add(repo)
        memberships = Membership.objects.order_by("team__name")
        for team, person, by_sign_on in memberships.values_list("team", "user", "by_sign_on"):
            if team in self.teams and person in self.people:
                self._members_of[team][person] = by_sign_on
                self._teams_of[person].append(self.teams[team])

    def repos_of(self, team: Team) -> list[Repository]:
        return sorted((self.repos[pk] for pk in self._repos_of[team.pk]), key=_by_name)

    def members_of(self, team: Team) -> list[User]:
        return sorted((self.people[pk] for pk in self._members_of[team.pk]), key=_by_name)

    def is_by_sign_on(self, team: Team, person: User) -> bool:
        return self._members_of[team.pk].get(person.pk, False)

    def teams_of(self, person: User) -> list[Team]:
        return self._teams_of[person.pk]

    def teams_with(self, repo: Repository) -> list[Team]:
        teams = (team for team in self.teams.values() if repo.pk in self._repos_of[team.pk])
        return sorted(teams, key=_by_name)

    def reach(self, person: User, repo: Repository) -> Reach:
        role, ways = Role(person.role), []
        if not person.is_active:
            return Reach(person, repo, [])
        if role == Role.ADMIN:
            return Reach(person, repo, [Way(role, Reason.ADMIN)])
        if person.limit is None and not repo.is_restricted:
            ways.append(Way(role, Reason.OPEN))
        if repo.pk in (person.limit or ()):
            ways.append(Way(role, Reason.LIMIT))
        for team in self._teams_of[person.pk]:
            if repo.pk in self._repos_of[team.pk]:
                ways.append(Way(Role(team.role), Reason.TEAM, team))
        return Reach(person, repo, ways)

    def reached_by(self, person: User) -> list[Reach]:
        """List the repositories that this person can see."""
        found = (self.reach(person, repo) for repo in sorted(self.repos.values(), key=_by_name))
        return [reach for reach in found if reach.ways]

    def reaching(self, repo: Repository) -> list[Reach]:
        """List the people who can see this repository."""
        found = (self.reach(person, repo) for person in sorted(self.people.values(), key=_by_name))
        return [reach for reach in found if reach.ways]


class TokenAccess(NamedTuple):
    """A token that can use a repository, and what it may do there, in words."""

    token: Token
    ability: str


def tokens_reaching(repo: Repository) -> list[TokenAccess]:
    """List the tokens that can use this repository.

    Tokens with no owner come first, because restricting the repository does not affect them.
    """
    found = []
    for token in with_grants(Token.objects.all()):
        grant = token.grant
        if grant.upload_repo_id == repo.pk:
            found.append(TokenAccess(token, _("uploads")))
        elif grant.allows_in(Role.MAINTAINER, repo.pk):
            found.append(TokenAccess(token, _("reads and maintains")))
        elif grant.allows_in(Role.VIEWER, repo.pk):
            found.append(TokenAccess(token, _("reads")))
    return sorted(found, key=lambda row: (bool(row.token.created_by), _by_name(row.token)))


def _by_name(row: object) -> str:
    return str(row).casefold()
