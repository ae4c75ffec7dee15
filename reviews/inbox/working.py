"""Do what a repository's webhook events ask for. An event is done once its work is stored."""

from collections import defaultdict
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent
from reviews.models import Connection, Job, Repository, WebhookEvent
from reviews.services import jobs, sync
from reviews.services.batches import delete_in_batches

Work, State = WebhookEvent.Work, WebhookEvent.State

# The pauses between them double, so they span a quarter of an hour. Polling then takes over.
MAX_ATTEMPTS = 5
# GitHub can deliver an event again for three days.
KEPT_FOR = timedelta(days=7)
# Any more are left to the next job, so that a flood does not hold up a sync.
EVENTS_PER_JOB = 200
_LONGEST_PAUSE = timedelta(days=1) + jobs.CLOCK_SKEW


def due() -> QuerySet[WebhookEvent]:
    """The events to work on now, including any postponed before the clock was set back."""
    now = timezone.now()
    is_due = Q(retry_at=None) | Q(retry_at__lte=now) | Q(retry_at__gt=now + _LONGEST_PAUSE)
    return WebhookEvent.objects.filter(is_due, state=State.WAITING)


def work_off(repo: Repository, progress: Progress = silent) -> None:
    """Process a repository's waiting events.

    Events that need the same data share one fetch. An event that fails does not stop the others.
    """
    wishes: dict[tuple[str, int], list[int]] = defaultdict(list)
    for event in due().filter(repo=repo).order_by("id")[:EVENTS_PER_JOB]:
        number = event.number if event.work == Work.REQUEST else None
        wishes[event.work, number or 0].append(event.pk)
    errors = []
    for (work, number), ids in wishes.items():
        try:
            _attempt(repo, WebhookEvent.objects.filter(pk__in=ids), work, number, progress)
        except UserError as error:
            errors.append(str(error))
    if errors:
        raise UserError(" ".join(dict.fromkeys(errors)))


def _attempt(
    repo: Repository, events: QuerySet[WebhookEvent], work: str, number: int, progress: Progress
) -> None:
    spent = events.filter(attempts__gte=MAX_ATTEMPTS)
    spent.update(state=State.FAILED, error="The worker stopped each time that it tried this.")
    events = events.filter(state=State.WAITING)
    # Count the attempt first, so that an event that crashes its worker is not retried forever.
    if not events.update(attempts=F("attempts") + 1):
        return
    try:
        _do(repo, work, number, progress)
    except Exception as error:
        is_ours = not isinstance(error, UserError)
        _postpone(repo, events, "A fault in ocr-web. The log says more." if is_ours else str(error))
        raise
    events.update(state=State.DONE, retry_at=None, error="")


def _do(repo: Repository, work: str, number: int, progress: Progress) -> None:
    if work == Work.REQUEST:
        sync.sync_request(repo, number, progress)
    else:
        steps = sync.CODE_STEPS if work == Work.CODE else sync.ARTIFACT_STEPS
        sync.sync_part(repo, steps, progress)


def _postpone(repo: Repository, events: QuerySet[WebhookEvent], error: str) -> None:
    now = timezone.now()
    if limited := Connection.objects.filter(pk=repo.forge_id or 0, blocked_until__gt=now).first():
        # Waiting out a rate limit is no failure, however often it happens.
        events.update(attempts=F("attempts") - 1, retry_at=limited.blocked_until, error=error)
        return
    events.filter(attempts__gte=MAX_ATTEMPTS).update(state=State.FAILED, error=error)
    for attempts in set(events.values_list("attempts", flat=True)):
        pause = jobs.RETRY_AFTER * 2 ** (attempts - 1)
        events.filter(attempts=attempts).update(retry_at=now + pause, error=error)


def schedule_leftovers() -> None:
    """Queue jobs for events that are due for a retry, or that a job did not reach."""
    working = Job.objects.filter(kind=Job.Kind.WEBHOOK, finished_at=None).values("repo")
    waiting = Repository.objects.filter(pk__in=due().values("repo"), removing_since=None)
    for repo in waiting.exclude(pk__in=working):
        jobs.enqueue(repo, Job.Kind.WEBHOOK)


def prune() -> None:
    old = WebhookEvent.objects.filter(received_at__lt=timezone.now() - KEPT_FOR)
    delete_in_batches(old.exclude(state=State.WAITING))
