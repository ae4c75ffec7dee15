"""A large upload is removed or corrected in many transactions, and holds nobody else up."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Event

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from reviews.domain.findings.uploads import UploadContext
from reviews.domain.outcomes.verdicts import Outcome
from reviews.formats import registry
from reviews.models import Amendment, Artifact, AuditEntry, Finding, Repository, Rollup
from reviews.services import batches, jobs
from reviews.services.clones import repository_lock
from reviews.services.collect import summary
from reviews.services.collect.amend import carrying, uploads
from reviews.services.collect.amend.uploads import correct_upload, preview_removal, remove_upload
from reviews.services.collect.ingest import ingest
from reviews.services.collect.plans import carrying as importing
from reviews.services.collect.plans.staging import Hiding
from reviews.services.collect.uploads import accept_upload, store
from reviews.services.locks import findings_lock, import_lock
from reviews.services.sync import process_imports
from reviews.services.verdicts.manual import set_verdict
from reviews.services.worker import work_until_idle
from tests.collect.test_batches import (
    SCENES,
    Killed,
    counted,
    issues,
    kill_at,
    start,
    stored,
    undisturbed,
)
from tests.factories import make_repo
from tests.reports import report, upload
from tests.threads import reply

pytestmark = pytest.mark.django_db

SEVEN = report(*issues(*range(7)))
REMOVALS = SCENES | {
    "a reply in another dump": ([json.dumps([reply(300, "Fixed", to=2)])], SCENES["threads"][1])
}


@pytest.fixture
def between(monkeypatch):
    """Makes five findings many. What is given to it is called after each of their transactions."""
    monkeypatch.setattr(importing, "AT_ONCE", 4)
    monkeypatch.setattr(batches, "FIRST_BATCH", 4)
    monkeypatch.setattr(batches, "LARGEST_BATCH", 4)
    # Otherwise a slow moment would shrink the next batch, and change the number of transactions.
    monkeypatch.setattr(batches, "BATCH_SECONDS", 3600)

    @contextmanager
    def calling(hook):
        numbers, depth = count(), len(connection.atomic_blocks)

        class Watched:
            @staticmethod
            @contextmanager
            def atomic():
                with transaction.atomic():
                    yield
                if len(connection.atomic_blocks) == depth:
                    hook(next(numbers))

        with monkeypatch.context() as patched:
            for module in carrying, batches:
                patched.setattr(module, "transaction", Watched)
            yield

    return calling


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def held_elsewhere(lock):
    """As a sync holds its lock while a remote hangs."""
    taken, over = Event(), Event()

    def hold(repo):
        try:
            with lock(repo):
                taken.set()
                over.wait(60)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as other:
        other.submit(hold, Repository.objects.get())
        assert taken.wait(60)
        try:
            yield
        finally:
            over.set()


def large():
    return Artifact.objects.get(name="large.json")


def history():
    """Evidence is only ever added to, so it shows what was taken back."""
    return stored() | {"evidence": None, "waiting": Amendment.objects.count()}


def totals(findings, runs, cells):
    return len(findings), runs, sum(cell[-1] for cell in cells)


def survives_every_kill(between, amend, action):
    """Gives what was counted after each transaction, and the history at the end."""
    views = []
    with undone(), between(lambda _: views.append(counted())):
        amend()
        expected = history()
    assert len(views) >= 4
    for point in range(len(views)):
        with undone():
            with between(kill_at(point)), pytest.raises(Killed):
                amend()
            process_imports(Repository.objects.get())
            assert history() == expected, point
            assert AuditEntry.objects.filter(action=action).count() == 1
    return views, expected


@pytest.mark.parametrize("scene", REMOVALS)
def test_findings_go_all_at_once_and_a_kill_loses_and_doubles_nothing(between, scene):
    earlier, text = REMOVALS[scene]
    start(earlier)
    never = history()
    upload(text, "large.json")
    foreseen = preview_removal(large())

    def remove():
        assert remove_upload(large()) == foreseen

    views, after = survives_every_kill(between, remove, "upload.remove")
    assert after == never
    [at_once] = {totals(*view) for view in views}
    assert at_once == totals(*never["counted"])


@pytest.mark.parametrize("scene", ["some are known", "a trace joins its report", "joins a copy"])
def test_a_killed_correction_is_finished_and_keeps_every_verdict(between, scene):
    earlier, text = SCENES.get(scene, ([], SEVEN))
    start(earlier)
    upload(text, "large.json")
    wrong = large()
    if not earlier:
        sent = text.encode(), "large.json", UploadContext(pull_request=8), "keep"
        accept_upload(wrong.repo, *sent)
        process_imports(wrong.repo)
    set_verdict(list(Finding.objects.filter(message="Leak 1")[:1]), Outcome.WONT_FIX, "alice")

    def correct():
        correct_upload(wrong, {"pull_request": 8}, "alice")

    _, after = survives_every_kill(between, correct, "upload.correct")
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(importing, "AT_ONCE", 1000)
        correct()
    assert history() == after
    assert Finding.objects.filter(outcome="wont_fix").count() == 1
    assert Finding.objects.filter(pull_request=8).count() == large().findings > 4


@pytest.mark.parametrize("scene", SCENES)
def test_a_preview_only_reads_and_waits_for_no_lock(scene):
    earlier, text = SCENES[scene]
    start(earlier)
    upload(text, "large.json")
    with (
        held_elsewhere(repository_lock),
        held_elsewhere(import_lock),
        CaptureQueriesContext(connection) as queries,
    ):
        assert preview_removal(large()).findings_removed > 0
    assert all(q["sql"].startswith("SELECT") and "UPDATE" not in q["sql"] for q in queries)


def test_files_are_parsed_and_findings_described_outside_transactions(between, monkeypatch):
    earlier, text = SCENES["a trace joins its report"]
    start(earlier)
    upload(text, "large.json")
    depths = {}
    for module, name in (registry, "read"), (summary, "gist_of"):

        def watched(*arguments, real=getattr(module, name), name=name):  # noqa: B008
            depths.setdefault(name, set()).add(len(connection.atomic_blocks))
            return real(*arguments)

        monkeypatch.setattr(module, name, watched)
    correct_upload(large(), {"branch": "main"}, "alice")
    remove_upload(large())
    outside = {len(connection.atomic_blocks)}
    assert depths == {"read": outside, "gist_of": outside}


def test_a_verdict_given_while_findings_are_being_counted_leaves_the_counts_exact(monkeypatch):
    upload(SEVEN, "large.json")
    real = Hiding.count

    def overtaken(hiding):
        real(hiding)
        set_verdict([Finding.objects.first()], Outcome.ACCEPTED, "alice")

    monkeypatch.setattr(Hiding, "count", overtaken)
    remove_upload(large())
    assert not Rollup.objects.exclude(total=0).exists()


def test_an_upload_that_overtakes_the_plan_keeps_its_findings(monkeypatch):
    small = report(*issues(1, 20))
    upload(SEVEN, "large.json")
    real, waiting = Hiding.count, [small]

    def overtaken(hiding):
        real(hiding)
        if waiting:
            upload(waiting.pop(), "small.json")

    monkeypatch.setattr(Hiding, "count", overtaken)
    assert remove_upload(large()).findings_removed == 6
    after = history()
    undisturbed([], ("small.json", small))
    assert after == history()


def test_an_upload_during_a_removal_is_stored_and_read_afterwards(between):
    small = report(*issues(1, 20))
    undisturbed([], ("small.json", small))
    expected, repo = history(), start([])
    upload(SEVEN, "large.json")
    with between(kill_at(0)), pytest.raises(Killed):
        remove_upload(large())
    assert accept_upload(repo, small.encode(), "small.json", UploadContext()).state == "pending"
    work_until_idle()
    assert history() == expected


@pytest.mark.parametrize("obstacle", [findings_lock, import_lock, None])
def test_a_request_that_would_have_to_wait_is_left_to_a_worker(api, monkeypatch, obstacle):
    monkeypatch.setattr(uploads, "PATIENCE_SECONDS", 0)
    texts = [report(*issues(n, 10 + n)) for n in range(3)]
    removed, patched, resent = (
        upload(text, f"{n}.json", pull_request=7).id for n, text in enumerate(texts)
    )
    if not obstacle:
        monkeypatch.setattr(importing, "AT_ONCE", 1)

    def send(number, request):
        address = f"/api/v1/repos/shop/uploads?name={number}.json&pull_request={request}"
        return api.post(address, texts[number], "application/json")

    with held_elsewhere(obstacle) if obstacle else transaction.atomic():
        for _ in "first", "repeated":
            answers = [
                api.delete(f"/api/v1/uploads/{removed}"),
                api.patch(f"/api/v1/uploads/{patched}", {"pull_request": 8}, "application/json"),
                send(2, 9),
            ]
            assert [answer.status_code for answer in answers] == [202] * 3
        for refused in send(0, 7), send(0, 8), send(2, 7), api.delete(f"/api/v1/uploads/{resent}"):
            assert "Try again once that is finished" in refused.json()["detail"]
    assert Finding.objects.filter(pull_request=7).count() == 6
    work_until_idle()
    assert sorted(Finding.objects.values_list("pull_request", flat=True)) == [8, 8, 9, 9]


def test_the_pages_say_that_a_removal_waits_and_the_scheduler_sees_to_it(between, admin_client):
    upload(SEVEN, "large.json")
    address = large().get_absolute_url()
    said = "is being removed in the background"
    assert said in admin_client.post(f"{address}/remove", follow=True).text
    for page in address, f"{address}/remove":
        assert said in admin_client.get(page, follow=True).text
    Repository.objects.get().jobs.all().delete()
    jobs.schedule_leftovers()
    work_until_idle()
    assert not (Artifact.objects.exists() or Finding.with_staged.exists())
    assert AuditEntry.objects.get(action="upload.remove").actor == "admin"


def unread():
    return store(make_repo(), SEVEN.encode(), "large.json", UploadContext())


def test_a_preview_from_before_the_file_was_read_is_shown_again(admin_client):
    address = f"{(file := unread()).get_absolute_url()}/remove"
    preview = admin_client.get(address).text
    assert "has not been read yet" in preview
    assert "No finding is affected" not in preview
    assert '<input type="hidden" name="unread" value="1">' in preview
    ingest(file)
    again = admin_client.post(address, {"unread": "1"}, follow=True).text
    assert "Findings deleted: 7." in again
    assert Finding.objects.count() == 7


def test_a_removal_stops_the_reading_of_its_file(between):
    file = unread()

    def ask(number):
        Amendment.objects.get_or_create(repo=file.repo, upload=file, actor="bo")

    with between(ask):
        assert ingest(file).state == "pending"
    assert not Finding.objects.exists()
    process_imports(file.repo)
    assert not (Artifact.objects.exists() or Finding.with_staged.exists())


def test_the_page_and_the_api_follow_a_correction_to_its_end(between, admin_client, api):
    pk = upload(SEVEN, "large.json").id
    address, polling = large().get_absolute_url(), {"HX-Request": "true"}
    page = admin_client.post(address, {"pull_request": "7"}, follow=True).text
    assert "?watch=change" in page
    assert 'name="pull_request"' not in page
    assert api.get(f"/api/v1/uploads/{pk}").json()["waiting_for"] == "correction"
    assert "HX-Refresh" not in admin_client.get(f"{address}?watch=change", headers=polling)
    work_until_idle()
    assert "HX-Refresh" in admin_client.get(f"{address}?watch=change", headers=polling)
    after = api.get(f"/api/v1/uploads/{pk}").json()
    assert (after["waiting_for"], after["pull_request"]) == (None, 7)


def test_the_progress_of_a_removal_moves(between):
    upload(SEVEN, "large.json")
    said = []
    remove_upload(large(), progress=lambda step, done=0, total=0: said.append((step, done)))
    assert said[0] == ("Removing an upload", 0)
    assert {("Deleting", 4), ("Deleting", 7)} <= set(said)
