"""Obey the commands that people write on a pull request, each of them once."""

from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from reviews.bot import inert
from reviews.bot.models import Bot, BotFinding, BotRequest
from reviews.bot.review.keeping import store_file
from reviews.bot.telling.board import Board
from reviews.bot.telling.links import link
from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import RunRecord
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.commands import command_in
from reviews.domain.redaction import redact
from reviews.forges.posting import LiveRequest, Poster
from reviews.formats.output import native
from reviews.formats.reports.native import TOOL
from reviews.services import audit
from reviews.services.verdicts.manual import MAX_REASON_CHARS

Place, State = BotFinding.Place, BotFinding.State
HELP = (
    "The commands are `/ocr review`, `/ocr more`, `/ocr pause`, `/ocr resume`, "
    "`/ocr dismiss REASON` and `/ocr remember TEXT`."
)


def obey(bot: Bot, request: BotRequest, live: LiveRequest, poster: Poster, board: Board) -> None:
    """A stranger gets no answer, so that nobody can make the bot fill a page."""
    heard = set(request.commands.values_list("comment_id", flat=True))
    may_write = cache(poster.may_write)
    for comment in board.others:
        if comment.source_id in heard or not (command := command_in(comment.body)):
            continue
        is_writer = bool(comment.author) and may_write(comment.author)
        is_author = bool(comment.author) and comment.author.casefold() == live.author.casefold()
        order = _Order(bot, request, live, board, comment, is_writer, redact(command.text))
        with transaction.atomic():
            answer = order.carry_out(command.word) if is_writer or is_author else ""
            request.commands.create(
                comment_id=comment.source_id,
                author=comment.author,
                word=command.word,
                answer=answer,
                is_answered=not answer or bot.is_shadow,
            )


class _Order:
    """Each method gives its answer, which is empty when the summary shows the result."""

    def __init__(
        self,
        bot: Bot,
        request: BotRequest,
        live: LiveRequest,
        board: Board,
        comment: CommentRecord,
        is_writer: bool,
        text: str,
    ) -> None:
        self.bot, self.request, self.live, self.board = bot, request, live, board
        self.comment, self.is_writer, self.text = comment, is_writer, text
        self.findings = {one.key: one for one in request.raised(bot.is_shadow)}

    def carry_out(self, word: str) -> str:
        actions: dict[str, Callable[[], str]] = {
            "review": self._review,
            "more": self._more,
            "pause": self._pause,
            "resume": lambda: self._set(is_paused=False),
            "dismiss": self._dismiss,
            "remember": self._remember,
        }
        return actions[word]() if word in actions else HELP

    def _set(self, **fields: bool) -> str:
        BotRequest.objects.filter(pk=self.request.pk).update(**fields)
        self.request.refresh_from_db(fields=fields)
        return ""

    def _review(self) -> str:
        if self.live.is_fork and not (self.bot.reviews_forks or self.is_writer):
            return "This comes from a fork, so someone with write access has to ask for the review."
        return self._set(is_asked=True, is_paused=False)

    def _pause(self) -> str:
        self._set(is_paused=True, is_asked=False)
        has_summary = self.request.last_review(is_shadow=False)
        return "" if has_summary else "Reviews are paused. `/ocr review` starts them again."

    def _more(self) -> str:
        findings = self.findings.values()
        held = [one for one in findings if (one.state, one.place) == (State.OPEN, Place.CAPPED)]
        if not held or self.bot.is_shadow:
            return "The cap has held nothing back."
        for run in {one.run for one in held}:
            # A second sighting, which is what makes a finding that was held back count.
            claims = (one.claim.model_copy(update={"step": ""}) for one in held if one.run == run)
            shown = RunRecord(
                key=digest(run.key, self.comment.source_id),
                tool=TOOL,
                summary="The findings that the cap had held back, posted on request.",
                commit=run.commit,
                branch=self.live.branch,
                pull_request=run.number,
                started_at=timezone.now(),
                mode=run.mode,
                policy_version=run.policy_version,
                claims=tuple(claims),
            )
            store_file(run, native.write(shown), "more.json")
        released = self.request.findings.filter(pk__in=[one.pk for one in held])
        released.update(place=Place.DUE, held_because="")
        return ""

    def _dismiss(self) -> str:
        first, reason = [*self.text.split(None, 1), "", ""][:2]
        if (key := first.strip("`#:,").lower()) not in self.findings:
            if len(key) == 6 and set(key) <= set("0123456789abcdef") and not key.isalpha():
                return (
                    f"Nothing was dismissed, because no finding here is called {inert.code(key)}."
                )
            key, reason = self.board.key_of_thread(self.comment.thread_id), self.text
        meant = [self.findings[key]] if key in self.findings else self._blockers_shown()
        if not reason:
            return "Nothing was dismissed. Give the reason: `/ocr dismiss REASON`."
        if not meant:
            return (
                "Nothing was dismissed, because no finding blocks. To dismiss another, write the "
                "command in its thread, or name it: `/ocr dismiss KEY REASON`."
            )
        if not self.is_writer and any(one.is_blocking for one in meant):
            return "Only someone with write access can dismiss a blocking finding."
        for one in meant:
            if one.state == State.OPEN:
                one.end(State.DISMISSED, self.comment.author, reason[:MAX_REASON_CHARS])
                one.save()
                said = f"{one.key} on {self.request}: {reason}"
                audit.log(self.comment.author, "bot.dismiss", said, self.request.repo)
        return ""

    def _blockers_shown(self) -> list[BotFinding]:
        """A finding that was posted after the command is not one that its author had read."""

        def is_later(one: BotFinding) -> bool:
            posted = self.board.own.get(("finding", one.key))
            at, given_at = posted and posted.created_at, self.comment.created_at
            return one.place == Place.DUE or bool(at and given_at and at > given_at)

        return [one for one in self.findings.values() if one.is_blocking and not is_later(one)]

    def _remember(self) -> str:
        if not self.text:
            return "Say what to remember: `/ocr remember TEXT`."
        about = self.findings.get(self.board.key_of_thread(self.comment.thread_id))
        # The knowledge app is built on this one, so a setting names its function.
        propose = import_string(settings.DECISION_PROPOSER)
        try:
            path = propose(
                self.request.repo, self.text, self.comment.author, about.finding_id if about else ""
            )
        except UserError as error:
            return f"No decision was proposed: {inert.line(str(error))}"
        return (
            f"That is now a {link('proposed decision', path)}. Reviewers are told of it once a "
            "maintainer has added it to the policy."
        )
