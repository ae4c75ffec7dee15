"""Measure syncing and searching a long, real git history.

The baselines are `git log`, PyDriller and the Whoosh search engine. This is the `history` part of
`benchmarks.scale`.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from statistics import median, quantiles

from benchmarks.harness import OCR_WEB, POSTGRES, Row, cost_of, in_home, timed
from benchmarks.serving import seconds_for, serving

ROUNDS = 3
DRILLED = 1000
QUERIES = ["leak", "race condition", "overflow", "timeout", "regression", "deadlock", "unicode"]
# As a worker does it: in a process that is running already.
_NEXT_SYNCS = """
import subprocess, sys
from benchmarks.harness import start_django, timed
start_django()
from reviews.models import Job, Repository
from reviews.services.worker import work_until_idle
def git(*words):
    name = "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"
    return subprocess.check_output(["git", "-C", sys.argv[1], *name, *words], text=True).strip()
for _ in range(5):
    git("update-ref", "HEAD", git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "One more"))
    Job.objects.create(repo=Repository.objects.get(), kind="sync")
    print(timed(work_until_idle))
assert Repository.objects.get().commits.filter(subject="One more").count() == 5
"""


def rows(repository: str, scratch: str) -> Iterator[Row]:
    source = f"{scratch}/source.git"
    subprocess.run(["git", "clone", "--quiet", "--mirror", repository, source], check=True)
    git = "git", "-C", source
    logs, adds = [], []
    for number in range(ROUNDS):
        env = in_home(home := f"{scratch}/history-{number}")
        cost_of(*OCR_WEB, "findings", env=env)
        logs.append(cost_of(*git, "log", "--name-only").seconds)
        adds.append(cost_of(*OCR_WEB, "add", source, env=env))
    first = median(cost.seconds for cost in adds)
    commits = int(subprocess.check_output([*git, "rev-list", "--count", "HEAD"]))
    work = f"First sync of {commits:,} commits, indexed ({max(a.megabytes for a in adds):.0f} MB)"
    yield Row(work, first, "`git log --name-only`", median(logs))
    busy = median(cost.cpu for cost in adds)
    yield Row("Its processor time, git's included", busy, "`git log --name-only`", median(logs))
    later = subprocess.check_output([sys.executable, "-c", _NEXT_SYNCS, source], env=env).split()
    yield Row("Sync after one commit", median(map(float, later)), "the first sync", first)
    yield from _second_sync(source, f"{scratch}/history-0", first)
    # These compare tools, and the database makes little difference to them.
    if POSTGRES not in os.environ:
        drilled = commits * _drilling(source)
        yield Row("The first sync", first, "PyDriller with file lists, scaled", drilled)
        yield from _searches(source, home)


def _drilling(source: str) -> float:
    """Seconds for one commit, from a sample spread over the whole history."""
    from pydriller import Git

    history = Git(source)
    shas = history.repo.git.rev_list("HEAD").split()
    sample = list(islice(shas, 0, None, max(1, len(shas) // DRILLED)))

    def drill() -> object:
        commits = map(history.get_commit, sample)
        return [(c.msg, [file.new_path for file in c.modified_files]) for c in commits]

    return timed(drill) / len(sample)


def _searches(source: str, home: str) -> Iterator[Row]:
    greps = [cost_of("git", "-C", source, "log", "-i", f"--grep={q}").seconds for q in QUERIES]
    medians, builds = {}, {}
    for engine in "tantivy", "whoosh":
        env = in_home(home) | {"OCR_WEB_SEARCH": engine}
        shutil.rmtree(f"{home}/index")
        follow = sys.executable, "-m", "django", "follow"
        builds[engine] = cost_of(*follow, env=env).seconds
        with serving(home, engine) as client:
            paths = [f"/api/v1/search?q={query}" for query in QUERIES] * 5
            medians[engine] = median(seconds_for(client, path) for path in paths)
    yield Row("Search over HTTP, median", medians["tantivy"], "`git log -i --grep`", median(greps))
    yield Row("The same", medians["tantivy"], "the Whoosh engine", medians["whoosh"])
    yield Row("Building the index", builds["tantivy"], "the Whoosh engine", builds["whoosh"])


def _second_sync(source: str, home: str, first: float) -> Iterator[Row]:
    cost_of(sys.executable, "-m", "django", "follow", env=in_home(home))
    paths = ["/", "/commits", "/search?q=leak"]
    with serving(home) as client:
        idle = [seconds_for(client, path) for path in paths * 20]
        command = *OCR_WEB, "add", source, "--name", "again"
        started = time.perf_counter()
        sync = subprocess.Popen(command, env=in_home(home), stdout=subprocess.DEVNULL)
        busy: list[float] = []
        while sync.poll() is None:
            busy += (seconds_for(client, path) for path in paths)
        second = time.perf_counter() - started
    during, before = (quantiles(times, n=20)[-1] for times in (busy, idle))
    yield Row("Pages during a first sync, p95", during, "an idle server", before)
    yield Row("That sync, of a second repository", second, "the first repository's", first)
