"""A large file is written in many transactions, and still counts all at once."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from random import Random

import pytest
from django.db import connection, transaction
from django.db.models import Sum

from ocr_web.operations.backup import back_up
from ocr_web.operations.restore import restore
from reviews.domain.findings.uploads import UploadContext
from reviews.gateways.git import objects
from reviews.models import (
    Artifact,
    Comment,
    Evidence,
    Finding,
    FindingKey,
    Occurrence,
    Repository,
    Rollup,
    Run,
    StagedFinding,
    TraceEvent,
)
from reviews.services import batches
from reviews.services.collect import alike, summary
from reviews.services.collect.amend.uploads import remove_upload
from reviews.services.collect.ingest import ingest_pending
from reviews.services.collect.plans import carrying
from reviews.services.collect.uploads import accept_upload
from reviews.services.repositories import ensure_repository, register
from reviews.services.sync import sync_repository
from tests.reports import agent_trace, issue, report, sarif_result, upload
from tests.threads import comment, reply

pytestmark = pytest.mark.django_db(transaction=True)

DISPUTE = [{"outcome": "false_positive", "text": "It cannot happen", "author": "bob"}]


def issues(*numbers, **fields):
    return [issue(f"Leak {n}", f"file{n}.py", code=f"open({n})", **fields) for n in numbers]


def scans(*runs):
    made = [{"tool": {"driver": {"name": "lint"}}, "results": results} for results in runs]
    return json.dumps({"version": "2.1.0", "runs": made})


def results(*numbers):
    return [sarif_result(f"file{n}.py") for n in numbers]


def threads(*numbers, answer="False positive"):
    pairs = [(comment(n, f"Leak {n}"), reply(100 + n, answer, to=n)) for n in numbers]
    return json.dumps([one for pair in pairs for one in pair])


# What was imported before, and the large file.
SCENES = {
    "new findings": ([], report(*issues(*range(6)), *issues(6, statements=DISPUTE))),
    "some are known": (
        [report(*issues(*range(5)))],
        report(*issues(*range(4), 7, 8, 9), *issues(4, statements=DISPUTE)),
    ),
    "runs that overlap": ([], scans(results(1, 2, 3), results(2, 3, 4), results(5))),
    "a trace joins its report": (
        [report(*issues(1, 2), run_id="r1")],
        agent_trace("r1", issues(*range(6))),
    ),
    "threads": ([threads(1, answer="Thanks")], threads(*range(1, 7))),
}


class Killed(BaseException):
    pass


@pytest.fixture
def between(monkeypatch):
    """Makes a file of five findings large. What is given to it is called after each transaction."""
    monkeypatch.setattr(carrying, "AT_ONCE", 4)
    monkeypatch.setattr(batches, "FIRST_BATCH", 3)
    monkeypatch.setattr(batches, "LARGEST_BATCH", 3)
    # Otherwise a slow moment would shrink the next batch, and change the number of transactions.
    monkeypatch.setattr(batches, "BATCH_SECONDS", 3600)
    real = carrying._turn

    @contextmanager
    def calling(hook):
        numbers = count()

        def turn(repo, plan, staging):
            if staging:
                transaction.on_commit(lambda: hook(next(numbers)))
            return real(repo, plan, staging)

        @contextmanager
        def inside(*arguments):
            with transaction.atomic(), turn(*arguments):
                yield

        with monkeypatch.context() as patched:
            patched.setattr(carrying, "_turn", inside)
            yield

    return calling


def start(earlier):
    Repository.objects.all().delete()
    repo = ensure_repository("shop")
    for number, text in enumerate(earlier):
        upload(text, f"{number}.json")
    return repo


def counted():
    """What pages and rates show."""
    cells = Rollup.objects.filter(scope=0, topic="category").values_list("outcome", "basis")
    return (
        sorted(Finding.objects.values_list("id", "outcome")),
        Run.objects.count(),
        sorted(cell for cell in cells.annotate(Sum("total")) if cell[-1]),
    )


def stored():
    undated = {"repo_id", "first_seen", "last_seen"}
    findings = Finding.with_staged.order_by("id").values()
    return {
        "counted": counted(),
        "findings": [{k: v for k, v in row.items() if k not in undated} for row in findings],
        "keys": sorted(FindingKey.objects.values_list("finding", "key")),
        "occurrences": sorted(Occurrence.objects.values_list("run", "key", "finding")),
        "evidence": sorted(Evidence.objects.values_list("finding", "key", "outcome")),
        "events": list(TraceEvent.objects.values_list("run", "key")),
        "comments": sorted(Comment.objects.values_list("source_id")),
        "files": sorted(Artifact.objects.values_list("name", "state", "findings")),
        "hidden": (StagedFinding.objects.count(), Run.with_staged.filter(staged=True).count()),
    }


def undisturbed(earlier, *texts):
    """The result of one transaction for each file."""
    start(earlier)
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(carrying, "AT_ONCE", 1000)
        for name, text in texts:
            upload(text, name)
    return stored()


def kill_at(point):
    def hook(number):
        if number == point:
            raise Killed

    return hook


def elsewhere(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as other:
        return other.submit(run).result()


@pytest.mark.parametrize("scene", SCENES)
def test_a_file_counts_all_at_once_and_a_kill_loses_and_doubles_nothing(between, scene):
    earlier, large = SCENES[scene]
    expected = undisturbed(earlier, ("large.json", large))
    start(earlier)
    before, views = counted(), []
    with between(lambda _: views.append(counted())):
        upload(large, "large.json")
    assert stored() == expected
    revealed = views.index(expected["counted"])
    assert revealed >= 2
    assert views == [before] * revealed + [expected["counted"]] * (len(views) - revealed)

    for point in range(len(views)):
        repo = start(earlier)
        with between(kill_at(point)), pytest.raises(Killed):
            upload(large, "large.json")
        ingest_pending(repo)
        assert stored() == expected, point


@pytest.mark.parametrize(
    ("scene", "small", "is_apart"),
    [
        ("some are known", report(*issues(20, 21)), True),
        ("some are known", report(*issues(1, 2)), True),
        ("some are known", report(*issues(8, 20)), False),
        ("a trace joins its report", report(*issues(20), run_id="r1"), False),
        ("threads", threads(20), True),
        ("threads", json.dumps([comment(5, "Leak 5"), reply(205, "Fixed", to=5)]), False),
    ],
    ids=["others", "known ones", "a new one", "the run", "another thread", "a new thread"],
)
def test_a_small_upload_gets_in_between_any_two_batches(between, scene, small, is_apart):
    earlier, large = SCENES[scene]
    files = ("small.json", small), ("large.json", large)
    either_order = [undisturbed(earlier, *files), undisturbed(earlier, *files[::-1])]
    states = []
    for point in count():
        repo = start(earlier)

        def send(number, point=point, repo=repo):
            if number == point:
                sent = repo, small.encode(), "small.json", UploadContext()
                states.append(elsewhere(lambda: accept_upload(*sent)).state)

        with between(send):
            upload(large, "large.json")
        if len(states) == point:
            break
        ingest_pending(repo)
        assert stored() in either_order, point
    assert len(states) > 3
    assert (set(states) == {"imported"}) == is_apart


def test_an_import_that_was_killed_does_not_hold_up_the_next_upload(between):
    start([])
    with between(kill_at(2)), pytest.raises(Killed):
        upload(report(*issues(*range(9))))
    repo = Repository.objects.get()
    receipt = accept_upload(repo, report(*issues(*range(3))).encode(), "a.json", UploadContext())
    assert (receipt.state, Finding.objects.count()) == ("imported", 3)


@pytest.mark.parametrize("point", [1, 3])
def test_a_half_written_upload_can_be_removed(between, point):
    expected = undisturbed([])
    with between(kill_at(point)), pytest.raises(Killed):
        upload(report(*issues(*range(6))))
    remove_upload(Artifact.objects.get())
    assert stored() == expected


def test_a_backup_made_during_an_import_shows_none_of_it_and_then_finishes_it(between, tmp_path):
    earlier, large = SCENES["some are known"]
    expected = undisturbed(earlier, ("large.json", large))
    start(earlier)
    before = counted()
    with between(lambda number: number == 1 and back_up(tmp_path / "backup.zip")):
        upload(large, "large.json")
    restore(tmp_path / "backup.zip", replace=True)
    assert StagedFinding.objects.exists()
    assert counted() == before
    ingest_pending(Repository.objects.get())
    assert stored() == expected


@pytest.mark.parametrize("size", [2, 7])
def test_git_and_inference_run_with_no_lock_held(between, git, monkeypatch, size):
    sha = git.commit(files={"cart.py": "".join(f"step_{n}()\n" for n in range(9))})
    sync_repository(register(str(git.path)))
    locked = {}
    for module, name in (objects, "run"), (objects, "stream"), (summary, "infer_category"):
        real = getattr(module, name)

        def watched(*arguments, real=real, name=name, **more):
            locked.setdefault(name, set()).add(connection.in_atomic_block)
            return real(*arguments, **more)

        monkeypatch.setattr(module, name, watched)
    found = [issue(f"Leak {n}", line=n + 1, category="") for n in range(size)]
    upload(report(*found), commit=sha)
    upload(report(*found, issue("More", category="")), commit=sha)
    upload(threads(*range(1, size + 1)))
    assert locked == {"run": {False}, "stream": {False}, "infer_category": {False}}


@pytest.mark.parametrize("seed", range(3))
def test_running_totals_agree_with_the_occurrences(seed):
    rng = Random(seed)
    for number in range(25):
        found = [
            issue(
                f"Leak {n}",
                line=rng.randint(1, 3),
                severity=rng.choice(["low", "high"]),
                suppressed=rng.random() < 0.7,
                code=rng.choice(["", "", f"open({n})", f" open({n})"]),
            )
            for n in rng.sample(range(5), 3)
        ]
        dated = rng.choice([{}, {"created_at": f"2026-0{rng.randint(1, 9)}-01T00:00:00Z"}])
        upload(report(*found, run_id=f"r{number}", **dated))
        running = list(Finding.objects.order_by("id").values())
        summary.summarise(Repository.objects.get(), [row["id"] for row in running])
        assert running == list(Finding.objects.order_by("id").values())
    assert max(row["times_seen"] for row in running) > 10


def test_another_upload_of_the_same_findings_reads_no_older_occurrence(monkeypatch):
    summed = []
    monkeypatch.setattr(summary, "summarise", lambda repo, ids: summed.extend(ids))
    for number in range(5):
        upload(report(*issues(1, 2), run_id=f"r{number}"))
    assert (summed, list(Finding.objects.values_list("times_seen", flat=True))) == ([], [5, 5])


def test_clean_reports_in_one_file_are_not_each_compared_with_all(monkeypatch):
    compared, real = [], alike.is_alike
    monkeypatch.setattr(alike, "is_alike", lambda *runs: compared.append(1) or real(*runs))
    for day in 1, 2:
        times = [f"2026-01-0{day}T10:{n // 60:02}:{n % 60:02}Z" for n in range(100)]
        upload("\n".join(json.dumps({"issues": [], "created_at": at}) for at in times))
    assert Run.objects.count() == 200
    assert len(compared) <= 200
