"""A job never runs twice at once, however late its lease is renewed."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from reviews.models import Job
from reviews.services import jobs, worker
from reviews.services.lanes import holding
from tests.factories import make_repo

pytestmark = pytest.mark.django_db(transaction=True)

HOLD = """
import sys, django
django.setup()
from reviews.models import Job
from reviews.services.lanes.holding import holding
with holding(Job(repo_id=int(sys.argv[1]), kind="ingest")) as is_held:
    print(is_held, flush=True)
    sys.stdin.read()
"""


def expire():
    Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))


def another_worker_looks():
    def look():
        try:
            return jobs.lease_next()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as other:
        return other.submit(look).result()


@pytest.mark.parametrize("machine", ["this", "another"])
def test_a_lapsed_lease_does_not_free_a_job_that_is_still_running(monkeypatch, machine):
    if machine == "another" and connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL")
    taken = []

    def step(repo, progress):
        expire()
        jobs.enqueue(repo, Job.Kind.INGEST)
        with monkeypatch.context() as patch:
            if machine == "another":
                patch.setattr(holding, "_on_this_machine", holding._ByteLocks())
            taken.append(another_worker_looks())
        Job.objects.filter(state="queued").delete()

    monkeypatch.setitem(worker.WORK, Job.Kind.INGEST, step)
    jobs.enqueue(make_repo(), Job.Kind.INGEST)
    worker.work_until_idle()
    assert (taken, *Job.objects.values_list("state", "attempts")) == ([None], ("done", 1))


def test_a_job_is_free_once_the_process_that_held_it_is_killed(home):
    job = jobs.enqueue(make_repo(), Job.Kind.INGEST)
    jobs.lease_next()
    expire()
    env = os.environ | {"OCR_WEB_HOME": str(home), "DJANGO_SETTINGS_MODULE": "ocr_web.settings"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLD, str(job.repo_id)], env=env, **pipes) as held:
        assert held.stdout.readline() == "True\n"
        assert jobs.lease_next() is None
        held.kill()
    assert jobs.lease_next() == job
