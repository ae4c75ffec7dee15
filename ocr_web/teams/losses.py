"""Work out who would lose which access if a team were deleted, to show before confirming."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.apps import apps

from ocr_web.accounts.models import Token
from ocr_web.teams.models import Team
from ocr_web.teams.roster import Roster
from reviews.domain.access import Role


class Loss(NamedTuple):
    """A group of people who would all lose the same access."""

    people: list[str]
    hidden: tuple[str, ...]
    read_only: tuple[str, ...]


@dataclass(frozen=True)
class Losses:
    """Everything that deleting one team would take away."""

    groups: list[Loss]
    ci_tokens: list[str]
    """Those that work now, and would stop."""
    teamless: list[str]
    """Restricted repositories that have no other team."""
    sign_on_groups: list[str]
    """The groups whose rule for this team would go with it."""


def losses_of(team: Team, roster: Roster) -> Losses:
    repos, alike, no_uploads = roster.repos_of(team), defaultdict(list), set()
    for person in roster.members_of(team):
        hidden: list[str] = []
        read_only: list[str] = []
        for repo in repos:
            reach = roster.reach(person, repo)
            before, after = reach.role, reach.without(team).role
            if after != before:
                (read_only if after else hidden).append(repo.name)
                if before == Role.MAINTAINER:
                    no_uploads.add((person.pk, repo.pk))
        if hidden or read_only:
            alike[tuple(hidden), tuple(read_only)].append(person.username)
    tokens = Token.objects.filter(repo__in=repos)
    # By name, because sign-on imports teams.
    rules = apps.get_model("sign_on", "GroupRule").objects.filter(team=team)
    return Losses(
        [Loss(people, *lost) for lost, people in alike.items()],
        [t.name for t in tokens if (t.created_by_id, t.repo_id) in no_uploads and not t.is_expired],
        [repo.name for repo in repos if repo.is_restricted and roster.teams_with(repo) == [team]],
        [rule.group for rule in rules],
    )
