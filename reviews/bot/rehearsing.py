"""A dry run: review a pull request, and give what would be posted. Only its cost is stored."""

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
    run: BotRun
    check: Check
    comments: list[LineComment]
    summary: str


def rehearse(bot: Bot, live: LiveRequest, poster: Poster, is_named: bool) -> Rehearsal | None:
    """None if no review is due. A request that a person named is reviewed in any case."""
    request = bot.repo.bot_requests.filter(number=live.number).first()
    request = request or BotRequest(repo=bot.repo, number=live.number)
    trigger = trigger_of(bot, request, live, is_eager=True)[0]
    if not (trigger or is_named):
        return None
    about = {"number": live.number, "commit": live.head}
    run = bot.repo.bot_runs.create(trigger=trigger or BotRun.Trigger.COMMAND, **about)
    done = Examination(bot, request, run, change := Change(bot.repo, live), poster, lambda: False)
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
