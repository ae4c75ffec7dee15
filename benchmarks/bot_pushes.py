"""Measure how many tokens the bot uses, and how often it repeats a comment.

python -m benchmarks.bot_pushes GIT_DIR...

Each commit of a merged pull request is replayed as a push. The model is scripted and has no memory.
It objects to one line in 25, chosen by the line's text, whenever it is shown that line. It picks
new words each time, and sometimes names the next line, another category or another severity.
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast
from unittest.mock import Mock, patch

from benchmarks.harness import print_table, scratch_home, start_django
from reviews.domain.findings.identity import digest
from reviews.domain.review.reviewers import Reviewer, Setup
from reviews.domain.review.situation import Source
from reviews.gateways.git.process import run
from reviews.reviewing.asking import Reply
from reviews.reviewing.packets import Packet

REQUESTS = 30
PUSHES = range(2, 13)
ONE_IN = 25
SLIPS = 0.15
WORDINGS = (
    "`{}` may be missing here, and nothing checks for that.",
    "Nothing checks whether `{}` is missing.",
    "Guard against an absent `{}` before using it.",
    "This breaks when there is no value for `{}`.",
)
SETUP = Setup(reviewers={"model": Reviewer(enabled=True, command=("unused",))})


@dataclass
class Model:
    """A scripted reviewer that stands in for a language model."""

    dice: random.Random = field(default_factory=lambda: random.Random(1))
    tokens: int = 0
    said: list[str] = field(default_factory=list)
    """A name for each fault that it has reported."""

    def ask(self, _: Reviewer, packet: Packet, folder: Path, source: Source) -> Reply:
        self.tokens += packet.tokens
        return Reply(text=json.dumps({"issues": list(self._issues(packet, source))}))

    def _issues(self, packet: Packet, source: Source) -> Iterator[dict[str, Any]]:
        texts = source.read(packet.paths)
        for path, shown in packet.shown.items():
            copies = Counter(line.strip() for line in texts.get(path, "").split("\n"))
            for number, line in shown.items():
                names, fault = re.findall(r"[A-Za-z_]{4,}", line), digest(line.strip())
                if names and copies[line.strip()] == 1 and int(fault, 16) % ONE_IN == 0:
                    self.said.append(name := f"{fault} in {path.rpartition('/')[2]}")
                    slips = [self.dice.random() < SLIPS for _ in range(3)]
                    yield {
                        "file": path,
                        "line_start": number + (slips[0] and number + 1 in shown),
                        "category": "maintainability" if slips[1] else "bug",
                        "severity": "high" if slips[2] else "medium",
                        "message": self.dice.choice(WORDINGS).format(max(names, key=len)),
                        # Matching never reads this, so it can say which fault was meant.
                        "suggestion": name,
                    }


def requests_in(clone: Path) -> Iterator[tuple[str, list[str]]]:
    """The base and the commits of each merged pull request that has several, the newest first."""
    merges = run(clone, "log", "--merges", "--grep=^Merge pull request", "--format=%P", "HEAD")
    for base, head, *_ in map(str.split, merges.splitlines()):
        commits = run(clone, "rev-list", "--first-parent", "--reverse", f"{base}..{head}").split()
        if len(commits) in PUSHES:
            yield base, commits


def replay(clone: Path, number: int, base: str, commits: list[str], is_full: bool) -> Counter[str]:
    """With `is_full`, each push is reviewed as if it were the request's first."""
    from reviews.bot.change import Change
    from reviews.bot.models import Bot
    from reviews.bot.review import examining, keeping
    from reviews.forges.posting import LiveRequest
    from reviews.services.repositories import ensure_repository

    repo, model, counts = ensure_repository(digest(clone, is_full)), Model(), Counter[str]()
    bot = Bot(repo=repo, state=Bot.State.ON, daily_tokens=2**31 - 1)
    request, posted = repo.bot_requests.create(number=number), set[str]()
    for push, head in enumerate(commits):
        if is_full:
            request.delete()
            request = repo.bot_requests.create(number=number)
        about = {"is_open": True, "is_draft": False, "is_fork": False, "base_branch": "main"}
        change = Change(repo, LiveRequest(number=number, head=head, **about))
        change.__dict__ |= {"clone": clone, "_ref": lambda _: base}
        row = repo.bot_runs.create(request=request, number=number, commit=head, trigger="push")
        done = examining.Examination(bot, request, row, change, cast(Any, Mock()), lambda: False)
        model.tokens = 0
        with (
            patch("reviews.reviewing.asking.ask", model.ask),
            patch.object(examining, "read_setup", lambda: SETUP),
        ):
            done.carry_out(lambda: None)
        keeping.keep(done)
        faults = [one.claim.suggestion for one in row.findings.filter(data__reviewer="model")]
        counts.update(pushes=1, tokens=model.tokens, later=model.tokens * bool(push))
        counts.update(comments=len(faults), repeats=sum(fault in posted for fault in faults))
        posted.update(faults)
    counts.update(faults=len(set(model.said)), missed=len(set(model.said) - posted))
    return counts


def cells(name: str, ours: Counter[str], full: Counter[str]) -> list[str]:
    def share(part: int, whole: int) -> str:
        return f"{part / max(1, whole):.1%} · {part:,} of {whole:,}"

    return [
        name,
        f"{ours['requests']}, {ours['pushes']}",
        share(ours["tokens"], full["tokens"]),
        f"{ours['later'] / max(1, full['later']):.1%}",
        share(ours["repeats"], ours["comments"]),
        share(full["repeats"], full["comments"]),
        share(ours["missed"], ours["faults"]),
    ]


def main() -> None:
    rows, totals = [], (Counter[str](), Counter[str]())
    for clone in map(Path, sys.argv[1:]):
        sums = Counter[str](), Counter[str]()
        for number, found in zip(range(1, REQUESTS + 1), requests_in(clone), strict=False):
            for is_full in False, True:
                sums[is_full].update(replay(clone, number, *found, is_full), requests=1)
        rows.append(cells(str(clone), *sums))
        for total, part in zip(totals, sums, strict=True):
            total.update(part)
    head = "Repository", "Requests, pushes", "Tokens beside full reviews", "After the first push"
    head_of_comments = "Repeats", "Repeats of full reviews", "Faults never posted"
    print_table([*head, *head_of_comments], [*rows, cells("All", *totals)])


if __name__ == "__main__":
    with scratch_home():
        start_django()
        main()
