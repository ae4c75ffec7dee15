"""Replay review comments as a stream, and compare what is folded with what the back-test says.

python -m tests.moderation.stream FOLDER

The folder has dumps of GitHub's line comments. This is a benchmark, and lives here because it needs
the stand-ins. Every delivery is sent twice, and the worker dies after every few writes.
"""

import json
import sys
from collections import Counter
from contextlib import suppress
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.harness import print_table, scratch_home, start_django

RULES = {
    "min_severity": "medium",
    "deny_phrases": ["docstring", "typo"],
    "mute": [{"category": "style"}, {"category": "documentation", "reviewer": "copilot"}],
    "ignore_files": ["*.md"],
    "max_comments_per_pr": 8,
}
KILL_EVERY = 5


class Posted(NamedTuple):
    request: object
    review: object
    """Comments that follow each other with the same value arrive together."""
    id: object
    answers: object
    author: str
    body: str
    path: str = "cart.py"
    line: int = 1


def replay(team, stream, rules, percent=10):
    """Gives the figures. Findings are counted, but for `writes`, `twice` and `kills`."""
    from reviews.models import Job
    from reviews.moderation.acting import Visit
    from reviews.services.worker import work_until_idle
    from tests.moderation.team import Killed

    team.publish(**rules)
    for login in {one.author for one in stream if not one.answers and _is_bot(one.author)}:
        team.enable(reviewer=login, percent=percent)
    # The same draw in each run.
    type(team.repo.moderation).objects.update(salt="stream")
    claim, writes, kills, numbers, ids = Visit._claim, count(1), [], {}, {}

    def dying(*arguments):
        if next(writes) % KILL_EVERY == 0:
            kills.append(1)
            raise Killed
        claim(*arguments)

    def deliver(delivery):
        assert delivery.send().status_code == 202
        while True:
            with suppress(Killed):
                return work_until_idle()
            Job.objects.filter(state="running").update(leased_until=None, attempts=0)

    with patch.object(Visit, "_claim", dying):
        for (request, _), together in groupby(stream, lambda one: one[:2]):
            if request not in numbers:
                numbers[request] = team.host.open({f"file{len(numbers)}.py": "x = 1\n"})
            for one in together:
                ids[one.id] = _post(team, numbers[request], one, ids)
            team.host._happened(numbers[request], "comment", ids[one.id])
            for _ in range(2):
                deliver(team.host.webhook(numbers[request], "comment"))
    return _figures(team, rules) | {"kills": len(kills)}


def _is_bot(login):
    from reviews.formats.bots.known import kind_of

    return kind_of(login) != "human"


def _post(team, number, one, ids):
    if one.answers:
        return team.fake.answer(number, ids[one.answers], one.body, one.author)
    id = team.post(one.body, one.author, one.line, number)
    if team.host.kind == "github":
        team.fake._said(id)["path"] = one.path
    else:
        team.fake._found(id)[1]["position"]["new_path"] = one.path
    return id


def _figures(team, rules):
    """What is folded is read from the forge, and not from moderation's own tables."""
    from reviews.domain.policy.schema import NoiseFilter
    from reviews.queries.policy.backtest import backtest

    postings = list(team.repo.postings.select_related("finding"))
    folded = {one.finding for one in postings if team.is_folded(int(one.thread_id))}
    figures = {"findings": len({one.finding for one in postings if not one.by_person})}
    shares = backtest(team.repo, NoiseFilter(**rules)).by_reviewer
    figures["enforced"] = Counter({share.reviewer: share.enforced for share in shares})
    figures["folded"] = Counter(finding.reviewer for finding in folded)
    for name, acts in ("sample", {"state": "sample"}), ("answered", {"why": "answered"}):
        left = {act.finding for act in team.repo.acts.filter(**acts)} - folded
        figures[name] = Counter(finding.reviewer for finding in left)
    sent = team.writes()
    return figures | {"writes": len(sent), "twice": len(sent) - len(set(sent))}


def _read(file):
    """In the order in which they were posted. A reply whose thread is missing is left out."""
    known = set()
    for one in sorted(json.loads(file.read_bytes()), key=lambda one: one["created_at"]):
        answers = one.get("in_reply_to_id")
        if one["id"] not in known and (not answers or answers in known):
            known.add(one["id"])
            yield Posted(
                *(one["pull_request_url"], one.get("pull_request_review_id"), one["id"], answers),
                *((one["user"] or {"login": "ghost"})["login"], one["body"], one["path"]),
                line=one.get("original_line") or 1,
            )


def main(home, files):
    from django.test.utils import setup_test_environment

    from reviews.forges.registry import FORGES
    from reviews.services import removal
    from tests.bot.hosts.github import GitHubHost
    from tests.bot.hosts.github_api import WritableGitHub
    from tests.bot.hosts.gitlab import GitLabHost
    from tests.bot.hosts.gitlab_api import WritableGitLab
    from tests.moderation.team import Team, unpaced

    setup_test_environment()
    stream, rows = [one for file in files for one in _read(file)], []
    for forge, host in (WritableGitHub, GitHubHost), (WritableGitLab, GitLabHost):
        with unpaced(), forge(home / forge.kind) as fake:
            team = Team(host(fake), page=100)
            found = replay(team, stream, RULES)
        parts = [found[name] for name in ("enforced", "folded", "sample", "answered")]
        for name, _ in parts[0].most_common():
            rows.append([FORGES[fake.kind].label, name, *(part[name] for part in parts)])
        rows.append([FORGES[fake.kind].label, "All", *(part.total() for part in parts)])
        totals = {name: found[name] for name in ("findings", "writes", "kills", "twice")}
        requests = len({one.request for one in stream})
        print(f"{fake.kind}: {len(stream)} comments on {requests} requests, {totals}", flush=True)
        removal.remove_soon(team.repo, "benchmark") or removal.finish(team.repo)
    print_table(["Forge", "Reviewer", "Enforced", "Folded", "Sample", "Answered first"], rows)


if __name__ == "__main__":
    with scratch_home() as scratch:
        start_django()
        main(Path(scratch), sorted(Path(sys.argv[1]).glob("*.json")))
