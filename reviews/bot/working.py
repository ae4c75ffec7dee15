"""The bot's background jobs: `poll` finds pull requests with work, and `attend` does it."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from reviews.bot import listing, verdicts
from reviews.bot.forge import posting
from reviews.bot.models import Bot, BotRequest, BotRun
from reviews.bot.queueing import queue_visit, working
from reviews.bot.visiting import Visit
from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent
from reviews.forges.posting import LiveRequest
from reviews.models import Job, Repository
from reviews.services import jobs, outbox
from reviews.services.forge import threads

# Some forges do not update a pull request's timestamp for a reply, so revisit reviewed ones anyway.
REVISIT_AFTER = timedelta(hours=1)


def listed_by(bot: Bot) -> list[LiveRequest]:
    """The forge's open pull requests, oldest first. Any error is stored for the Bot page."""
    row = Bot.objects.filter(pk=bot.pk)
    row.update(polled_at=timezone.now())
    try:
        with posting(bot.repo) as poster:
            listed = listing.open_requests(bot, poster)
    except UserError as error:
        row.update(error=str(error))
        if bot.error:
            outbox.alert("bot_failed", bot.repo, str(error), bot.repo)
        raise
    row.update(error="")
    return sorted(listed, key=lambda live: live.number)


def poll(repo: Repository, progress: Progress = silent) -> None:
    progress("Listing pull requests")
    if bot := working().filter(repo=repo).first():
        for number in _to_visit(repo, listed_by(bot)):
            queue_visit(repo, number)


def _to_visit(repo: Repository, listed: Sequence[LiveRequest]) -> Iterator[int]:
    """The numbers of the pull requests that changed, were closed, or have work waiting."""
    now = timezone.now()
    rows = repo.bot_requests.filter(is_open=True)
    stored = rows.values_list("number", "head", "stamp")
    known = {number: (head, stamp) for number, head, stamp in stored}
    changed = {one.number for one in listed if known.get(one.number) != (one.head, one.updated_at)}
    runs = BotRun.objects.filter(repo=repo)
    is_owed = (
        Q(is_asked=True)
        | Q(visited_at=None)
        | Q(retry_at__lte=now)
        # A second change in the same second leaves the forge's time as it was.
        | Q(visited_at__lt=F("stamped_at") + threads.OVERLAP)
        | Q(visited_at__lt=now - REVISIT_AFTER, pk__in=runs.values("request"))
        | Q(is_paused=False, skip="", pk__in=runs.filter(retry_at__lte=now).values("request"))
        | Q(pk__in=verdicts.overruled(repo).values("request"))
    )
    owed = set(rows.filter(is_owed).values_list("number", flat=True))
    closed = known.keys() - {one.number for one in listed}
    resting = set(rows.filter(retry_at__gt=now).values_list("number", flat=True))
    yield from sorted(changed | ((owed | closed) - resting))


def attend(repo: Repository, number: int, progress: Progress = silent) -> None:
    """Visit one pull request, then queue a sync to turn any new replies into verdicts.

    The sync is a separate job, so that reviews never wait for it.
    """
    visit = Visit(repo, number, progress)
    visit.make()
    if visit.has_unread:
        threads.mark(repo, [number])
        jobs.enqueue(repo, Job.Kind.SYNC)
    elif visit.runs:
        jobs.enqueue(repo, Job.Kind.INGEST)


def tracked(repo: Repository) -> list[int]:
    """The numbers of the pull requests that were open at their last visit."""
    return list(BotRequest.objects.filter(repo=repo, is_open=True).values_list("number", flat=True))
