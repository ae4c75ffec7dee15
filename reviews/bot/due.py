"""Decide whether a pull request is to be reviewed now."""

from django.utils import timezone

from reviews.bot.budget import SPENT
from reviews.bot.listing import version_of
from reviews.bot.models import Bot, BotRequest, BotRun
from reviews.bot.records import Overview
from reviews.forges.posting import LiveRequest

Skip, Trigger = BotRequest.Skip, BotRun.Trigger


def trigger_of(
    bot: Bot, request: BotRequest, live: LiveRequest, is_eager: bool = False
) -> tuple[str, str]:
    """Why it is reviewed, or else why it is skipped. Both are empty when it is up to date.

    With `is_eager`, a review that failed is tried again without waiting for its time.
    """
    if request.is_asked:
        return Trigger.COMMAND, ""
    last = request.last_review(bot.is_shadow)
    if request.settled == version_of(live):
        if request.skip in (Skip.EARLIER, Skip.IGNORED):
            return "", request.skip
        return (Trigger.RETRY if _is_to_retry(last, is_eager) and not request.is_paused else ""), ""
    for skip, holds in (
        (Skip.PAUSED, request.is_paused),
        (Skip.DRAFT, live.is_draft and not bot.reviews_drafts),
        (Skip.FORK, live.is_fork and not bot.reviews_forks),
    ):
        if holds:
            return "", skip
    return Trigger.PUSH if last else Trigger.FIRST, ""


def _is_to_retry(run: BotRun | None, is_eager: bool) -> bool:
    if not (run and run.retry_at):
        return False
    is_over_budget = any(SPENT in gap for gap in Overview.model_validate(run.overview).gaps)
    return run.retry_at <= timezone.now() or (is_eager and not is_over_budget)
