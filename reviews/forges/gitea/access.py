"""Work out whether someone may push to a repository. Gitea tells only the repository's admins."""

import logging

from reviews.forges.api_poster import unless
from reviews.forges.client import Json
from reviews.forges.gitea.client import Gitea
from reviews.gateways.http import ServiceError

log = logging.getLogger(__name__)

_WRITING = "write", "admin", "owner"


def may_write(client: Gitea, project: str, login: str) -> bool:
    root = f"/repos/{project}"
    try:
        found = client.call("GET", f"{root}/collaborators/{login}/permission")
    except ServiceError as error:
        if error.status not in (403, 404):
            raise
        return error.status == 403 and _is_seen_to_write(client, root, login)
    return found["permission"] in _WRITING


def _is_seen_to_write(client: Gitea, root: str, login: str) -> bool:
    """Assignees are those who may write, and the members of teams that may only read."""
    if not _has(client.call("GET", f"{root}/assignees"), login):
        return False
    teams: list[Json] = []
    # A person's repository has no teams.
    with unless(405):
        teams = client.call("GET", f"{root}/teams") or []
    reading = [_is_member(client, team, login) for team in teams if not _writes(team)]
    if all(answer is False for answer in reading):
        return True
    if any(_is_member(client, team, login) for team in teams if _writes(team)):
        return True
    if None in reading:
        log.warning("Gitea tells only an admin of %s whether %s may write to it", root, login)
    return False


def _writes(team: Json) -> bool:
    code = (team.get("units_map") or {}).get("repo.code")
    return team["permission"] in ("admin", "owner") or code in _WRITING


def _is_member(client: Gitea, team: Json, login: str) -> bool | None:
    """None if it cannot be told. A team's members are shown only to one another and to owners."""
    with unless(403, 404):
        return _has(client.items(f"/teams/{team['id']}/members"), login)
    return None


def _has(people: list[Json] | None, login: str) -> bool:
    return any(person["login"].lower() == login.lower() for person in people or ())
