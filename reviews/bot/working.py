"""The bot's two jobs: find the requests that need a visit, and visit one."""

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

# Not every forge moves a request's time for each reply, so a reviewed one is looked at anyway.
REVISIT_AFTER = timedelta(hours=1)


def listed_by(bot: Bot) -> list[LiveRequest]:
    """The open requests, oldest first. How that went is noted for the Bot page."""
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
    now = timezone.now()
    rows = repo.bot_requests.filter(is_open=True)
    known = {number: rest for number, *rest in rows.values_list("number", "head", "stamp")}
    changed = {one.number for one in listed if known.get(one.number) != [one.head, one.updated_at]}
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
    """A sync then turns the replies into verdicts. The review lane never waits for it."""
    visit = Visit(repo, number, progress)
    visit.make()
    if visit.has_unread:
        threads.mark(repo, [number])
        jobs.enqueue(repo, Job.Kind.SYNC)
    elif visit.runs:
        jobs.enqueue(repo, Job.Kind.INGEST)


def tracked(repo: Repository) -> list[int]:
    """The requests that were open at the last visit."""
    return list(BotRequest.objects.filter(repo=repo, is_open=True).values_list("number", flat=True))
