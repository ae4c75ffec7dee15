"""The health checks, which say whether background work is getting done and, if not, why."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext as _

from knowledge.meaning.status import State, status
from knowledge.queries.index import database_position, indexed_position
from reviews.domain.redaction import redact
from reviews.models import Change, Connection, Job, Repository
from reviews.models.upkeep import triggers
from reviews.scoping import current
from reviews.services import jobs, outbox

PATIENCE = timedelta(minutes=5)
LOW_DISK_BYTES = 500 * 1024 * 1024


@dataclass(frozen=True)
class Check:
    """The result of one check. It is a row on the Health page, and an object in the API."""

    name: str
    label: str
    ok: bool
    value: int
    """The figure to graph or alert on; `detail` says what it counts."""
    detail: str


def checks() -> Iterator[Check]:
    """Run every check, in the order in which the page shows them."""
    yield from (_scheduler(), _backlog(), *_lanes(), _broker(), _index(), *_meaning())
    yield from (_triggers(), _disk())
    sources = failing_sources()
    detail = _("Repositories whose last sync failed: %d.") % len(sources)
    yield Check("sources", _("Sources"), not sources, len(sources), detail)
    given_up = outbox.given_up()
    if not current.sees_everything():
        # One that names no repository may be about a hidden one's ticket or error.
        given_up = given_up.exclude(repo=None, finding=None)
    failed = given_up.count()
    failing = sum(c.is_failing for c in Connection.objects.prefetch_related("faults"))
    detail = _("Failing connections: %(failing)d. Calls that failed for good: %(failed)d.") % {
        "failing": failing,
        "failed": failed,
    }
    yield Check("connections", _("Connections"), not (failing or failed), failing, detail)


def failing_sources() -> list[Repository]:
    return list(Repository.objects.exclude(last_error=""))


def _scheduler() -> Check:
    detail = _("The scheduler starts syncs and retries when they are due.")
    if not (ok := jobs.is_scheduling()):
        detail = _(
            "It has not run in the last minute, so syncs and retries do not start by themselves. "
            "Run “ocr-web serve”, or both “serve --only beat” and “serve --only worker”."
        )
    return Check("scheduler", _("Scheduler"), ok, int(ok), detail)


def _backlog() -> Check:
    return _jobs_in("jobs", _("Job backlog"), Job.Lane.values)


def _lanes() -> Iterator[Check]:
    labels = {
        Job.Lane.QUICK: _("Quick lane: uploads and requested syncs"),
        Job.Lane.REVIEW: _("Review lane"),
        Job.Lane.BULK: _("Bulk lane: first and scheduled syncs, and other long work"),
    }
    for lane, label in labels.items():
        yield _jobs_in(f"{lane}_lane", label, [lane])


def _jobs_in(name: str, label: str, lanes: Sequence[str]) -> Check:
    """Check whether any job in these lanes has waited too long."""
    waiting, running = jobs.runnable().filter(lane__in=lanes), jobs.running().filter(lane__in=lanes)
    now = timezone.now()
    late = waiting.exclude(created_at__range=(now - PATIENCE, now + PATIENCE))
    # Hundreds of bulk jobs or reviews may be queued at once. It is enough that they are being done.
    late = late.exclude(lane__in=running.exclude(lane=Job.Lane.QUICK).values("lane"))
    # One that is behind another job of its repository waits too, though no worker could start it.
    unfinished = Job.objects.filter(lane__in=lanes, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    counts = {"waiting": unfinished.exclude(pk__in=running).count(), "running": running.count()}
    detail = _("Waiting: %(waiting)d. Running: %(running)d.") % counts
    if is_late := late.exists():
        detail += " " + _("A job has waited over five minutes. Start a worker, or add another.")
    return Check(name, label, not is_late, counts["waiting"], detail)


def _broker() -> Check:
    # Celery takes a quarter of a second to load, and commands that print links import this.
    from ocr_web.celery import app

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception as error:
        detail = _(
            "The message broker cannot be reached, so jobs wait until it is back: %s"
        ) % redact(str(error))
        return Check("broker", _("Broker"), False, 0, detail)
    return Check(
        "broker",
        _("Broker"),
        True,
        1,
        _("The message broker, which tells workers about new jobs, is reachable."),
    )


def _index() -> Check:
    ours, target = indexed_position(), database_position()
    done = ours.seq if ours and (ours.epoch, ours.layout) == (target.epoch, target.layout) else 0
    recent = Change.objects.filter(seq=done + 1, created_at__gte=timezone.now() - PATIENCE)
    lag = max(0, target.seq - done)
    if (repos := current.visible()) is not None:
        lag = Change.objects.filter(seq__gt=done, repo_id__in=repos).count()
    detail = _("Changes that are not yet in this machine's search index: %d.") % lag
    return Check("index", _("Index lag"), not lag or recent.exists(), lag, detail)


def _meaning() -> Iterator[Check]:
    if (meaning := status()).state != State.OFF:
        waiting = (meaning.total or 0) - (meaning.done or 0)
        ok = meaning.state != State.FAILED
        yield Check("meaning", _("Search by meaning"), ok, waiting, meaning.sentence)


def _triggers() -> Check:
    detail = _("The database triggers that keep counts and rates exact are in place.")
    if faulty := triggers.faulty(connection):
        detail = _(
            "Counts and rates may be wrong, because these database triggers are missing or "
            "changed: %s. Restart ocr-web to install them and count everything again."
        ) % ", ".join(faulty)
    return Check("triggers", _("Counting"), not faulty, len(faulty), detail)


def _disk() -> Check:
    free = shutil.disk_usage(settings.HOME).free
    detail = _("%s free for the data folder.") % filesizeformat(free)
    return Check("disk", _("Disk"), free > LOW_DISK_BYTES, free, detail)
