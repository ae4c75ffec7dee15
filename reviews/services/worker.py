"""Run leased jobs."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error, connection

from reviews.domain.errors import UserError, is_disk_full
from reviews.domain.progress import Progress
from reviews.models import Job, Repository
from reviews.services import jobs
from reviews.services.changes import update_followers
from reviews.services.collect.ingest import ingest_pending
from reviews.services.experiments.running import run_pending
from reviews.services.links.deliver import deliver_due
from reviews.services.policy.publish import publish_pending
from reviews.services.policy.spreading import reach
from reviews.services.sync import Step, process_imports, sync_repository

log = logging.getLogger(__name__)

WORK: dict[str, Step] = {
    Job.Kind.SYNC: sync_repository,
    Job.Kind.READ: ingest_pending,
    Job.Kind.INGEST: process_imports,
    Job.Kind.PUBLISH: publish_pending,
    Job.Kind.EXPERIMENT: run_pending,
    Job.Kind.FOLLOW: reach,
}


def work_until_idle() -> None:
    while job := jobs.lease_next():
        started = time.monotonic()
        with _leased(job) as progress:
            error = _attempt(job, progress)
        jobs.finish(job, error)
        facts = {"job": job.pk, "kind": job.kind, "repo": job.repo_id, "error": error}
        facts["seconds"] = round(time.monotonic() - started, 2)
        level = logging.WARNING if error else logging.INFO
        log.log(level, "%(kind)s %(job)d ended in %(seconds)s s. %(error)s", facts, extra=facts)
    deliver_due()


def _attempt(job: Job, progress: Progress) -> str:
    try:
        try:
            WORK[job.kind](job.repo, progress)
        finally:
            update_followers(progress)
    except UserError as error:
        return str(error)
    except Repository.DoesNotExist:
        return "The repository was removed."
    except Exception as error:
        log.exception("The %s job failed", job.kind)
        cause = f"The {job.kind} failed: {error or type(error).__name__}. The log says more."
        if is_disk_full(error):
            cause = "The disk is full. Free some space, and the work is taken up again."
        Repository.objects.filter(pk=job.repo_id).update(last_error=cause)
        return cause
    # Only a sync clears a repository's error by itself, and there may never be one.
    failures = Job.objects.filter(repo=job.repo_id, kind=job.kind, state=Job.State.FAILED)
    recovered = Repository.objects.filter(pk=job.repo_id, last_error__in=failures.values("error"))
    recovered.update(last_error="")
    return ""


@contextmanager
def _leased(job: Job) -> Iterator[Progress]:
    """Renew the lease from a thread, which also publishes the job's progress."""
    over = threading.Event()

    def progress(step: str, done: int = 0, total: int = 0) -> None:
        job.step, job.done, job.total = step, done, total

    def heartbeat() -> None:
        while not over.wait(min(1, settings.JOB_LEASE_SECONDS / 4)):
            try:
                jobs.renew(job)
            except Error:
                connection.close()
        connection.close()

    threading.Thread(target=heartbeat, daemon=True).start()
    try:
        yield progress
    finally:
        over.set()
