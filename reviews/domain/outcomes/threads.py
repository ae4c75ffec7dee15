"""Turn a review thread's replies, reactions and "addressed" marks into evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.commands import command_in
from reviews.domain.outcomes.readers import REPLIES
from reviews.domain.outcomes.reading.features import Answer, Exchange
from reviews.domain.outcomes.reading.model import shipped_model
from reviews.domain.outcomes.reading.weighing import weigh
from reviews.domain.outcomes.replies import (
    MAX_REASON_CHARS,
    NAMES_A_COMMIT,
    Reading,
    Reply,
    read_reply,
)
from reviews.domain.outcomes.verdicts import MODEL, REJECTED, Basis, Outcome, Proof

KEY_PREFIXES = "reply:", "thumb:", "mark:"
THREADLESS_KEYS = "thumb:", "mark:edit"
"""These keys name no comment, so every thread has the same ones."""

_ASKS = re.compile(r"[?？吗呢]|为什么|为啥")


@dataclass(frozen=True)
class Thread:
    """A review comment together with its replies."""

    first: CommentRecord
    replies: Sequence[CommentRecord]
    """In order, with their bodies cleared of markup."""
    opened_at: datetime
    mark: str = ""
    """The reviewer's own words for "addressed"."""

    def opinion_key(self, reply: CommentRecord) -> str:
        return digest("reply", self.first.source_id, reply.body)

    def is_own(self, reply: CommentRecord) -> bool:
        return bool(reply.author) and reply.author.casefold() == self.first.author.casefold()


def key_in_thread(key: str, thread_id: str) -> str:
    """Add the thread's ID to an evidence key, for a thread that repeats an earlier one.

    The earlier thread's evidence keeps the plain key.
    """
    return key if thread_in_key(key) else f"{key}@{thread_id}"


def thread_in_key(key: str) -> str:
    return key.partition("@")[2]


def proofs(thread: Thread, opinions: Mapping[str, tuple[str, str]]) -> list[Proof]:
    """Give all the evidence in a thread.

    `opinions` has the model's name and its verdict for each reply that a judge has read.
    """
    thread = replace(thread, replies=[one for one in thread.replies if not command_in(one.body)])
    return [*_marks(thread), *_thumbs(thread), *_statements(thread, opinions)]


def _marks(thread: Thread) -> Iterator[Proof]:
    first = thread.first
    marks = [("edit", first, thread.mark)]
    for comment in first, *thread.replies:
        if comment.suggestion_applied:
            marks.append((f"applied:{comment.source_id}", comment, "The suggestion was applied."))
    # An agent that shares the reviewer's login reports its own fixes.
    for reply in filter(thread.is_own, thread.replies):
        reading = read_reply(reply.body) if reply.is_bot else None
        is_fix = reading and reading.outcome == Outcome.ACCEPTED
        if reading and is_fix and NAMES_A_COMMIT.search(reading.sentence):
            marks.append((reply.source_id, reply, reading.sentence))
    for key, comment, words in marks:
        if words:
            at = comment.updated_at or comment.created_at or thread.opened_at
            basis, outcome = Basis.REVIEWER_MARK, Outcome.ACCEPTED
            yield Proof(f"mark:{key}", basis, outcome, at, first.author, words, comment.url)


def _thumbs(thread: Thread) -> Iterator[Proof]:
    """Give the evidence from thumbs up and down.

    A reaction takes its comment's date, so any reply that gives a verdict is later and wins.
    """
    up, down = thread.first.thumbs_up or 0, thread.first.thumbs_down or 0
    if up != down:
        outcome = Outcome.ACCEPTED if up > down else Outcome.FALSE_POSITIVE
        reason = " ".join(f"{sign} {count}" for sign, count in (("👍", up), ("👎", down)) if count)
        at = thread.opened_at - timedelta(seconds=1)
        yield Proof("thumb:", Basis.STATEMENT, outcome, at, reason=reason, url=thread.first.url)


def _statements(thread: Thread, opinions: Mapping[str, tuple[str, str]]) -> Iterator[Proof]:
    exchange = exchange_in(thread)
    readings = weigh(exchange, shipped_model()) if exchange.answers else {}
    for answer in exchange.answers:
        reply = thread.replies[answer.index]
        unread = Reading(Outcome.OPEN, answer.reply.said[:MAX_REASON_CHARS])
        reading = readings.get(answer.index, unread)
        actor, reader = reply.author, REPLIES
        if reading is unread and (opinion := opinions.get(thread.opinion_key(reply))):
            actor, reader = MODEL + opinion[0], ""
            reading = replace(unread, outcome=Outcome(opinion[1]))
        # The offset orders replies that have no time, or the same one.
        at = (reply.created_at or thread.opened_at) + timedelta(microseconds=answer.index + 1)
        yield Proof(
            f"reply:{reply.source_id}",
            Basis.STATEMENT,
            reading.outcome,
            at,
            actor,
            reading.sentence,
            reply.url,
            reader=reader,
            confidence=reading.confidence,
        )


def exchange_in(thread: Thread) -> Exchange:
    """Collect the replies that can give a verdict. The reviewer's own replies are left out."""
    answers: list[Answer] = []
    for index, comment in enumerate(thread.replies):
        if thread.is_own(comment):
            continue
        reply = Reply.of(comment.body, thread.first.body)
        reading = reply.by_the_rules()
        if reading and reading.is_assent and answers and _backs(thread, answers[-1], index):
            reading = None
        # Coding agents reply on behalf of people, so a bot's reply counts if it is firm.
        if not comment.is_bot or (reading and reading.is_firm):
            answers.append(Answer(index, reply, reading))
    return Exchange(not thread.first.is_bot and bool(_ASKS.search(thread.first.body)), answers)


def _backs(thread: Thread, earlier: Answer, index: int) -> bool:
    """Whether an "Agreed" supports somebody else's refusal just before it, and not the finding."""
    is_refusal = earlier.reading is not None and earlier.reading.outcome in REJECTED
    is_another = thread.replies[index].author != thread.replies[earlier.index].author
    is_unanswered = thread.first.is_bot or earlier.index == index - 1
    return is_refusal and is_another and is_unanswered
