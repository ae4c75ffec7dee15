"""Measure how much slower pages are for a team member than for an admin.

The member sees 20 of the 200 repositories in a generated history. This is the `access` part of
`benchmarks.scale`.
"""

import subprocess
import sys
from collections.abc import Iterator

import httpx

from benchmarks.harness import Row, in_home, start_django
from benchmarks.history import REPOSITORIES
from benchmarks.serving import seconds_for, serving
from benchmarks.sizes import DIMENSIONS, FILTERS, QUERIES, SCOPES, generate, p95s

SEEN = 20
# A shorter list is repeated, or its 95th percentile would be its one slowest request.
LEAST_PATHS = 12
# The repositories are numbered by size, so a team with the first ones has most of the findings.
TEAMS = {
    "the 20 largest": range(1, SEEN + 1),
    "every tenth": range(5, REPOSITORIES + 1, REPOSITORIES // SEEN),
    "the 20 smallest": range(REPOSITORIES - SEEN + 1, REPOSITORIES + 1),
}
# A page about one repository does the same work for everyone.
_PERIODS = [scope for scope in SCOPES if "repo=" not in scope]
PAGES = {
    "Overview": [f"/?{scope}" for scope in _PERIODS],
    "Findings list": [f"/findings?{given}" for given in FILTERS if "repo=" not in given],
    "Search page": [f"/search?q={query}" for query in QUERIES],
    "Rates": [f"/rates?by={by}&{scope}" for by in ("category", *DIMENSIONS) for scope in _PERIODS],
    "Triage": [f"/triage?{scope}" for scope in _PERIODS],
    "Commits": [f"/commits?{scope}" for scope in _PERIODS],
}
_MEMBERS = "from benchmarks.access import members; print(*members())"


def rows(scratch: str, findings: int) -> Iterator[Row]:
    generate(scratch, findings)
    yield from compared(scratch)


def compared(home: str) -> Iterator[Row]:
    said = subprocess.check_output([sys.executable, "-c", _MEMBERS], env=in_home(home), text=True)
    with serving(home) as admin:
        for team, session in zip(TEAMS, said.split(), strict=True):
            cookies = {"ocr_web_session": session}
            with httpx.Client(base_url=admin.base_url, cookies=cookies, trust_env=False) as member:
                member.timeout = admin.timeout
                for name, paths in PAGES.items():
                    for client in member, admin:
                        seconds_for(client, paths[0])
                    asked = paths * -(-LEAST_PATHS // len(paths))
                    ours, beside = p95s([(member, asked), (admin, asked)])
                    yield Row(f"{name}, p95, with {team}", ours, "an admin's", beside)


def members() -> list[str]:
    """Restrict every repository, and give the session of one maintainer in each team."""
    start_django()
    from django.test import Client

    from ocr_web.accounts.models import User
    from ocr_web.teams.models import Team
    from reviews.models import Repository

    Repository.objects.update(is_restricted=True)
    sessions = []
    for number, (name, ids) in enumerate(TEAMS.items()):
        team = Team.objects.get_or_create(name=name, role="maintainer")[0]
        team.repos.set(ids)
        person = User.objects.get_or_create(username=f"member-{number}")[0]
        team.memberships.get_or_create(user=person)
        (client := Client()).force_login(person)
        sessions.append(client.cookies["ocr_web_session"].value)
    return sessions
