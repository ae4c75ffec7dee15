"""Scheduled work goes on when the clock changes, and Health says what is wrong now."""

from datetime import timedelta

import pytest
from celery.utils.imports import symbol_by_name
from django.utils import timezone

from ocr_web.celery import TICK_SECONDS, app
from reviews import tasks
from reviews.domain.errors import UserError
from reviews.models import Job, Repository
from reviews.services import jobs, outbox, worker
from reviews.services.links import tickets
from reviews.services.sync import sync_repository
from tests.factories import make_finding, make_repo
from tests.forges.fakes import connect
from tests.links.fakes import move_clock

pytestmark = pytest.mark.django_db


def health(api):
    return api.get("/api/v1/health").json()


def test_health_reports_a_scheduler_that_never_ran_or_has_stopped(api, viewer_client, monkeypatch):
    assert not health(api)["ok"]
    assert "do not start by themselves" in viewer_client.get("/health").text
    tasks.tick()
    assert health(api)["checks"]["scheduler"]["ok"]
    move_clock(monkeypatch, minutes=2)
    assert not health(api)["checks"]["scheduler"]["ok"]


def test_busy_workers_do_not_hide_a_stopped_scheduler(api, settings, monkeypatch):
    settings.PARALLEL_JOBS = 1
    tasks.tick()
    move_clock(monkeypatch, minutes=10)
    jobs.enqueue(make_repo(), Job.Kind.SYNC)
    jobs.lease_next()
    assert not health(api)["checks"]["scheduler"]["ok"]


def test_health_says_which_lane_is_behind(api):
    jobs.enqueue_each([make_repo("a"), make_repo("b")], Job.Kind.SYNC)
    jobs.lease_next()
    jobs.enqueue(make_repo("c"), Job.Kind.READ)
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=6))
    checks = health(api)["checks"]
    lanes = [checks[f"{lane}_lane"] for lane in Job.Lane.values]
    assert [(lane["ok"], lane["value"]) for lane in lanes] == [(False, 1), (True, 0), (True, 1)]


def test_the_overview_says_when_nothing_starts_an_overdue_sync(viewer_client):
    make_repo(source="/a", last_attempt_at=timezone.now() - timedelta(hours=1))
    assert "no scheduler is running" in viewer_client.get("/").text
    tasks.tick()
    assert "no scheduler is running" not in viewer_client.get("/").text


def test_the_scheduler_keeps_ticking_when_the_clock_is_set_back(monkeypatch):
    clock, sent = [timezone.now()], []
    monkeypatch.setattr(app, "now", lambda: clock[0])
    scheduler = symbol_by_name(app.conf.beat_scheduler)(app)
    scheduler.producer = None
    scheduler.apply_entry = lambda entry, producer: sent.append(entry.task)
    scheduler.tick()
    clock[0] -= timedelta(hours=1)
    end = clock[0] + timedelta(seconds=4 * TICK_SECONDS)
    while clock[0] < end:
        clock[0] += timedelta(seconds=max(scheduler.tick(), 0.1))
    assert sent.count("reviews.tasks.tick") >= 3


def test_syncs_leases_and_calls_go_on_when_the_clock_is_set_back(jira, monkeypatch):
    jira.connect()
    make_repo("synced", source="/a", last_attempt_at=timezone.now())
    jobs.enqueue(make_repo("abandoned"), Job.Kind.INGEST)
    jobs.lease_next()
    tickets.request_ticket(make_finding(), "", "cy")
    move_clock(monkeypatch, hours=-1)
    tasks.tick()
    assert {job.repo.name for job in jobs.runnable()} == {"synced", "abandoned"}
    assert outbox.due().exists()


@pytest.mark.parametrize("by_worker", [True, False])
def test_health_stops_listing_a_sync_that_has_recovered(github, viewer_client, by_worker):
    repo = connect(github)
    github.fail("/repos/", 404, times=1)
    jobs.enqueue(repo, Job.Kind.SYNC)
    worker.work_until_idle()
    assert "answered 404" in viewer_client.get("/health").text
    if by_worker:
        jobs.enqueue(repo, Job.Kind.SYNC)
        worker.work_until_idle()
    else:
        sync_repository(repo)
    assert "answered 404" not in viewer_client.get("/health").text


def test_a_crash_is_forgotten_when_the_same_work_succeeds(monkeypatch, viewer_client):
    repo = make_repo(source="/a", sync_minutes=0)
    for step, is_listed in (lambda *_: 1 / 0, True), (lambda *_: None, False):
        monkeypatch.setitem(worker.WORK, Job.Kind.PUBLISH, step)
        jobs.enqueue(repo, Job.Kind.PUBLISH)
        worker.work_until_idle()
        assert ("division by zero" in viewer_client.get("/health").text) == is_listed


def test_a_removed_forge_leaves_no_failure_behind(github, admin_client, api):
    repo, github.token = connect(github), "newer"
    with pytest.raises(UserError):
        sync_repository(repo)
    admin_client.post(f"/connections/{repo.forge_id}/remove")
    assert (health(api)["checks"]["sources"]["ok"], Repository.objects.count()) == (True, 1)
