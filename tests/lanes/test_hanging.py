"""Slow work and silent remotes hold up only themselves."""

import select
import threading

from django.utils import timezone

from knowledge.services import indexing
from reviews import tasks
from reviews.domain.findings.uploads import UploadContext
from reviews.gateways.waiting import waiting
from reviews.models import Artifact, Connection, Delivery, Job, Repository
from reviews.services import jobs, outbox, worker
from reviews.services.collect import uploads
from reviews.services.lanes import choosing, dispatcher
from reviews.services.repositories import register
from tests.factories import make_repo
from tests.loopback import Loopback
from tests.reports import issue, report, upload
from tests.servers import eventually


def soon(check):
    """Sooner than any call to a silent server gives up."""
    return eventually(check, seconds=25, pause=0.05)


def synced_before(name, **fields):
    return make_repo(name, last_synced_at=timezone.now(), **fields)


def send_large(repo):
    body = report(issue()).encode() + b" " * uploads.READ_AT_ONCE_BYTES
    assert uploads.accept_upload(repo, body, "r.json", UploadContext()).state == "pending"


def is_done(job):
    return Job.objects.filter(pk=job.pk, state="done").exists()


def test_twelve_silent_remotes_hold_up_no_sync_and_no_upload(silent, git):
    hanging = [synced_before(f"h{n}", source=f"{silent.url}/{n}.git") for n in range(12)]
    for repo in hanging:
        jobs.enqueue(repo, Job.Kind.SYNC)
    soon(lambda: len(silent.callers) == 12)
    git.commit("One")
    sync = jobs.enqueue(register(str(git.path)), Job.Kind.SYNC, lane=Job.Lane.QUICK)
    send_large(hanging[0])
    soon(lambda: is_done(sync) and hanging[0].findings.exists())
    assert jobs.running().filter(kind="sync").count() == 12


def test_silent_forges_hold_up_no_first_sync(silent, git):
    forge = Connection.objects.create(kind="github", name="silent", base_url=silent.url)
    repos = [make_repo(f"h{n}", forge=forge, project=f"a/{n}") for n in range(4)]
    jobs.enqueue_each(repos, Job.Kind.SYNC)
    soon(lambda: len(silent.callers) == 4)
    git.commit("One")
    sync = jobs.enqueue(register(str(git.path)), Job.Kind.SYNC)
    soon(lambda: is_done(sync))


def test_one_silent_host_cannot_take_every_thread(silent, git, monkeypatch):
    monkeypatch.setattr(choosing, "MAX_WAITING", 6)
    monkeypatch.setattr(choosing, "MAX_WAITING_FOR_ONE_HOST", 3)
    repos = [make_repo(f"h{n}", source=f"{silent.url}/{n}.git") for n in range(10)]
    jobs.enqueue_each(repos, Job.Kind.SYNC)
    git.commit("One")
    sync = jobs.enqueue(register(str(git.path)), Job.Kind.SYNC)
    soon(lambda: is_done(sync) and len(silent.callers) >= 3)
    assert len(silent.callers) <= 4


def test_silent_webhooks_hold_up_no_other_delivery(silent):
    with Loopback() as chat:
        chat.routes["POST /hook"] = {}
        for number, url in enumerate([silent.url] * 4 + [f"{chat.url}/hook"]):
            Connection.objects.create(kind="alerts", name=f"c{number}", base_url=url)
        outbox.alert("sync_failed", "shop", "It broke.")
        soon(lambda: len(silent.callers) == 4 and Delivery.objects.filter(state="done").exists())
        assert len(chat.sent("/hook")) == 1


def test_a_full_bulk_lane_holds_up_no_review_and_no_tick(lanes, endless, monkeypatch):
    begun = endless(Job.Kind.SYNC)
    monkeypatch.setitem(worker.WORK, Job.Kind.EXPERIMENT, lambda *_: None)
    monkeypatch.setattr(dispatcher, "_running", [lanes])
    jobs.enqueue_each(repos := [make_repo(name) for name in "abc"], Job.Kind.SYNC)
    soon(lambda: len(begun) == 2)
    tasks.work()
    tasks.tick()
    review = jobs.enqueue(repos[0], Job.Kind.EXPERIMENT, "7", Job.Lane.REVIEW)
    soon(lambda: is_done(review))
    assert (sorted(begun), jobs.is_scheduling()) == (["a", "b"], True)


def test_vectors_give_way_to_a_full_bulk_lane(lanes, endless, monkeypatch):
    begun = endless(Job.Kind.SYNC)
    monkeypatch.setattr(dispatcher, "_running", [lanes])
    for count, has_room in (1, True), (2, False):
        jobs.enqueue_each([make_repo(f"r{count}")], Job.Kind.SYNC)
        soon(lambda count=count: len(begun) == count)
        assert dispatcher.has_room_for_bulk_work() is has_room


def test_large_imports_leave_room_in_the_quick_lane(endless, monkeypatch):
    begun = endless(Job.Kind.READ)
    monkeypatch.setattr(choosing, "LARGE_BYTES", 1000)
    for name in "abcdefg":
        send_large(make_repo(name))
    soon(lambda: len(begun) == 2)
    small = jobs.enqueue(make_repo("small"), Job.Kind.INGEST)
    soon(lambda: is_done(small))
    assert len(begun) == 2


def test_long_quick_jobs_make_room_for_the_next(endless):
    endless(Job.Kind.SYNC)
    for name in "ab":
        jobs.enqueue(synced_before(name), Job.Kind.SYNC)
    small = jobs.enqueue(make_repo("small"), Job.Kind.INGEST)
    soon(lambda: is_done(small))


def test_a_quick_job_does_not_wait_for_the_index(lanes):
    with indexing._lock():
        send_large(make_repo())
        soon(lambda: not Job.objects.exclude(state="done").exists())
        assert not indexing.is_current()
    soon(indexing.is_current)


def test_a_job_that_comes_back_from_a_remote_waits_for_room(lanes, endless, monkeypatch):
    answered, went_on = threading.Event(), threading.Event()

    def call(repo, progress):
        with waiting():
            answered.wait()
        went_on.set()

    monkeypatch.setitem(worker.WORK, Job.Kind.EXPERIMENT, call)
    begun = endless(Job.Kind.SYNC)
    jobs.enqueue(make_repo("caller"), Job.Kind.EXPERIMENT)
    jobs.enqueue_each([make_repo("a"), make_repo("b")], Job.Kind.SYNC)
    try:
        soon(lambda: len(begun) == 2)
    finally:
        answered.set()
    assert not went_on.wait(0.3)


def test_a_repository_is_removed_while_its_remote_hangs(silent, admin_client):
    jobs.enqueue(make_repo(source=f"{silent.url}/shop.git"), Job.Kind.SYNC)
    soon(lambda: silent.callers)
    admin_client.post("/sources/shop/-/remove", {"name": "shop"})
    assert not Repository.objects.exists()
    # Git is still waiting: it has not closed its end.
    silent.callers[0].recv(65536)
    assert not select.select(silent.callers, [], [], 0)[0]


def test_uploads_are_corrected_and_removed_while_their_remote_hangs(silent, api):
    repo = make_repo(source=f"{silent.url}/shop.git")
    small = upload(report(issue())).id
    large = upload(report(issue()) + " " * uploads.READ_AT_ONCE_BYTES, "large.json").id
    jobs.enqueue(repo, Job.Kind.SYNC)
    soon(lambda: silent.callers)
    assert api.delete(f"/api/v1/uploads/{large}").status_code == 202
    soon(lambda: not Artifact.objects.filter(pk=large).exists())
    changed = api.patch(f"/api/v1/uploads/{small}", {"pull_request": 8}, "application/json")
    assert (changed.status_code, repo.findings.get().pull_request) == (200, 8)
