"""Measure how the time and memory of `ocr-web policy effects` grow with the history.

This is the `effects` part of `benchmarks.scale`.
"""

import sys
from collections.abc import Iterator
from datetime import timedelta

from benchmarks.harness import OCR_WEB, MemoryRow, Row, cost_of, in_home
from benchmarks.history import WORDS
from benchmarks.sizes import generate

DATES, RULES_AT_ONCE = 4, 5


def rows(scratch: str, findings: int) -> Iterator[Row]:
    homes = {f"{scratch}/large": findings, f"{scratch}/small": findings // 10}
    for home, size in homes.items():
        generate(home, size, searchable=False)
        cost_of(sys.executable, "-m", __name__, env=in_home(home))
    asked = *OCR_WEB, "policy", "effects", "--repo", "repo-1"
    many, few = (cost_of(*asked, env=in_home(home)) for home in homes)
    yield Row("Effects of 20 rules, CPU", many.cpu, "A tenth as many findings", few.cpu)
    yield MemoryRow("Its peak memory", many.megabytes, "The same", few.megabytes)


def go_live() -> None:
    """A version every 100 days, each with more rules."""
    from django.utils import timezone

    from reviews.models import PolicyVersion, Tuning

    for number in range(1, DATES + 1):
        phrases = ", ".join(WORDS[20 : 20 + number * RULES_AT_ONCE])
        version = PolicyVersion.objects.create(
            repo_id=1,
            number=number,
            text=f"schema: 1\nnoise_filter: {{deny_phrases: [{phrases}]}}\n",
            live_at=timezone.now() - timedelta(days=100 * (DATES + 1 - number)),
        )
    Tuning.objects.create(repo_id=1, live=version)


if __name__ == "__main__":
    import django

    django.setup()
    go_live()
