"""Handle one pull request: read it, carry out its commands, review it if due, and post.

Webhooks, polls and `bot run` all lead here. A visit trusts only what it reads from the forge, so a
lost, late or repeated event does no harm.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass, field

from django.utils import timezone

from reviews.bot import listing, verdicts
from reviews.bot.change import Change
from reviews.bot.commands import Commands
from reviews.bot.due import trigger_of
from reviews.bot.forge import posting
from reviews.bot.models import Bot, BotRequest, BotRun
from reviews.bot.queueing import working
from reviews.bot.review import keeping
from reviews.bot.review.examining import Examination
from reviews.bot.telling.publishing import Publisher
from reviews.bot.telling.result import REVIEWING, STOPPED
from reviews.domain.errors import UserError
from reviews.domain.findings.threads import CommentKind
from reviews.domain.progress import Progress, silent
from reviews.forges.posting import LiveRequest, Poster
from reviews.gateways.http import RateLimited, ServiceError
from reviews.models import Repository
from reviews.services import outbox
from reviews.services.connections import own_fault
from reviews.services.lanes.holding import one_of

log = logging.getLogger(__name__)

# If a pull request changes this many times during one visit, it waits for the next visit.
MAX_ROUNDS = 3
# A temporary error is alerted once this many visits in a row have failed.
PATIENCE = 3


@dataclass
class Visit:
    """The bot's work on one pull request. Call `make`, then read `runs` and `posted`."""

    repo: Repository
    number: int
    progress: Progress = silent
    is_eager: bool = False
    """Retry a failed review at once, because a person is waiting at the command line."""
    is_named: bool = False
    """A person gave its number, so review it even if it was open before the bot was on."""

    runs: list[BotRun] = field(default_factory=list)
    posted: int = 0
    has_unread: bool = False
    """The forge has comments, or a merge, that no sync has read."""

    def make(self) -> None:
        """Do the work under the pull request's lock. On an error, schedule a retry and raise."""
        rows = self.repo.bot_requests.filter(number=self.number)
        with one_of(f"request {self.repo.pk} {self.number}"):
            began = timezone.now()
            for run in self.repo.bot_runs.filter(request__in=rows, state=BotRun.State.RUNNING):
                keeping.cancel(run, "The process stopped before the review had ended.")
            try:
                is_done = self._rounds()
            except Exception as error:
                self._postpone(error)
                raise
            rows.update(visited_at=began, error="", failures=0, retry_at=None if is_done else began)

    def _rounds(self) -> bool:
        with posting(self.repo) as poster:
            return any(self._round(poster) for _ in range(MAX_ROUNDS))

    def _bot(self) -> Bot | None:
        return working().filter(repo=self.repo, repo__project=self.repo.project).first()

    def _round(self, poster: Poster) -> bool:
        """Read, review and post once. Returns False if another round is needed."""
        if not (bot := self._bot()):
            return True
        self.progress("Reading the pull request")
        if listing.has_moved(bot):
            listing.open_requests(bot, poster)
        if not (live := self._live(poster)):
            return True
        if not live.is_open and not self.repo.bot_requests.filter(number=self.number).exists():
            return True
        request = listing.noted(bot, live)
        verdicts.link(request)
        if not live.is_open:
            verdicts.record_outcomes(request)
            self.has_unread = request.runs.exists()
            # Other pull requests with the same commit may still show this one's check result.
            self.repo.bot_requests.filter(is_open=True, head=live.head).update(visited_at=None)
            return True
        publisher = Publisher(request, Change(self.repo, live), poster)
        given = Commands(bot, request, live, poster, publisher.read())
        given.obey(is_last_call=False)
        verdicts.obey_verdicts(request)
        if self.is_named and request.skip == BotRequest.Skip.EARLIER:
            request.settled = ""
        trigger, request.skip = trigger_of(bot, request, live, self.is_eager and not self.runs)
        request.save(update_fields=["skip", "settled"])
        if trigger:
            if not self._review(bot, publisher, trigger):
                return False
            given.board, given.unseen = publisher.read(), request.last_review(bot.is_shadow)
        given.obey(is_last_call=True)
        try:
            if not bot.is_shadow:
                self.progress("Posting")
                publisher.publish()
        finally:
            self.posted += publisher.posted
            verdicts.link(request)
            verdicts.record_outcomes(request)
        self.has_unread = self._has_unread(publisher)
        return not request.is_asked

    def _live(self, poster: Poster) -> LiveRequest | None:
        """The pull request as the forge has it now, or None if it was deleted."""
        try:
            return poster.request(self.number)
        except ServiceError as error:
            rows = self.repo.bot_requests.filter(number=self.number)
            if error.status != 404 or self.is_named or not rows.update(is_open=False):
                raise
        return None

    def _review(self, bot: Bot, publisher: Publisher, trigger: str) -> bool:
        """Review the newest commit and store the result. Returns False if it was cancelled."""
        request, live, poster = publisher.request, publisher.change.live, publisher.poster
        self.progress("Reviewing")
        about = {"number": live.number, "commit": live.head, "is_shadow": bot.is_shadow}
        run = self.repo.bot_runs.create(request=request, trigger=trigger, **about)
        watch = _Watch(poster, live)

        def announce() -> None:
            # An earlier commit's blocking findings keep the check failed meanwhile.
            if not bot.is_shadow and not any(f.is_blocking for f in request.raised(False)):
                with suppress(ServiceError):
                    publisher.set_check(REVIEWING)

        done = Examination(bot, request, run, publisher.change, poster, watch.is_outdated)
        try:
            done.carry_out(announce)
        except Exception as error:
            log.exception("The review of %s in %s failed", request, self.repo)
            done.give_up(own_fault(error))
        if run.tokens:
            watch.is_outdated()
        if (now := self._bot()) is None or now.state != bot.state:
            watch.news = "The bot was switched during the review."
            if request.check_text == REVIEWING.description:
                with suppress(ServiceError):
                    publisher.set_check(STOPPED)
        self.runs.append(run)
        if watch.news:
            keeping.cancel(run, watch.news, done.record)
            if live.is_fork:
                # Whoever asked for this review has not seen the newer commit.
                BotRequest.objects.filter(pk=request.pk).update(is_asked=False)
        elif done.is_ignored and trigger == BotRun.Trigger.FIRST and not request.check_state:
            self.runs.pop().delete()
            request.settled, request.skip = listing.version_of(live), BotRequest.Skip.IGNORED
            request.save(update_fields=["settled", "skip"])
        else:
            keeping.keep(done)
        return not watch.news

    def _has_unread(self, publisher: Publisher) -> bool:
        board = publisher.board
        said = [*board.own.values(), *board.others] if board.own else []
        ids = {comment.source_id for comment in said if comment.kind == CommentKind.INLINE}
        stored = self.repo.comments.filter(pull_request=self.number)
        return bool(ids.difference(stored.values_list("source_id", flat=True)))

    def _postpone(self, error: Exception) -> None:
        """Record the error and the retry time, and alert the admins unless it is temporary."""
        if not (request := self.repo.bot_requests.filter(number=self.number).first()):
            return
        request.error = str(error) if isinstance(error, UserError) else own_fault(error)
        request.retry_at = timezone.now() + keeping.pause_after(request.failures)
        if isinstance(error, RateLimited):
            request.retry_at = error.until
        else:
            request.failures += 1
        request.save(update_fields=["error", "failures", "retry_at"])
        is_passing = isinstance(error, ServiceError) and error.is_passing
        if not is_passing or request.failures >= PATIENCE:
            said = f"The bot could not finish its work on {request}. {request.error}"
            outbox.alert("bot_failed", self.repo, said, self.repo)


@dataclass
class _Watch:
    """Checks during a review whether the pull request was pushed to or closed."""

    poster: Poster
    live: LiveRequest
    news: str = ""

    def is_outdated(self) -> bool:
        # If the forge cannot say, posting will fail too, and the review is kept for later.
        with suppress(UserError):
            now = self.live if self.news else self.poster.request(self.live.number)
            if not now.is_open:
                self.news = "The pull request was closed during the review."
            elif listing.version_of(now) != listing.version_of(self.live):
                self.news = "A newer push came during the review."
        return bool(self.news)
