"""Work out whether someone may push to a repository. Gitea's API has no direct route for it."""

import logging

from reviews.forges.api_poster import unless
from reviews.forges.client import Json
from reviews.forges.gitea.client import Gitea

log = logging.getLogger(__name__)

_WRITING = "write", "admin", "owner"


def may_write(client: Gitea, project: str, login: str) -> bool:
    """Whether this login may push. False also if the token cannot see enough to tell."""
    root = f"/repos/{project}"
    # This route is for the repository's admins, and it leaves out what a team's units allow.
    with unless(403, 404):
        if client.call("GET", f"{root}/collaborators/{login}/permission")["permission"] in _WRITING:
            return True
    # Assignees are those who may write, and the members of teams that may only read.
    if not _has(client.call("GET", f"{root}/assignees"), login):
        return False
    teams: list[Json] = []
    # A person's repository has no teams.
    with unless(405):
        teams = client.call("GET", f"{root}/teams") or []
    reading = [_is_member(client, team, login) for team in teams if not _writes(team)]
    if all(answer is False for answer in reading):
        return True
    writing = [_is_member(client, team, login) for team in teams if _writes(team)]
    if any(writing) or _is_owner(client, project.partition("/")[0], login):
        return True
    if None in reading:
        log.warning("Gitea does not show the bot whether %s may write to %s", login, project)
    return False


def _is_owner(client: Gitea, organisation: str, login: str) -> bool:
    with unless(403, 404):
        rights = client.call("GET", f"/users/{login}/orgs/{organisation}/permissions")
        return bool(rights["is_owner"])
    return False


def _writes(team: Json) -> bool:
    code = (team.get("units_map") or {}).get("repo.code")
    return team["permission"] in ("admin", "owner") or code in _WRITING


def _is_member(client: Gitea, team: Json, login: str) -> bool | None:
    """Whether the login is in the team.

    None if unknown: only members and owners may list a team.
    """
    with unless(403, 404):
        return _has(client.items(f"/teams/{team['id']}/members"), login)
    return None


def _has(people: list[Json] | None, login: str) -> bool:
    return any(person["login"].lower() == login.lower() for person in people or ())
