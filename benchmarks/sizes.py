"""Measure how pages slow down as a generated history grows tenfold.

It also times a back-test, and drawing a spot check. This is the `sizes` part of `benchmarks.scale`.
"""

import subprocess
import sys
from collections.abc import Iterator
from statistics import median, quantiles

import httpx

from benchmarks.harness import Row, in_home, start_django, timed
from benchmarks.history import WORDS
from benchmarks.serving import seconds_for, serving

ROUNDS = 5
SCOPES = ["", "period=30d", "period=1y", "repo=repo-1", "repo=repo-1&period=90d", "repo=repo-50"]
FILTERS = [
    *SCOPES,
    "outcome=false_positive",
    "category=security&kind=ai&counted=true&outcome=ignored",
    "severity=critical&period=90d",
    "reviewer=bot-3",
    "repo=repo-2&path=src",
    "page=200",
]
QUERIES = [
    "null check",
    "why is the lock missing",
    '"race leak"',
    "timeout outcome:false_positive",
    "retry repo:repo-1",
    "cache path:src",
    "category:security",
    "tok*",
    *(WORDS[rank] for rank in (100, 1000, 10_000)),
    f"{WORDS[50]} {WORDS[500]} {WORDS[5000]}",
]
PAGES = {
    "Overview": [f"/?{scope}" for scope in SCOPES],
    "Findings list": [f"/findings?{given}" for given in FILTERS],
    "Search page": [f"/search?q={query}" for query in QUERIES],
}
DIMENSIONS = "reviewer", "model", "rule", "directory", "pull_request"
POLICY = r"""
schema: 1
noise_filter:
  deny_phrases: [consider this, not the]
  ignore_files: ["*.lock", "docs/**"]
  ignore_patterns: ['\b(TODO|FIXME)\b']
  mute: [{category: style, paths: ["tests/**"]}]
  min_severity: medium
  max_comments_per_pr: 4
"""
_FILL = (
    "import sys; from benchmarks import harness, history; "
    "harness.start_django(); history.fill(int(sys.argv[1]), bool(sys.argv[2]))"
)
_BACK_TEST = "from benchmarks.sizes import time_back_test; print(*time_back_test())"
_DRAW = "from benchmarks.sizes import time_draw; print(*time_draw())"


def generate(home: str, findings: int, searchable: bool = True) -> None:
    given = str(findings), "yes" if searchable else ""
    subprocess.run([sys.executable, "-c", _FILL, *given], env=in_home(home), check=True)


def rows(scratch: str, findings: int) -> Iterator[Row]:
    small, large = f"{scratch}/small", f"{scratch}/large"
    for home, size in (small, findings // 10), (large, findings):
        generate(home, size)
    with serving(small) as few, serving(large) as many:
        for name, paths in PAGES.items():
            ours, beside = p95s([(many, paths), (few, paths)])
            yield Row(f"{name}, p95, at {findings:,}", ours, f"at {findings // 10:,}", beside)
        yield from rates(many, findings)
    said = subprocess.check_output([sys.executable, "-c", _BACK_TEST], env=in_home(small))
    ours, beside = map(float, said.split())
    yield Row(f"Back-test over {findings // 10:,}", ours, "reading its rows with plain SQL", beside)
    said = subprocess.check_output([sys.executable, "-c", _DRAW], env=in_home(large))
    ours, beside = map(float, said.split())
    yield Row(f"Drawing a spot check at {findings:,}", ours, "reading its findings' ids", beside)


def rates(client: httpx.Client, findings: int) -> Iterator[Row]:
    for by in DIMENSIONS:
        paths = [f"/rates?by={by}&{scope}" for scope in SCOPES]
        ours, beside = p95s([(client, paths), (client, PAGES["Overview"])])
        work = f"Rates by {by.replace('_', ' ')}, p95, at {findings:,}"
        yield Row(work, ours, "the overview", beside)


def p95s(sides: list[tuple[httpx.Client, list[str]]]) -> list[float]:
    """The 95th percentile of the response times of each client, for its own paths.

    The clients alternate, so that a slow minute on the machine slows them equally.
    """
    times: list[list[float]] = [[] for _ in sides]
    for index in [*range(len(sides[0][1]))] * ROUNDS:
        for (client, paths), own in zip(sides, times, strict=True):
            own.append(seconds_for(client, paths[index]))
    return [quantiles(own, n=20)[-1] for own in times]


def time_back_test() -> tuple[float, float]:
    start_django()
    from django.db import connection

    from reviews.domain.policy.noise import Facts
    from reviews.formats.config import policy_file
    from reviews.queries.policy.backtest import backtest

    rules = policy_file.parse(POLICY).noise_filter
    names = "id", "outcome", "basis", *Facts._fields
    columns = ", ".join(map(connection.ops.quote_name, names))
    query = f"SELECT {columns} FROM reviews_finding WHERE reviewer_kind <> 'human'"

    def read() -> object:
        return connection.connection.execute(query).fetchall()

    times = [(timed(lambda: backtest(None, rules)), timed(read)) for _ in range(ROUNDS)]
    ours, plain = map(median, zip(*times, strict=True))
    return ours, plain


def time_draw() -> tuple[float, float]:
    """Time drawing a spot check for the reviewer with the most findings, and the baseline."""
    start_django()
    from reviews.queries.metrics import Selection
    from reviews.spot_checks.drawing import draw

    reviewer = Selection({}).tallies("reviewer")[0].key
    rows = Selection({"reviewer": reviewer}).rows.values_list("id")

    def drawn() -> None:
        # Otherwise the next draw would continue this one.
        draw("benchmark", reviewer)[0].delete()

    times = [(timed(drawn), timed(lambda: list(rows.all()))) for _ in range(ROUNDS)]
    ours, plain = map(median, zip(*times, strict=True))
    return ours, plain
