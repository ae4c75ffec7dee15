"""The job queue: add jobs, lease them to workers, and schedule the work that is due.

A lease is a worker's claim on a job, which expires unless the worker renews it.
"""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from reviews.domain.outcomes.readers import CODE, REPLIES
from reviews.models import Amendment, Artifact, Comment, Job, Publication, Repository
from reviews.models.upkeep.jobs import BOT_KINDS, Heartbeat
from reviews.services.batches import delete_in_batches
from reviews.services.lanes.holding import holding
from reviews.services.rereading import not_read_by

log = logging.getLogger(__name__)

# A job that keeps killing its worker must not do so for ever.
MAX_ATTEMPTS = 5
RETRY_AFTER = timedelta(minutes=1)
# How far the clocks of two machines may differ.
CLOCK_SKEW = timedelta(minutes=5)
KEPT_FOR = timedelta(days=1)
HEARTBEAT_EVERY = timedelta(seconds=15)
# With no heartbeat for this long, the scheduler counts as stopped.
HEARTBEAT_PATIENCE = timedelta(minutes=1)
# The cursor that is set while a rebuild deletes what it will derive again.
REBUILDING = "rebuilding"
# The cursor that is set after that, until the rebuild has parsed the stored files again.
REREADING = "rereading"
# The cursor that is set once the stored threads have been read by this release's rules.
THREADS_READ = "threads_read"

# These hold the repository's lock, so one of them runs at a time.
_LOCKING = Job.Kind.SYNC, Job.Kind.INGEST, Job.Kind.PUBLISH, Job.Kind.GUIDE, Job.Kind.WEBHOOK
_QUICK = Job.Kind.READ, *_LOCKING


def enqueue(
    repo: Repository, kind: Job.Kind, subject: str = "", lane: Job.Lane | None = None
) -> Job:
    """Queue a job, or return the identical job that is already queued.

    Without `lane`, the job goes in the usual lane for its kind.
    """
    lane = lane or _usual_lane(repo, kind)
    job, is_new = Job.objects.get_or_create(
        repo=repo, kind=kind, subject=subject, state=Job.State.QUEUED, defaults={"lane": lane}
    )
    # A person has asked for a job that was queued in bulk, so move it to the faster lane.
    is_hurried = job.lane == Job.Lane.BULK and lane != Job.Lane.BULK
    if is_hurried:
        job.lane = lane
        Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(lane=lane)
    if is_new or is_hurried:
        transaction.on_commit(wake_worker)
    return job


def enqueue_each(repos: Iterable[Repository], kind: Job.Kind) -> None:
    """Queue one bulk job for each repository that has no such job waiting."""
    wanted = [Job(repo_id=repo.pk, kind=kind, lane=Job.Lane.BULK) for repo in repos]
    if wanted:
        Job.objects.bulk_create(wanted, ignore_conflicts=True)
        transaction.on_commit(wake_worker)


def _usual_lane(repo: Repository, kind: Job.Kind) -> Job.Lane:
    if kind in BOT_KINDS:
        return Job.Lane.REVIEW
    is_first_sync = kind == Job.Kind.SYNC and repo.last_synced_at is None
    return Job.Lane.QUICK if kind in _QUICK and not is_first_sync else Job.Lane.BULK


def wake_worker() -> None:
    try:
        app = import_string(settings.CELERY_APP)
        app.send_task("reviews.tasks.work", retry=False, ignore_result=True)
    except Exception as error:
        log.warning("The broker cannot be reached; the job waits until it can: %s", error)


def runnable() -> QuerySet[Job]:
    """Return the jobs that can start: those that are queued or abandoned, and are not blocked."""
    unfinished = Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
    beside = running().filter(repo=OuterRef("repo"))
    is_running = Exists(beside.filter(kind=OuterRef("kind"), subject=OuterRef("subject")))
    # Reading an upload needs no lock, but a locking job waits for it, to see its findings.
    is_locked = Exists(beside.filter(kind__in=[*_LOCKING, Job.Kind.READ])) & Q(kind__in=_LOCKING)
    is_wanted = Q(repo__removing_since=None) | Q(kind=Job.Kind.REMOVE)
    return unfinished.filter(is_wanted).exclude(is_running | is_locked).order_by("id")


def running() -> QuerySet[Job]:
    """Return the jobs that have a valid lease.

    A lease that ends far in the future was written before the clock was set back, and does not
    count.
    """
    now, lease = timezone.now(), timedelta(seconds=settings.JOB_LEASE_SECONDS)
    latest = now + lease + CLOCK_SKEW
    return Job.objects.filter(state=Job.State.RUNNING, leased_until__range=(now, latest))


def unresolved() -> QuerySet[Job]:
    """Return the queued and running jobs, and the failed ones whose work has not been redone."""
    later = Job.objects.filter(repo=OuterRef("repo"), pk__gt=OuterRef("pk"))
    same = later.filter(kind=OuterRef("kind"), subject=OuterRef("subject"))
    # A sync imports too, and one from the command line leaves no job behind.
    covered = Job.Kind.SYNC, Job.Kind.INGEST, Job.Kind.READ, Job.Kind.WEBHOOK
    synced = Q(kind__in=covered, repo__last_error="")
    synced &= Q(repo__last_synced_at__gt=F("finished_at"))
    is_past = Exists(same.exclude(finished_at=None)) | synced
    past = Job.objects.filter(is_past, state=Job.State.FAILED)
    return Job.objects.exclude(state=Job.State.DONE).exclude(pk__in=past)


def lease_next() -> Job | None:
    """Lease the oldest job that can run. The caller should then lock it with `holding`."""
    for job in runnable():
        with holding(job) as is_free:
            if is_free and lease(job):
                return job
    return None


def lease(job: Job) -> bool:
    """Claim the job. Return False if another worker claimed it first, or it cannot run now."""
    if job.attempts >= MAX_ATTEMPTS:
        finish(job, f"The worker died {MAX_ATTEMPTS} times while running this.")
        return False
    # In a transaction, so that the lease starts after any wait for SQLite's write lock.
    with transaction.atomic():
        if not runnable().filter(pk=job.pk).exists():
            return False
        taken = {"state": Job.State.RUNNING, "attempts": job.attempts + 1}
        if not _held(job).filter(state=job.state).update(**taken, leased_until=_lease_end()):
            return False
        job.refresh_from_db()
    return True


def renew(job: Job) -> bool:
    """Extend the lease and save the job's progress. Return False if the job is no longer ours."""
    progress = {"step": job.step, "done": job.done, "total": job.total}
    return bool(_held(job).filter(finished_at=None).update(leased_until=_lease_end(), **progress))


def finish(job: Job, error: str = "") -> None:
    state = Job.State.FAILED if error else Job.State.DONE
    _held(job).filter(finished_at=None).update(state=state, error=error, finished_at=timezone.now())


def _held(job: Job) -> QuerySet[Job]:
    """Select the job's row, unless another worker has taken the job over."""
    return Job.objects.filter(pk=job.pk, attempts=job.attempts)


def _lease_end() -> object:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def _is_within(span: timedelta, moment: datetime | None) -> bool:
    """Return whether a moment is near now, on either side, in case the clock was set back."""
    return moment is not None and abs(timezone.now() - moment) < span


def last_heartbeat() -> datetime | None:
    return Heartbeat.objects.values_list("at", flat=True).first()


def note_heartbeat() -> None:
    if not _is_within(HEARTBEAT_EVERY, last_heartbeat()):
        Heartbeat.objects.update_or_create({"at": timezone.now()}, pk=1)


def is_scheduling() -> bool:
    """Return whether the scheduler has run recently, so that syncs start by themselves."""
    return _is_within(HEARTBEAT_PATIENCE, last_heartbeat())


def schedule_syncs() -> None:
    """Queue the syncs that are due. They use the bulk lane, since hundreds may be due at once."""
    syncing = Job.objects.filter(kind=Job.Kind.SYNC, finished_at=None).values("repo")
    regular = Repository.objects.filter(sync_minutes__gt=0, removing_since=None)
    _schedule(
        Job.Kind.SYNC,
        (
            repo
            for repo in regular.exclude(id__in=syncing).defer("cursors")
            if repo.is_connected
            and not _is_within(timedelta(minutes=repo.sync_minutes), repo.last_attempt_at)
        ),
    )


def _schedule(kind: Job.Kind, repos: Iterable[Repository]) -> None:
    try:
        enqueue_each(repos, kind)
    except IntegrityError:
        log.info("A repository was removed before its %s. The others wait for the next round", kind)


def schedule_leftovers() -> None:
    """Queue work that is pending because its job failed, was killed or was never queued."""
    now = timezone.now()
    is_fresh = Q(finished_at__gt=now - RETRY_AFTER, finished_at__lt=now + RETRY_AFTER)
    recent = Job.objects.filter(Q(finished_at=None) | is_fresh).exclude(kind__in=BOT_KINDS)
    unattended = Repository.objects.filter(removing_since=None).exclude(
        id__in=recent.values("repo")
    )
    for model, kind in (Artifact, Job.Kind.INGEST), (Publication, Job.Kind.PUBLISH):
        waiting: QuerySet[Any] = model.objects.filter(state="pending").values("repo")
        for repo in unattended.filter(id__in=waiting):
            enqueue(repo, kind)
    _schedule(Job.Kind.INGEST, unattended.filter(id__in=Amendment.objects.values("repo")))
    posted = Exists(Comment.objects.filter(repo=OuterRef("pk")))
    is_outdated = ~Q(cursors__has_key=THREADS_READ) | not_read_by(REPLIES)
    _schedule(Job.Kind.INGEST, unattended.filter(posted, is_outdated))
    # If the command that began a rebuild is still running, this sync waits for it.
    is_rebuilding = Q(cursors__has_key=REBUILDING)
    has_old_code_evidence = Q(cursors__has_key="code") & not_read_by(CODE)
    _schedule(Job.Kind.SYNC, unattended.filter(is_rebuilding | has_old_code_evidence))
    begun = Repository.objects.filter(removing_since__isnull=False)
    removing = recent.filter(kind=Job.Kind.REMOVE).values("repo")
    _schedule(Job.Kind.REMOVE, begun.exclude(id__in=removing))


def prune() -> None:
    delete_in_batches(Job.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR))
