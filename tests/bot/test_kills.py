"""Several bots, each a process of its own, work on the same requests."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.bot.team import CODE, Team, spaced
from tests.servers import eventually

REQUESTS, WORKERS, KILLS = 30, 2, 14
# The command, without the pauses that only a real forge needs.
HURRIED = """
import sys, django
django.setup()
from ocr_web.cli import main
from reviews.bot.telling import publishing
from reviews.forges.github.poster import GitHubPoster
from reviews.forges.gitlab.poster import GitLabPoster
publishing.DOUBT_SECONDS = 0.5
GitHubPoster.write_gap_seconds = GitLabPoster.write_gap_seconds = 0
sys.exit(main())
"""


@pytest.fixture
def set_up(model, cli):
    def make(host):
        team, where = Team(host, model), (f"--url={host.url}", f"--project={host.project}")
        cli("connect", host.kind, *where, "--token-env=TOKEN", "--repo=shop", TOKEN=host.token)
        cli("bot", "enable", "--repo=shop")
        return team

    return make


@pytest.fixture
def start(tmp_path):
    def run(*flags):
        own = {"OCR_WEB_HOME": tmp_path / "cli-home", "DJANGO_SETTINGS_MODULE": "ocr_web.settings"}
        command = sys.executable, "-c", HURRIED, "bot", "run", "--repo=shop", *flags
        return subprocess.Popen(command, env=os.environ | own, stdout=subprocess.DEVNULL)

    return run


def test_after_kills_each_is_reviewed_and_nothing_is_doubled(stand_in_host, set_up, start, cli):
    host, team = stand_in_host, set_up(stand_in_host)
    numbers = [host.open({f"cart{n}.py": spaced(*CODE)}) for n in range(REQUESTS)]
    # A point is just before or after a write, or a call to the model. Every worker dies there.
    points = set(random.Random(1).sample(range(1, 8 * REQUESTS), KILLS))
    guard, counts, running = threading.Lock(), Counter(), []

    def reach_a_point(request=None):
        with guard:
            if not request or (request.method != "GET" and "graphql" not in request.path):
                counts["points"] += 1
                for process in running if counts["points"] in points else ():
                    process.kill()

    def work(_):
        while True:
            running.append(process := start())
            if process.wait() != -signal.SIGKILL:
                return process.returncode

    host.fake.on_request = host.fake.after_request = team.model.while_thinking = reach_a_point
    with ThreadPoolExecutor(WORKERS) as pool:
        assert list(pool.map(work, range(WORKERS))) == [0] * WORKERS

    assert counts["points"] > max(points)
    assert len(running) > KILLS
    for number in numbers:
        assert [line for _, line in team.places(number)] == [2, 14, 26]
        assert (team.summary(number).count(".py:"), team.state(number)) == (3, "failed")
    assert not host.fake.sent(r"DELETE .*/(comments|notes)/")
    assert len(json.loads(cli("findings", "--repo=shop", "--json").stdout)) == 3 * REQUESTS


def test_three_reviews_run_at_once_and_one_write(github_host, set_up, start):
    team, may_answer, writing, overlaps = set_up(github_host), threading.Event(), [], []
    numbers = [github_host.open({"cart.py": spaced(*CODE)}) for _ in range(5)]

    def write_slowly(request):
        if request.method != "GET" and "graphql" not in request.path:
            writing.append(request)
            time.sleep(0.03)
            overlaps.append(len(writing))
            writing.remove(request)

    github_host.fake.on_request, team.model.while_thinking = write_slowly, may_answer.wait
    processes = [start(f"--pr={number}") for number in numbers]
    try:
        # A request is marked as pending just before its review asks for a place.
        eventually(lambda: all(map(team.state, numbers)) and len(team.model.prompts) >= 3)
        time.sleep(0.5)
        assert len(team.model.prompts) == 3
    finally:
        may_answer.set()
    assert [process.wait() for process in processes] == [0] * 5
    assert ([team.state(number) for number in numbers], max(overlaps)) == (["failed"] * 5, 1)
