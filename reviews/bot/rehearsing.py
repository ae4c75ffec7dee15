"""`bot run --dry-run`: review a pull request without posting. Only the cost is stored."""

from dataclasses import dataclass

from django.utils import timezone

from reviews.bot.change import Change
from reviews.bot.due import trigger_of
from reviews.bot.models import Bot, BotFinding, BotRequest, BotRun
from reviews.bot.review.examining import Examination
from reviews.bot.telling import comments
from reviews.bot.telling.result import result_of
from reviews.bot.telling.summary import Summary
from reviews.forges.posting import Check, LineComment, LiveRequest, Poster


@dataclass(frozen=True)
class Rehearsal:
    """What a dry run would have posted."""

    run: BotRun
    check: Check
    comments: list[LineComment]
    summary: str


def rehearse(bot: Bot, live: LiveRequest, poster: Poster, is_named: bool) -> Rehearsal | None:
    """Review one pull request without posting. Returns None if no review is due.

    With `is_named`, a person asked for this pull request, so it is reviewed even if none is due.
    """
    request = bot.repo.bot_requests.filter(number=live.number).first()
    request = request or BotRequest(repo=bot.repo, number=live.number)
    trigger = trigger_of(bot, request, live, is_eager=True).trigger
    if not (trigger or is_named):
        return None
    about = {"number": live.number, "commit": live.head}
    run = bot.repo.bot_runs.create(trigger=trigger or BotRun.Trigger.COMMAND, **about)
    change = Change(bot.repo, live)
    done = Examination(bot, request, run, change, poster, is_outdated=lambda: False)
    try:
        done.carry_out(before_asking=lambda: None)
    finally:
        run.finished_at = timezone.now()
        run.state = BotRun.State.CANCELLED if run.state == BotRun.State.RUNNING else run.state
        run.save()
    lines = []
    for one in done.findings if done.record else ():
        is_due = (one.place, one.state) == (BotFinding.Place.DUE, BotFinding.State.OPEN)
        if is_due and (comment := comments.placed(one, change.files.get(one.path), poster)):
            one.place = BotFinding.Place.LINE
            lines.append(comment)
    request.skip = ""
    check = result_of(run, done.findings, is_current=True)
    return Rehearsal(run, check, lines, Summary(request, run, done.findings, check).text)
