"""Measure an idle server's memory, and whether git remotes that hang delay an upload.

This is the `lanes` part of `benchmarks.scale`.
"""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import httpx

from benchmarks.harness import OCR_WEB, MemoryRow, Row, in_home, timed
from benchmarks.history import Generator
from benchmarks.serving import started

HANGING = 12
UPLOADS = 5
# By then the scheduler has ticked, and each process has noticed that it is idle.
IDLE_SECONDS = 25
_ADD_SOURCES = """
import sys
from django.utils import timezone
from benchmarks.harness import start_django
start_django()
from reviews.models import Repository
for number, source in enumerate(sys.argv[1:]):
    synced = {"sync_minutes": 0, "last_synced_at": timezone.now()}
    Repository.objects.create(name=f"silent-{number}", source=source, **synced)
Repository.objects.create(name="shop")
"""


def rows(scratch: str) -> Iterator[Row]:
    env = in_home(str(Path(scratch, "lanes"))) | {
        "no_proxy": "127.0.0.1",
        "OCR_WEB_LOG_LEVEL": "error",
    }
    with socket.create_server(("127.0.0.1", 0)) as silent, ExitStack() as running:
        sources = [f"http://127.0.0.1:{silent.getsockname()[1]}/{n}.git" for n in range(HANGING)]
        subprocess.run([OCR_WEB[0], "-c", _ADD_SOURCES, *sources], env=env, check=True)
        pid, http = running.enter_context(_whole_server(env))
        time.sleep(IDLE_SECONDS)
        sizes = _megabytes(pid)
        yield MemoryRow("An idle server, all processes", sum(sizes), "the largest", max(sizes))

        made = Generator()
        calm = median(_until_read(http, "shop", made) for _ in range(UPLOADS))
        silent.settimeout(30)
        for number in range(HANGING):
            http.post(f"/api/v1/repos/silent-{number}/sync").raise_for_status()
        for _ in range(HANGING):
            running.enter_context(silent.accept()[0])
        for repo, whose in ("shop", ""), ("silent-0", ", its own among them"):
            seconds = median(_until_read(http, repo, made) for _ in range(UPLOADS))
            work = f"A large upload until it is read, while {HANGING} remotes hang{whose}"
            yield Row(work, seconds, "with none hanging", calm)


@contextmanager
def _whole_server(env: dict[str, str]) -> Iterator[tuple[int, httpx.Client]]:
    token = subprocess.check_output([*OCR_WEB, "token", "create", "benchmark"], env=env, text=True)
    with started(env) as (pid, http):
        http.headers["Authorization"] = f"Bearer {token.strip()}"
        http.get("/login").raise_for_status()
        _wait_for(lambda: http.get("/api/v1/health").json()["checks"]["scheduler"]["ok"])
        yield pid, http


def _megabytes(pid: int) -> list[float]:
    """The resident size of the process, and of each of its children."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    processes = [list(map(int, line.split())) for line in listing.splitlines()]
    return [size / 1024 for own, parent, size in processes if pid in (own, parent)]


def _until_read(http: httpx.Client, repo: str, made: Generator) -> float:
    # The padding makes it too large to be read in the request.
    body = made.report(100) + " " * 2**20

    def send() -> None:
        answer = http.post(f"/api/v1/repos/{repo}/uploads", content=body).raise_for_status()
        path = f"/api/v1/uploads/{answer.json()['id']}"
        _wait_for(lambda: http.get(path).raise_for_status().json()["state"] == "imported")

    return timed(send)


def _wait_for(check: Callable[[], bool]) -> None:
    ends = time.monotonic() + 600
    while not check():
        if time.monotonic() > ends:
            raise SystemExit("The server did not do its work in ten minutes.")
        time.sleep(0.05)
