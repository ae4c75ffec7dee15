"""Make the forge show what the database says. Whatever was cut short, this can be run again.

Each comment starts with a marker that names it. Before anything is added, the request's comments
are read, and what is there already is not sent again.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from django.utils import timezone

from reviews.bot.change import Change
from reviews.bot.listing import version_of
from reviews.bot.models import BotFinding, BotRequest
from reviews.bot.review import tracking
from reviews.bot.telling import comments
from reviews.bot.telling.board import Board, read_board
from reviews.bot.telling.links import address_of
from reviews.bot.telling.result import counted, result_of
from reviews.bot.telling.summary import Summary
from reviews.domain.errors import TooLarge
from reviews.forges.posting import BadPosition, Check, LineComment, Poster
from reviews.formats.bots import own
from reviews.gateways.git.process import GitError
from reviews.gateways.http import ServiceError
from reviews.gateways.waiting import waiting
from reviews.models.bulk import chunks

Place, State = BotFinding.Place, BotFinding.State
# How long a forge is given to finish a write that it has not answered.
DOUBT_SECONDS = 10.0
# When a forge refuses a review without saying for which line, so many are tried one by one.
MAX_SENT_SINGLY = 10

Due = tuple[BotFinding, LineComment]


@dataclass
class Publisher:
    request: BotRequest
    change: Change
    poster: Poster
    board: Board = field(default_factory=Board)
    posted: int = 0
    """How many line comments were added."""

    def read(self) -> Board:
        if since := self.request.writing_since:
            left = DOUBT_SECONDS - abs((timezone.now() - since).total_seconds())
            with waiting():
                time.sleep(max(0, left))
        self.board = read_board(self.poster, self.request.number)
        self._set_doubt(False)
        self._adopt()
        return self.board

    def _adopt(self) -> None:
        for finding in self.request.findings.filter(place__in=[Place.DUE, Place.SUMMARY]):
            if comment := self.board.own.get(("finding", finding.key)):
                finding.place, finding.url = Place.LINE, comment.url
                finding.save(update_fields=["place", "url"])

    def publish(self) -> None:
        """The result goes first, so that a comment which cannot be posted holds no gate open."""
        if run := self.request.last_review(is_shadow=False):
            is_current = run.commit == self.change.live.head and not self.request.skip
            is_current &= self.request.settled == version_of(self.change.live)
            check = result_of(run, self.request.raised(is_shadow=False), is_current)
            check = check._replace(url=address_of(self.request))
            failures = self._try_check(check)
            self._post_findings()
            findings = self.request.raised(is_shadow=False)
            self._put("summary", "", Summary(self.request, run, findings, check).text)
            self._restate(findings)
        else:
            failures = []
        for command in self.request.commands.filter(is_answered=False):
            marker = own.marker("answer", key=command.comment_id)
            self._put("answer", command.comment_id, f"{marker}\n{command.answer}")
            self.request.commands.filter(pk=command.pk).update(is_answered=True)
        for double in self.board.doubles:
            self.poster.delete(self.request.number, double)
        if failures:
            raise failures[0]

    def _try_check(self, check: Check) -> list[ServiceError]:
        """A token that may comment but not set a status still gets its comments posted."""
        try:
            self.set_check(check)
        except ServiceError as error:
            if error.status == 429:
                raise
            return [error]
        return []

    def set_check(self, check: Check) -> None:
        request, told = self.request, (check.state, check.description, self.change.live.head)
        if told == (request.check_state, request.check_text, request.check_commit):
            return
        row = BotRequest.objects.filter(pk=request.pk)
        # Until the forge has answered, it may show either.
        row.update(check_commit="")
        request.check_commit = ""
        self.poster.set_check(self.change.live, check)
        request.check_state, request.check_text, request.check_commit = told
        request.save(update_fields=["check_state", "check_text", "check_commit"])

    def _post_findings(self) -> None:
        self._adopt()
        findings = list(self.request.findings.filter(place=Place.DUE, state=State.OPEN))
        try:
            due = self._placed(findings) if findings else []
        except (GitError, TooLarge):
            # The summary lists them until the change can be read again.
            return
        for batch in chunks(due, self.poster.batch_size):
            if not self._post_review(batch) and len(batch) > 1:
                self.read()
                missing = [one for one in batch if ("finding", one[0].key) not in self.board.own]
                for one in missing[:MAX_SENT_SINGLY]:
                    self._post_review([one])
        # Those that the forge then shows are taken out of the summary again.
        sent = self.request.findings.filter(pk__in=[one.pk for one in findings], place=Place.DUE)
        sent.update(place=Place.SUMMARY)
        if due:
            self.read()
            self.posted += sum(("finding", one.key) in self.board.own for one, _ in due)

    def _placed(self, findings: Sequence[BotFinding]) -> list[Due]:
        tracking.follow(self.change.clone, self.change.live.head, findings)
        files = self.change.files
        placed = ((one, comments.placed(one, files.get(one.path), self.poster)) for one in findings)
        return [(one, comment) for one, comment in placed if comment]

    def _post_review(self, due: Sequence[Due]) -> bool:
        """False if the forge refused one of its lines."""
        live = self.change.live
        said = f"ocr-web has {counted(len(due), 'comment')} on commit {live.head[:7]}."
        for finding, _ in due:
            finding.shown = comments.shown_state(finding)
            finding.save(update_fields=["shown"])
        with suppress(BadPosition), self._adding():
            self.poster.post_review(live, f"{own.marker('review')}\n{said}", [c for _, c in due])
            sent = self.request.findings.filter(pk__in=[finding.pk for finding, _ in due])
            sent.update(place=Place.SUMMARY)
            return True
        return False

    def _put(self, kind: str, key: str, body: str) -> None:
        if not (comment := self.board.own.get((kind, key))):
            with self._adding():
                self.poster.say(self.request.number, body)
        elif comment.body.split() != body.split():
            self.poster.edit(self.request.number, comment, body)

    def _restate(self, findings: Sequence[BotFinding]) -> None:
        """A comment that someone deleted stays deleted."""
        for finding in findings:
            comment = self.board.own.get(("finding", finding.key))
            if not comment or finding.shown == (now := comments.shown_state(finding)):
                continue
            if (body := comments.restated(finding, comment.body)) != comment.body:
                self.poster.edit(self.request.number, comment, body)
            if (is_over := finding.state != State.OPEN) != bool(comment.resolved):
                self.poster.resolve(self.request.number, comment, is_over)
            finding.shown = now
            finding.save(update_fields=["shown"])

    @contextmanager
    def _adding(self) -> Iterator[None]:
        self._set_doubt(True)
        try:
            yield
        except ServiceError as error:
            self._set_doubt(not error.is_refusal)
            raise
        self._set_doubt(False)

    def _set_doubt(self, is_in_doubt: bool) -> None:
        if is_in_doubt or self.request.writing_since:
            self.request.writing_since = timezone.now() if is_in_doubt else None
            self.request.save(update_fields=["writing_since"])
