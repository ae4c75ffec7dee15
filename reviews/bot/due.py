"""Decide whether a pull request is to be reviewed now."""

from typing import NamedTuple

from django.utils import timezone

from reviews.bot.budget import SPENT
from reviews.bot.listing import version_of
from reviews.bot.models import Bot, BotRequest, BotRun
from reviews.bot.records import Overview
from reviews.forges.posting import LiveRequest

Skip, Trigger = BotRequest.Skip, BotRun.Trigger


class Due(NamedTuple):
    """Whether a review is due. Both fields are empty when the pull request is up to date."""

    trigger: str = ""
    """A `BotRun.Trigger`, if the pull request is to be reviewed."""
    skip: str = ""
    """A `BotRequest.Skip`, if it is skipped."""


def trigger_of(bot: Bot, request: BotRequest, live: LiveRequest, is_eager: bool = False) -> Due:
    """Decide whether to review the pull request now, and why or why not.

    With `is_eager`, a failed review is retried without waiting for its retry time.
    """
    if request.is_asked:
        return Due(Trigger.COMMAND)
    last = request.last_review(bot.is_shadow)
    if request.settled == version_of(live):
        if request.skip in (Skip.EARLIER, Skip.IGNORED):
            return Due(skip=request.skip)
        is_retry = _is_to_retry(last, is_eager) and not request.is_paused
        return Due(Trigger.RETRY) if is_retry else Due()
    for skip, holds in (
        (Skip.PAUSED, request.is_paused),
        (Skip.DRAFT, live.is_draft and not bot.reviews_drafts),
        (Skip.FORK, live.is_fork and not bot.reviews_forks),
    ):
        if holds:
            return Due(skip=skip)
    return Due(Trigger.PUSH if last else Trigger.FIRST)


def _is_to_retry(run: BotRun | None, is_eager: bool) -> bool:
    if not (run and run.retry_at):
        return False
    is_over_budget = any(SPENT in gap for gap in Overview.model_validate(run.overview).gaps)
    return run.retry_at <= timezone.now() or (is_eager and not is_over_budget)
