"""The Celery tasks. Their messages have no arguments, because the `Job` table lists the work."""

from celery import shared_task

from reviews.bot.queueing import schedule_polls
from reviews.inbox import working as inbox
from reviews.moderation import queueing as moderation
from reviews.organisations import following
from reviews.services import changes, jobs, outbox
from reviews.services.collect.retention import strip_old_traces
from reviews.services.lanes import dispatcher
from reviews.services.policy import spreading
from reviews.services.worker import work_until_idle


@shared_task
def work() -> None:
    """Wake this process's dispatcher. If it has none, run the queued jobs in this thread."""
    if not dispatcher.wake():
        work_until_idle()


@shared_task
def tick() -> None:
    """Queue the work that is due, and any that a lost message or a dead worker left behind."""
    jobs.note_heartbeat()
    jobs.schedule_syncs()
    jobs.schedule_leftovers()
    spreading.schedule_leftovers()
    inbox.schedule_leftovers()
    moderation.schedule_leftovers()
    schedule_polls()
    if jobs.runnable().exists() or outbox.due().exists() or following.due().exists():
        jobs.wake_worker()


@shared_task
def tidy() -> None:
    """Delete old jobs, deliveries, webhook events and change records, and strip old traces."""
    jobs.prune()
    outbox.prune()
    inbox.prune()
    changes.prune()
    strip_old_traces()
