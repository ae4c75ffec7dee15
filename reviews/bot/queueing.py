"""Queue the bot's jobs. Nothing here calls a forge."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.bot.models import Bot, BotRequest
from reviews.domain.errors import UserError
from reviews.models import Job, Repository
from reviews.services import audit, jobs

POLL_EVERY = timedelta(minutes=1)


def working() -> QuerySet[Bot]:
    """The bots that are on or in shadow mode, and whose repository is connected to a forge."""
    bots = Bot.objects.exclude(state=Bot.State.OFF).select_related("repo__forge")
    return bots.filter(repo__forge__isnull=False, repo__removing_since=None)


def queue_visit(repo: Repository, number: int) -> None:
    if working().filter(repo=repo).exists():
        jobs.enqueue(repo, Job.Kind.REVIEW, str(number))


@transaction.atomic
def ask_for_review(request: BotRequest, actor: str) -> None:
    """What `/ocr review` does, for a maintainer on the Bot page. Safe to call twice."""
    if not working().filter(repo=request.repo).exists():
        raise UserError(_("The bot is off. Switch it on first."))
    if not request.is_open:
        raise UserError(_("This pull request is closed."))
    row = BotRequest.objects.filter(pk=request.pk, is_asked=False)
    if row.update(is_asked=True, is_paused=False):
        audit.log(actor, "bot.review", request, request.repo)
    queue_visit(request.repo, request.number)


def schedule_polls() -> None:
    """Queue a poll for each bot that is due one, to find missed events and due retries."""
    now = timezone.now()
    polling = Job.objects.filter(kind=Job.Kind.POLL, finished_at=None).values("repo")
    due = working().exclude(polled_at__range=(now - POLL_EVERY, now + POLL_EVERY))
    for bot in due.exclude(repo__in=polling).exclude(repo__forge__blocked_until__gt=now):
        jobs.enqueue(bot.repo, Job.Kind.POLL)
