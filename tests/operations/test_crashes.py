"""Kill the whole server at seeded random moments. CRASH_POINTS=50 tries that many."""

import os
import shutil
import signal
import sqlite3
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from random import Random
from types import SimpleNamespace

import httpx
import pytest

from tests.reports import issue, report
from tests.repos import GitRepo
from tests.servers import children_of, eventually, runner, serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
PHASES = "sync", "upload", "index", "publish", "batches"
PADDING = " " * 2**20
LARGE = 1500, 2500


def findings(name, count):
    return report(*(issue(f"{name} leak {n}", f"{name}{n}.py") for n in range(count)))


def is_idle(http):
    checks = http.get("/api/v1/health").json()["checks"]
    return checks["jobs"]["detail"] == "Waiting: 0. Running: 0."


def steps(home):
    """A step that was answered is never sent again, so whatever it stored must have lasted."""

    def post(path, **body):
        return lambda http: http.post(f"/api/v1/{path}", **body).raise_for_status()

    def verdict(number):
        def step(http):
            [first] = http.get(f"/api/v1/findings?path=sent{number}0.py").json()["results"]
            post(f"findings/{first['id']}/verdict", json={"outcome": "wont_fix"})(http)

        return step

    def wait(http):
        eventually(lambda: is_idle(http), pause=0.05)

    def search(http):
        eventually(lambda: http.get("/api/v1/search?q=leak").json()["complete"])

    uploads = [post("repos/shop/uploads", content=findings("big", 300) + PADDING)]
    for number in "abc":
        uploads += (
            post("repos/shop/uploads", content=findings(f"sent{number}", 60)),
            verdict(number),
        )
    # The second file has more known findings than one transaction takes, and some new ones.
    large = [post("repos/large/uploads", content=findings("scan", n) + PADDING) for n in LARGE]
    return {
        "sync": [post("repos/shop/sync"), wait],
        "upload": [*uploads, wait],
        # The index may be being written, and only a move takes it away in one step.
        "index": [lambda _: (home / "index").rename(home / "lost"), search],
        "publish": [post("repos/shop/publications", json={"targets": ["claude"]}), wait, search],
        "batches": [large[0], wait, large[1], wait, search],
    }


def play(stage, victim=None, after=0, stored=0):
    """What the run ends with, and how long each phase took.

    The kill comes `after` seconds into the victim phase, counted from when the large files have
    `stored` findings in the database.
    """
    home, took = stage.root / "home", {}
    for folder in home, stage.git.path:
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(stage.root / "start" / folder.name, folder)
    with ExitStack() as servers:

        def start():
            server, http = servers.enter_context(
                serving(home, stage.token, OCR_WEB_LEASE_SECONDS="2")
            )
            http.post("/api/v1/repos/idle/sync").raise_for_status()
            eventually(lambda: is_idle(http))
            return server, http

        def kill():
            eventually(lambda: sum(large_findings(home)) >= stored, pause=0.01)
            time.sleep(after)
            for pid in server.pid, *children_of(server).values():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

        server, http = start()
        killer = threading.Thread(target=kill)
        for phase, todo in steps(home).items():
            began = time.monotonic()
            if phase == victim:
                killer.start()
            with suppress(*[httpx.TransportError] * (phase == victim)):
                while todo:
                    todo[0](http)
                    todo.pop(0)
            if phase == victim:
                killer.join()
                assert server.wait() == -signal.SIGKILL
                hidden, shown = large_findings(home)
                print(f"Killed in {phase}, with {hidden} findings hidden and {shown} shown.")
                assert shown in (0, *LARGE)
                server, http = start()
                for step in todo:
                    step(http)
            took[phase] = time.monotonic() - began
        return outcome(http, stage.git), took


def large_findings(home):
    """How many of the large files' findings are stored but hidden, and how many are shown."""
    with closing(sqlite3.connect(home / "db.sqlite3")) as db:
        [hidden] = db.execute("SELECT count(*) FROM reviews_stagedfinding").fetchone()
        [stored] = db.execute(
            "SELECT count(*) FROM reviews_finding WHERE path LIKE 'scan%'"
        ).fetchone()
    return hidden, stored - hidden


def outcome(http, git):
    pages = (http.get(f"/api/v1/findings?limit=1000&page={page}").json() for page in range(1, 5))
    listed = [row for page in pages for row in page["results"]]
    undated = [
        {k: v for k, v in row.items() if k not in ("first_seen", "last_seen")} for row in listed
    ]
    return {
        "findings": sorted(undated, key=lambda finding: finding["id"]),
        "commits": http.get("/api/v1/commits").json()["results"],
        "runs": http.get("/api/v1/runs").json()["count"],
        "rates": http.get("/api/v1/metrics?by=category").json(),
        "search": http.get("/api/v1/search?q=leak").json()["facets"],
        "published": git.git("log", "--all", "--not", "main", "--format=%s %T"),
        "sources": http.get("/api/v1/health").json()["checks"]["sources"],
    }


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    root = tmp_path_factory.mktemp("crashes")
    git, cli = GitRepo(root / "shop"), runner(root, root / "home")
    git.commit("Start")
    cli("add", git.path)
    for name in "idle", "large":
        cli("import", "-", "--repo", name, stdin=report())
    cli(
        "policy",
        "set",
        "-",
        "--repo",
        "shop",
        stdin="schema: 1\nprompts: {instructions: Be brief.}",
    )
    for number in range(20):
        git.commit(f"Fix leak {number}", {f".ocr/{number}.json": findings(f"kept{number}x", 10)})
    stage = SimpleNamespace(root=root, git=git, token=cli("token", "create", "t").stdout.strip())
    for folder in root / "home", git.path:
        shutil.copytree(folder, root / "start" / folder.name)
    stage.expected, stage.took = play(stage)
    assert (len(stage.expected["findings"]), stage.expected["published"].count("\n")) == (3180, 0)
    assert [f["outcome"] for f in stage.expected["findings"]].count("wont_fix") == 3
    return stage


@pytest.mark.parametrize("point", range(int(os.environ.get("CRASH_POINTS") or len(PHASES))))
def test_a_killed_server_ends_with_the_same_data(stage, point):
    phase = PHASES[point % len(PHASES)]
    after, stored = Random(point).uniform(0, stage.took[phase]), 0
    if phase == "batches":
        # Writing is a small part of this phase, so aim just after the first batch of either file.
        after, stored = after / 20, (1, LARGE[0] + 1)[point % 2]
    assert play(stage, phase, after, stored)[0] == stage.expected
