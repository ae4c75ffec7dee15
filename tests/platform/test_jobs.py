from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.models import Job, Repository
from reviews.services import jobs
from reviews.services.repositories import register
from reviews.services.worker import work_until_idle
from tests.factories import make_repo

pytestmark = pytest.mark.django_db


def expire():
    Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))


def test_a_job_whose_worker_died_is_run_again(git):
    git.commit("One")
    repo = register(str(git.path))
    jobs.enqueue(repo, Job.Kind.SYNC)
    lost = jobs.lease_next()
    assert jobs.lease_next() is None
    expire()
    work_until_idle()
    jobs.finish(lost, "Too late")
    assert (Job.objects.get().state, repo.commits.count()) == ("done", 1)


def test_a_job_that_keeps_killing_its_worker_fails():
    jobs.enqueue(make_repo(), Job.Kind.SYNC)
    while jobs.lease_next():
        expire()
    assert Job.objects.get().error == "The worker died 5 times while running this."


def test_one_repository_has_one_worker_and_one_waiting_job():
    jobs.enqueue(make_repo(), Job.Kind.SYNC)
    jobs.lease_next()
    assert jobs.enqueue(make_repo(), Job.Kind.SYNC) == jobs.enqueue(make_repo(), Job.Kind.SYNC)
    assert jobs.lease_next() is None


def test_only_due_sources_are_scheduled():
    now = timezone.now()
    make_repo("due", source="/a", last_attempt_at=now - timedelta(minutes=16))
    make_repo("fresh", source="/b", last_attempt_at=now)
    make_repo("manual", source="/c", sync_minutes=0)
    make_repo("uploads")
    jobs.schedule_syncs()
    assert [job.repo.name for job in Job.objects.all()] == ["due"]


def test_a_job_goes_in_the_lane_of_its_kind_and_a_first_sync_is_bulk():
    new, known = make_repo("new"), make_repo("known", last_synced_at=timezone.now())
    asked = (new, "sync"), (new, "ingest"), (known, "sync"), (known, "experiment")
    assert [jobs.enqueue(*wish).lane for wish in asked] == ["bulk", "quick", "quick", "bulk"]


def test_jobs_about_different_subjects_run_beside_each_other_and_beside_a_sync():
    jobs.enqueue(repo := make_repo(), Job.Kind.SYNC)
    for number in "1", "2", "1":
        jobs.enqueue(repo, Job.Kind.EXPERIMENT, number, Job.Lane.REVIEW)
    assert [job.subject for job in iter(jobs.lease_next, None)] == ["", "1", "2"]
    jobs.enqueue(repo, Job.Kind.EXPERIMENT, "1", Job.Lane.REVIEW)
    assert jobs.lease_next() is None


def test_many_repositories_are_queued_in_a_few_statements_with_one_message(
    django_assert_max_num_queries, django_capture_on_commit_callbacks
):
    repos = Repository.objects.bulk_create(Repository(name=f"r{n}") for n in range(500))
    jobs.enqueue(repos[0], Job.Kind.INGEST)
    with django_capture_on_commit_callbacks() as messages, django_assert_max_num_queries(8):
        jobs.enqueue_each(repos, Job.Kind.INGEST)
    assert (Job.objects.count(), Job.objects.filter(lane="bulk").count()) == (500, 499)
    assert len(messages) == 1


def test_asking_for_one_of_many_jobs_moves_it_to_the_quick_lane():
    jobs.enqueue_each([repo := make_repo()], Job.Kind.INGEST)
    jobs.enqueue(repo, Job.Kind.INGEST)
    assert Job.objects.get().lane == "quick"
