"""Carry out the `/ocr` commands that people write on a pull request, each exactly once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from reviews.bot import inert
from reviews.bot.forge import connection_of
from reviews.bot.models import Bot, BotFinding, BotRequest, BotRun
from reviews.bot.review.keeping import store_file
from reviews.bot.telling.board import Board
from reviews.bot.telling.links import public_address
from reviews.bot.telling.summary import PAUSED
from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import RunRecord
from reviews.domain.findings.threads import CommentKind, CommentRecord
from reviews.domain.outcomes.commands import command_in
from reviews.domain.redaction import redact
from reviews.forges.posting import LiveRequest, Poster
from reviews.forges.registry import FORGES
from reviews.formats.output import native
from reviews.formats.reports.native import TOOL
from reviews.services import audit
from reviews.services.verdicts.manual import MAX_REASON_CHARS

Place, State = BotFinding.Place, BotFinding.State
HELP = (
    "The commands are `/ocr review`, `/ocr more`, `/ocr pause`, `/ocr resume`, "
    "`/ocr dismiss REASON` and `/ocr remember TEXT`."
)
STRANGER = "It was ignored, because it came from neither the author nor someone with write access."
BY_KEY = "Name the finding by the key at the foot of its comment: `/ocr dismiss KEY REASON`."


@dataclass
class Commands:
    """Finds the new commands among one pull request's comments, and carries them out."""

    bot: Bot
    request: BotRequest
    live: LiveRequest
    poster: Poster
    board: Board
    unseen: BotRun | None = None
    """A review that has just ended, so that nobody has read its findings."""

    def obey(self, is_last_call: bool) -> None:
        """Carry out each command that has not been handled yet, and store the bot's answer.

        A visit calls this before its review, and again with `is_last_call` after it. A person who
        is neither the author nor has write access gets no answer, so that nobody can make the bot
        flood a page.
        """
        heard = set(self.request.commands.values_list("comment_id", flat=True))
        may_write = cache(self.poster.may_write)
        # After a restore, a dismissal has to wait for the review that finds its finding again.
        known = self.request.findings.values_list("key", flat=True)
        is_behind = not is_last_call and self.board.findings.keys() - set(known)
        for comment in self.board.others:
            command = comment.source_id not in heard and command_in(comment.body)
            if not command or (is_behind and command.word == "dismiss"):
                continue
            login = comment.author
            is_writer = bool(login) and may_write(login)
            may_give = is_writer or (login and login.casefold() == self.live.author.casefold())
            order = _Order(self, comment, is_writer, redact(command.text))
            with transaction.atomic():
                answer = order.carry_out(command.word) if may_give else STRANGER
                self.request.commands.create(
                    comment_id=comment.source_id,
                    author=login,
                    word=command.word,
                    answer=answer,
                    is_answered=answer in ("", STRANGER) or self.bot.is_shadow,
                )


class _Order:
    """One command from one comment.

    Each action returns the bot's answer, which is empty when the summary will show the result.
    """

    def __init__(self, scene: Commands, comment: CommentRecord, is_writer: bool, text: str) -> None:
        self.bot, self.request, self.live = scene.bot, scene.request, scene.live
        self.board, self.unseen = scene.board, scene.unseen
        self.comment, self.is_writer, self.text = comment, is_writer, text
        self.findings = {one.key: one for one in self.request.raised(self.bot.is_shadow)}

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
        return "" if has_summary else PAUSED

    def _more(self) -> str:
        findings = self.findings.values()
        held = [one for one in findings if (one.state, one.place) == (State.OPEN, Place.CAPPED)]
        if not held or self.bot.is_shadow:
            return "The cap has held nothing back."
        for run in {one.run for one in held}:
            # Rates leave out a held-back finding until some report has it as shown.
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
            if self.comment.kind == CommentKind.INLINE and not self._is_unambiguous(key):
                return f"Nothing was dismissed, because it is not clear which is meant. {BY_KEY}"
        meant = [self.findings[key]] if key in self.findings else self._blockers_shown()
        if not reason:
            return "Nothing was dismissed. Give the reason: `/ocr dismiss REASON`."
        if not meant:
            return f"Nothing was dismissed, because no finding blocks. {BY_KEY}"
        if not self.is_writer and any(one.is_blocking for one in meant):
            return "Only someone with write access can dismiss a blocking finding."
        for one in meant:
            if one.state == State.OPEN:
                one.end(State.DISMISSED, self.comment.author, reason[:MAX_REASON_CHARS])
                one.is_dismissed_by_writer = self.is_writer
                one.save()
                said = f"{one.key} on {self.request}: {reason}"
                audit.log(self.comment.author, "bot.dismiss", said, self.request.repo)
        return ""

    def _is_unambiguous(self, key: str) -> bool:
        """Whether a reply clearly refers to the finding with this key.

        On a forge without threads, a reply could mean any of the comments on its line.
        """
        if key not in self.findings:
            return False
        if not FORGES[connection_of(self.bot.repo).kind].infers_replies:
            return True
        places = {key: (one.path, one.line_end) for key, one in self.board.findings.items()}
        others = (one for one in self.findings.values() if one.key != key)
        return not any(o.state == State.OPEN and places.get(o.key) == places[key] for o in others)

    def _blockers_shown(self) -> list[BotFinding]:
        """The blocking findings that the command's author could have read before writing it."""

        def is_later(one: BotFinding) -> bool:
            if not (posted := self.board.findings.get(one.key)):
                return one.place == Place.DUE or one.run == self.unseen
            at, given_at = posted.created_at, self.comment.created_at
            return bool(at and given_at and at > given_at)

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
            "That is now a proposed decision. Reviewers are told of it once a maintainer has "
            f"added it to the policy. {public_address(path)}"
        ).strip()
