"""The evidence that a review thread holds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.commands import command_in
from reviews.domain.outcomes.readers import REPLIES
from reviews.domain.outcomes.replies import MAX_REASON_CHARS, Reading, read_reply, unquoted
from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof

KEY_PREFIXES = "reply:", "thumb:", "mark:"
THREADLESS_KEYS = "thumb:", "mark:edit"
"""These keys name no comment, so every thread has the same ones."""
MODEL = "model:"
"""Starts the actor of evidence that is a model's reading of a reply."""

_NAMES_A_COMMIT = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,40}\b")


@dataclass(frozen=True)
class Thread:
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
    """For evidence from a thread that repeats another, whose own evidence keeps the plain key."""
    return key if thread_in_key(key) else f"{key}@{thread_id}"


def thread_in_key(key: str) -> str:
    return key.partition("@")[2]


def proofs(thread: Thread, opinions: Mapping[str, tuple[str, str]]) -> list[Proof]:
    """`opinions` has the model and the outcome for replies that a judge has read."""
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
        if reading and is_fix and _NAMES_A_COMMIT.search(reading.sentence):
            marks.append((reply.source_id, reply, reading.sentence))
    for key, comment, words in marks:
        if words:
            at = comment.updated_at or comment.created_at or thread.opened_at
            basis, outcome = Basis.REVIEWER_MARK, Outcome.ACCEPTED
            yield Proof(f"mark:{key}", basis, outcome, at, first.author, words, comment.url)


def _thumbs(thread: Thread) -> Iterator[Proof]:
    """A thumb is dated with its comment, so any reply that can be read outweighs it."""
    up, down = thread.first.thumbs_up or 0, thread.first.thumbs_down or 0
    if up != down:
        outcome = Outcome.ACCEPTED if up > down else Outcome.FALSE_POSITIVE
        reason = " ".join(f"{sign} {count}" for sign, count in (("👍", up), ("👎", down)) if count)
        at = thread.opened_at - timedelta(seconds=1)
        yield Proof("thumb:", Basis.STATEMENT, outcome, at, reason=reason, url=thread.first.url)


def _statements(thread: Thread, opinions: Mapping[str, tuple[str, str]]) -> Iterator[Proof]:
    readings = [
        (index, reply, read_reply(reply.body, thread.first.body))
        for index, reply in enumerate(thread.replies)
        if not thread.is_own(reply)
    ]
    has_decision = any(reading and reading.is_firm for *_, reading in readings)
    last_word = max((n for n, reply in enumerate(thread.replies) if not reply.is_bot), default=-1)
    for index, reply, reading in readings:
        is_weak = reading and not reading.is_firm
        if is_weak and (has_decision or not _can_rebut(thread, index == last_word)):
            reading = None
        # Coding agents answer for people. Other bots chatter, which needs nobody's reading.
        if reply.is_bot and not (reading and reading.is_firm):
            continue
        actor = reply.author
        reading = reading or Reading(Outcome.OPEN, unquoted(reply.body)[:MAX_REASON_CHARS])
        if reading.outcome == Outcome.OPEN and (opinion := opinions.get(thread.opinion_key(reply))):
            actor, reading = MODEL + opinion[0], Reading(Outcome(opinion[1]), reading.sentence)
        # The offset orders replies that have no time, or the same one.
        at = (reply.created_at or thread.opened_at) + timedelta(microseconds=index + 1)
        key = f"reply:{reply.source_id}"
        said = reading.outcome, at, actor, reading.sentence, reply.url
        yield Proof(key, Basis.STATEMENT, *said, reader=REPLIES)


def _can_rebut(thread: Thread, is_last_by_a_person: bool) -> bool:
    """People ask one another questions, and an explanation is then just the answer."""
    return thread.first.is_bot or (is_last_by_a_person and not _asks(thread.first.body))


def _asks(text: str) -> bool:
    return bool(re.search(r"[?？吗呢]|为什么|为啥", text))
