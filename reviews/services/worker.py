"""Run one job: lease it, call the service for its kind, and record the result."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.conf import settings
from django.db import Error, connection
from django.utils.module_loading import import_string

from reviews.bot import working as bot
from reviews.domain.errors import UserError, is_disk_full
from reviews.domain.progress import Progress
from reviews.drafting.writing import write_pending
from reviews.inbox.working import work_off
from reviews.models import Job, Repository
from reviews.moderation.working import moderate
from reviews.organisations import following
from reviews.scoping import current
from reviews.services import jobs, removal
from reviews.services.changes import update_followers
from reviews.services.experiments.running import run_pending
from reviews.services.lanes.holding import holding
from reviews.services.links.deliver import deliver_due
from reviews.services.policy.publish import publish_pending
from reviews.services.policy.spreading import reach
from reviews.services.sync import Step, process_imports, read_uploads, sync_repository

log = logging.getLogger(__name__)

WORK: dict[str, Step] = {
    Job.Kind.SYNC: sync_repository,
    Job.Kind.READ: read_uploads,
    Job.Kind.REMOVE: removal.finish,
    Job.Kind.INGEST: process_imports,
    Job.Kind.PUBLISH: publish_pending,
    Job.Kind.GUIDE: lambda repo, progress: import_string(settings.GUIDE_PUBLISHER)(repo, progress),
    Job.Kind.EXPERIMENT: run_pending,
    Job.Kind.DRAFT: write_pending,
    Job.Kind.FOLLOW: reach,
    Job.Kind.WEBHOOK: work_off,
    Job.Kind.POLL: bot.poll,
    Job.Kind.MODERATE: moderate,
}


def work_until_idle() -> None:
    """Run every job in this thread, one after another. A server's worker uses lanes instead."""
    for organisation in following.due():
        following.look_if_due(organisation.pk)
    passed_over: list[int] = []
    while job := jobs.runnable().exclude(pk__in=passed_over).first():
        if not run(job):
            passed_over.append(job.pk)
    deliver_due()


def run(job: Job, then_index: bool = True) -> bool:
    """Lease the job and do it. False if another worker has it, or it cannot run now."""
    with holding(job) as is_free:
        if not (is_free and jobs.lease(job)):
            return False
        started = time.monotonic()
        with _leased(job) as progress:
            error = _attempt(job, progress, then_index)
        jobs.finish(job, error)
    facts = {"job": job.pk, "kind": job.kind, "repo": job.repo_id, "error": error}
    facts |= {"lane": job.lane, "seconds": round(time.monotonic() - started, 2)}
    level = logging.WARNING if error else logging.INFO
    log.log(level, "%(kind)s %(job)d ended in %(seconds)s s. %(error)s", facts, extra=facts)
    return True


def _attempt(job: Job, progress: Progress, then_index: bool) -> str:
    """Do the job's work in its repository's scope. Return an error message, or "" on success."""
    try:
        try:
            with current.limited_to([job.repo_id]):
                if job.kind == Job.Kind.REVIEW:
                    bot.attend(job.repo, int(job.subject), progress)
                else:
                    WORK[job.kind](job.repo, progress)
        finally:
            if then_index:
                update_followers(partial(_note_progress, job))
    except UserError as error:
        return str(error)
    except Exception as error:
        if job.kind != Job.Kind.REMOVE and removal.has_begun(job.repo_id):
            return "The repository was removed."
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


def _note_progress(job: Job, step: str, done: int = 0, total: int = 0) -> None:
    job.step, job.done, job.total = step, done, total


@contextmanager
def _leased(job: Job) -> Iterator[Progress]:
    """Renew the job's lease from a thread during this block, and yield its progress callback."""
    over, lost = threading.Event(), threading.Event()
    third = settings.JOB_LEASE_SECONDS / 3

    def progress(step: str, done: int = 0, total: int = 0) -> None:
        if lost.is_set():
            raise UserError("The repository was removed, or another worker took the job over.")
        _note_progress(job, step, done, total)

    def heartbeat() -> None:
        shown, renewed_at = (job.step, job.done, job.total), time.monotonic()
        while not over.wait(min(1, third / 2)):
            current = job.step, job.done, job.total
            if current == shown and time.monotonic() - renewed_at < third:
                continue
            with suppress(Error):
                if not jobs.renew(job):
                    lost.set()
                shown, renewed_at = current, time.monotonic()
            # Dozens of jobs may be waiting for remotes, and PostgreSQL has few connections.
            connection.close()

    threading.Thread(target=heartbeat, daemon=True).start()
    try:
        yield progress
    finally:
        over.set()
