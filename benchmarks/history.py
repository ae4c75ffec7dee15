"""Generate a large review history for the speed benchmarks.

It has a few large repositories and many small ones, and spans three years.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from itertools import accumulate, product
from random import Random
from typing import Any

from reviews.domain.findings.taxonomy import Category, Severity

REPOSITORIES = 200
RULES = 400
YEARS = timedelta(days=3 * 365)
_COMMON = (
    "the a is to this when of not check error value null return call missing lock retry cache "
    "timeout request user query race leak close handle test loop index token config parse consider"
)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
WORDS = [*_COMMON.split(), *map("".join, product(_SYLLABLES, _SYLLABLES, _SYLLABLES[:12]))]
_VERDICTS = {
    ("open", ""): 30,
    ("accepted", "code"): 25,
    ("accepted", "reviewer_mark"): 8,
    ("accepted", "statement"): 5,
    ("accepted", "manual"): 2,
    ("ignored", "code"): 20,
    ("false_positive", "statement"): 4,
    ("false_positive", "manual"): 2,
    ("wont_fix", "statement"): 3,
    ("wont_fix", "manual"): 1,
}
_REVIEWERS = [(f"bot-{n}", "ai") for n in range(6)] + [("linter", "tool"), ("person", "human")]

_CATEGORIES, _SEVERITIES = list(Category)[::-1], list(Severity)[::-1]
_RULES = [f"rule-{number}" for number in range(RULES)]
# The share of each kind of reviewer's findings that name a rule.
_WITH_RULE = {"ai": 0.4, "tool": 1, "human": 0}
_TOPS = ["src", "lib", "tests", "docs"]
_DIRECTORIES = [f"{top}/{folder}" for folder in WORDS[100:140] for top in _TOPS]
_IN_PULL_REQUESTS = 0.9


@cache
def _zipf(size: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, size + 1)))


class Generator:
    """Words, repositories and categories are as uneven as real ones: they follow Zipf's law."""

    def __init__(self) -> None:
        self.random, self.now, self._weights = Random(0), datetime.now(UTC), _zipf(len(WORDS))

    def text(self, words: int) -> str:
        return " ".join(self.random.choices(WORDS, cum_weights=self._weights, k=words))

    def uneven(self, options: list[Any]) -> Any:
        return self.random.choices(options, cum_weights=_zipf(len(options)))[0]

    def claim(self) -> dict[str, Any]:
        folder, name = self.random.choices(WORDS[100:140], k=2)
        return {
            "path": f"{self.uneven(_TOPS)}/{folder}/{name}.py",
            "line_start": self.random.randint(1, 500),
            "message": self.text(self.random.randint(12, 60)),
            "code": f"{self.text(2).replace(' ', '_')} = f({self.random.getrandbits(32)})",
            "category": self.uneven(_CATEGORIES),
            "severity": self.uneven(_SEVERITIES),
        }

    @cached_property
    def _prose(self) -> list[str]:
        return self.text(1_000_000).split()

    def passage(self, words: int) -> str:
        """Like `text`, but cut from one long text, which is several times quicker."""
        start = int(self.random.random() * (len(self._prose) - words))
        return " ".join(self._prose[start : start + words])

    def changes(self, findings: int) -> Iterator[tuple[int, datetime, list[dict[str, Any]]]]:
        """Oldest first: each change's repository, time and findings, of which it has about five."""
        repos, requests, done = list(range(1, REPOSITORIES + 1)), Counter[int](), 0
        while done < findings:
            size = min(1 + int(self.random.expovariate(1 / 4.5)), findings - done)
            repo, age = self.uneven(repos), YEARS * (1 - done / findings)
            requests[repo] += 1
            request = requests[repo] if self.random.random() < _IN_PULL_REQUESTS else None
            touched = [self.uneven(_DIRECTORIES) for _ in range(3)]
            rows = [
                self._finding(self.uneven(touched), age)
                | {"outcome": outcome, "basis": basis, "pull_request": request}
                for outcome, basis in self.random.choices(
                    [*_VERDICTS], [*_VERDICTS.values()], k=size
                )
            ]
            yield repo, self.now - age, rows
            done += size

    def _finding(self, directory: str, age: timedelta) -> dict[str, Any]:
        chance = self.random.random
        reviewer, kind = self.uneven(_REVIEWERS)
        rule = self.uneven(_RULES) if chance() < _WITH_RULE[kind] else ""
        return {
            "reviewer": reviewer,
            "reviewer_kind": kind,
            # Each bot moves to a new model twice a year.
            "model": f"{reviewer}-model-{(YEARS - age).days // 183}" if kind == "ai" else "",
            "rule": rule,
            "gist": rule or f"{self.random.getrandbits(16):012x}",
            "directory": directory,
            "path": f"{directory}/{WORDS[100 + int(40 * chance())]}.py",
            "line_start": 1 + int(500 * chance()),
            "message": self.passage(12 + int(49 * chance())),
            "code": f"{self.passage(2).replace(' ', '_')} = f({self.random.getrandbits(32)})",
            "category": self.uneven(_CATEGORIES),
            "severity": self.uneven(_SEVERITIES),
        }

    def report(self, findings: int) -> str:
        claims = (self.claim() for _ in range(findings))
        issues = [{"file": c.pop("path"), **c, "message": self.text(20)} for c in claims]
        return json.dumps({"issues": issues})


def fill(findings: int, searchable: bool = True, made: Generator | None = None) -> None:
    """Write the rows straight to the tables, with a commit for about every five, and index them."""
    from reviews.models import Subject
    from reviews.services.changes import announce, update_followers

    with _loading():
        _write(findings, made or Generator())
    if searchable:
        announce(1, Subject.REPOSITORY)
        update_followers()


@contextmanager
def _loading() -> Iterator[None]:
    """Count the rows and build the findings' indexes once at the end, and not row by row."""
    from django.db import connection

    from reviews.models import Finding
    from reviews.models.upkeep import triggers
    from reviews.services.rollups import ensure_triggers

    triggers.drop(connection)
    with connection.schema_editor() as editor:
        for index in Finding._meta.indexes:
            editor.remove_index(Finding, index)
    yield
    with connection.schema_editor() as editor:
        for index in Finding._meta.indexes:
            editor.add_index(Finding, index)
    ensure_triggers()
    if connection.vendor == "postgresql":
        # Autovacuum would have done this long before a real history grew so large.
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


def _write(findings: int, made: Generator) -> None:
    from django.db import transaction

    from reviews.models import Commit, Finding, Repository
    from reviews.models.bulk import chunks, insert
    from reviews.models.columns import week_of

    for number in range(1, REPOSITORIES + 1):
        Repository.objects.create(pk=number, name=f"repo-{number}")
    for batch in chunks(made.changes(findings), 10_000):
        commits: list[dict[str, Any]] = []
        rows: list[dict[str, Any]] = []
        for repo, at, found in batch:
            sha, common = made.random.randbytes(20).hex(), {"repo_id": repo, "week": week_of(at)}
            said = {"subject": made.passage(8), "body": made.passage(30), "author": made.passage(1)}
            status = made.uneven(["", "approved", "pending"])
            commits.append(
                common | said | {"sha": sha, "committed_at": at, "review_status": status}
            )
            common |= {"commit": sha, "change": sha, "first_seen": at, "last_seen": at}
            rows += (row | common | {"id": made.random.randbytes(6).hex()} for row in found)
        with transaction.atomic():
            insert(Commit, commits)
            insert(Finding, rows)
