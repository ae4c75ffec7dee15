"""Helpers for all benchmarks: temporary data folders, timing, and printing Markdown tables."""

import json
import os
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ocr_web.environment import VARIABLES
from reviews.domain.outcomes.rates import Rate

OCR_WEB = sys.executable, "-m", "ocr_web"
# The variable that names a throwaway PostgreSQL server to use in place of SQLite.
POSTGRES = "BENCHMARK_POSTGRES"


class Cost(NamedTuple):
    """What running one command cost."""

    seconds: float
    megabytes: float
    """The peak resident size of the largest process."""
    cpu: float = 0
    """Seconds of processor time."""


class Row(NamedTuple):
    """One row of a speed table: the time of some work, and the time of its baseline."""

    work: str
    seconds: float
    beside: str
    its_seconds: float

    @property
    def cells(self) -> list[str]:
        ratio = self.seconds / self.its_seconds
        ours, theirs = (
            f"{1000 * s:.0f} ms" if s < 1 else f"{s:.1f} s"
            for s in (self.seconds, self.its_seconds)
        )
        said = f"{ratio:.1f}×" if ratio >= 0.75 else f"{ratio:.1%}"
        return [self.work, ours, self.beside, theirs, said]


class MemoryRow(Row):
    """A row that compares memory. Its two figures are megabytes, not seconds."""

    @property
    def cells(self) -> list[str]:
        work, ours, beside, theirs = self
        return [work, f"{ours:.0f} MB", beside, f"{theirs:.0f} MB", f"{ours / theirs:.1f}×"]


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_home(home: str) -> dict[str, str]:
    """The environment of a process that works on this data folder, and never on real data."""
    kept = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    own = {"OCR_WEB_HOME": home, "DJANGO_SETTINGS_MODULE": "ocr_web.settings"}
    if server := os.environ.get(POSTGRES):
        own["DATABASE_URL"] = _database_of(home, server)
    return kept | own


def _database_of(home: str, server: str) -> str:
    """Each data folder has a database of its own, which is created when first asked for."""
    import psycopg

    name = f"benchmark_{zlib.crc32(home.encode()):08x}"
    with (
        psycopg.connect(server, autocommit=True) as admin,
        suppress(psycopg.errors.DuplicateDatabase),
    ):
        admin.execute(f"CREATE DATABASE {name}")
    return urlsplit(server)._replace(path=f"/{name}").geturl()


def cost_of(*command: str, env: dict[str, str] | None = None, status: int = 0) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(
        command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )
    _, ending, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(ending)) != status:
        raise SystemExit(f"{' '.join(command)} exited with {code}.")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, cpu)


@contextmanager
def scratch_home() -> Iterator[str]:
    """A data folder of its own, so that a benchmark never touches real data."""
    with TemporaryDirectory(prefix="ocr-web-benchmark-") as home:
        os.environ["OCR_WEB_HOME"] = home
        os.environ.pop("DATABASE_URL", None)
        yield home


def start_django(home: str = "") -> None:
    """Set Django up and create the tables. Call this before importing any model.

    Give it a data folder, or call it inside `scratch_home`.
    """
    import django

    os.environ.pop("DATABASE_URL", None)
    os.environ.update(in_home(home or os.environ["OCR_WEB_HOME"]))
    django.setup()
    from reviews.services.schema import ensure_schema

    ensure_schema()


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in head, ["---"] * len(head), *rows:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def share(results: Sequence[bool]) -> str:
    return str(Rate(sum(results), len(results)))
