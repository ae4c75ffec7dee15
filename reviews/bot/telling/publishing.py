"""Update the forge to match the database. It is safe to run again after any interruption.

Each comment starts with a hidden marker that identifies it. The pull request's comments are read
before anything is added, and a comment that is already there is not sent again.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from django.utils import timezone

from reviews.bot.change import Change
from reviews.bot.models import BotFinding, BotRequest
from reviews.bot.review import tracking
from reviews.bot.telling import comments
from reviews.bot.telling.board import Board, read_board
from reviews.bot.telling.result import check_of, refused_on, worst_on_commit
from reviews.bot.telling.summary import Summary
from reviews.domain.errors import TooLarge
from reviews.domain.wording import counted
from reviews.forges.posting import BadPosition, Check, LineComment, Poster
from reviews.formats.bots import own
from reviews.gateways.git.process import GitError
from reviews.gateways.http import ServiceError
from reviews.gateways.waiting import waiting
from reviews.models.bulk import chunks

Place, State = BotFinding.Place, BotFinding.State
# How long a forge is given to finish a write that it has not answered.
DOUBT_SECONDS = 10.0
# After so many refused reviews, the comments that are left go to the summary.
MAX_REFUSALS = 16

Due = tuple[BotFinding, LineComment]


@dataclass
class Publisher:
    """Posts and edits everything that the bot shows on one pull request."""

    request: BotRequest
    change: Change
    poster: Poster
    board: Board = field(default_factory=Board)
    posted: int = 0
    """How many line comments were added."""
    refusals: int = 0

    def read(self) -> Board:
        """Read the comments, first waiting briefly if an earlier write got no answer."""
        if since := self.request.writing_since:
            left = DOUBT_SECONDS - abs((timezone.now() - since).total_seconds())
            with waiting():
                time.sleep(max(0, left))
        self.board = read_board(self.poster, self.request.number)
        self._set_doubt(False)
        self._adopt()
        return self.board

    def _adopt(self) -> None:
        """Record which findings have a comment.

        One whose comment was deleted goes to the summary.
        """
        posted = self.request.findings.filter(place=Place.LINE)
        for some in chunks(set(posted.values_list("key", flat=True)) - self.board.findings.keys()):
            posted.filter(key__in=some).update(place=Place.SUMMARY, url="")
        for finding in self.request.findings.filter(place__in=[Place.DUE, Place.SUMMARY]):
            if comment := self.board.findings.get(finding.key):
                finding.place, finding.url = Place.LINE, comment.url
                finding.save(update_fields=["place", "url"])

    def publish(self) -> None:
        """Post the check, new comments, the summary, edits to old comments, and answers.

        The check goes first, so that a failure to post a comment cannot leave a merge unblocked.
        """
        if run := self.request.last_review(is_shadow=False):
            check = check_of(self.request, run)
            failures = self._try_check(worst_on_commit(self.request, check))
            self._post_findings()
            findings = self.request.raised(is_shadow=False)
            self._put(
                "summary",
                "",
                Summary(self.request, run, findings, check, refused_on(self.request)).text,
            )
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
        """Set the check, and return any error so that the comments can still be posted."""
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
        rows = request.repo.bot_requests.filter(is_open=True, head=request.head)
        # Until the forge has answered, it may show either.
        rows.update(check_commit="")
        request.check_commit = ""
        self.poster.set_check(self.change.live, check)
        request.check_state, request.check_text, request.check_commit = told
        rows.update(
            check_state=check.state, check_text=check.description, check_commit=request.head
        )

    def _post_findings(self) -> None:
        self._adopt()
        findings = list(self.request.findings.filter(place=Place.DUE, state=State.OPEN))
        try:
            due = self._placed(findings) if findings else []
        except (GitError, TooLarge):
            # The summary lists them until the change can be read again.
            return
        for batch in chunks(due, self.poster.batch_size):
            self._post_or_halve(batch)
        # Those that the forge then shows are taken out of the summary again.
        sent = self.request.findings.filter(pk__in=[one.pk for one in findings], place=Place.DUE)
        sent.update(place=Place.SUMMARY)
        if due:
            self.read()
            self.posted += sum(one.key in self.board.findings for one, _ in due)

    def _post_or_halve(self, due: Sequence[Due]) -> None:
        """Post the comments as one review. If that is rejected, try each half separately.

        A forge rejects a whole review for one bad line, and does not say which line.
        """
        if not due or self.refusals >= MAX_REFUSALS or self._post_review(due):
            return
        self.refusals += 1
        if len(due) > 1:
            there = self.read().findings
            missing = [one for one in due if one[0].key not in there]
            for half in missing[: len(missing) // 2], missing[len(missing) // 2 :]:
                self._post_or_halve(half)

    def _placed(self, findings: Sequence[BotFinding]) -> list[Due]:
        tracking.follow(self.change.clone, self.change.live.head, findings)
        files = self.change.files
        placed = ((one, comments.placed(one, files.get(one.path), self.poster)) for one in findings)
        return [(one, comment) for one, comment in placed if comment]

    def _post_review(self, due: Sequence[Due]) -> bool:
        """Post one review. Returns False if the forge rejected one of its lines."""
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
        """Create the comment with this marker, or edit it if its text has changed."""
        if not (comment := self.board.own.get((kind, key))):
            with self._adding():
                self.poster.say(self.request.number, body)
        elif comment.body.split() != body.split():
            self.poster.edit(self.request.number, comment, body)

    def _restate(self, findings: Sequence[BotFinding]) -> None:
        """Edit and resolve the comments whose findings changed state. Deleted ones stay deleted."""
        for finding in findings:
            comment = self.board.findings.get(finding.key)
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
        """Record that a write is in progress, until the forge accepts or rejects it."""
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
