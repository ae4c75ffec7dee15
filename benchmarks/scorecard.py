"""Measure how the time and memory of `ocr-web scorecard` grow with the history.

This is the `scorecard` part of `benchmarks.scale`.
"""

import sys
from collections.abc import Iterator

from benchmarks.harness import MemoryRow, Row, cost_of, in_home
from benchmarks.sizes import generate

COMMAND = sys.executable, "-m", "ocr_web"
VIEWS = {"all repositories": (), "the largest repository": ("--repo", "repo-1")}


def rows(scratch: str, findings: int) -> Iterator[Row]:
    homes = {f"{scratch}/large": findings, f"{scratch}/small": findings // 10}
    for home, size in homes.items():
        generate(home, size, searchable=False)
        cost_of(*COMMAND, "price", "set", "bot-0", "1", "--per", "pull-request", env=in_home(home))
    for name, view in VIEWS.items():
        asked = *COMMAND, "scorecard", "--format", "html", *view
        many, few = (cost_of(*asked, env=in_home(home)) for home in homes)
        yield Row(f"Scorecard of {name}, CPU", many.cpu, "A tenth as many findings", few.cpu)
        yield MemoryRow("Its peak memory", many.megabytes, "The same", few.megabytes)
