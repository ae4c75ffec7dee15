"""Choose which replies and sentences to quote as the reason why a thread ended as it did."""

import re
from collections.abc import Iterable
from enum import IntEnum
from itertools import islice
from typing import TYPE_CHECKING

from reviews.domain.findings.prose import (
    CODE,
    clipped,
    joined,
    paragraphs_of,
    sentences_of,
    unmarked,
)
from reviews.domain.findings.terms import substance_of
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.commands import command_in

if TYPE_CHECKING:
    from reviews.domain.outcomes.threads import Thread

MAX_SHOWN_CHARS = 600
_REPLIES_READ = 12
# How many meaningful words a reply needs to count as stating, and as explaining.
_STATING_WORDS, _EXPLAINING_WORDS = 3, 7
_BECAUSE = re.compile(
    r"\b(?:because|since|otherwise|so that|due to)\b|因为|由于|否则|不然|为了", re.I
)
_POINTER = re.compile(r"https?://\S++|@[\w-]++|\b[0-9a-f]{7,40}\b")


class Worth(IntEnum):
    """How useful a reply is as a quoted reason, from least to most."""

    BARE = 0
    """A verdict, a courtesy or a question."""
    STATES = 1
    EXPLAINS = 2


def passage_of(markdown: str, verdict: str = "") -> str:
    """Choose what to quote: all of a short reply, or the part around `verdict` in a long one."""
    sentences = list(sentences_of(markdown))
    sought = unmarked(verdict.partition("\n")[0])[:30]
    start = end = next((n for n, one in enumerate(sentences) if sought and sought in one), 0)

    def fits(first: int, last: int) -> bool:
        return len(joined(sentences[first:last])) <= MAX_SHOWN_CHARS

    while end < len(sentences) and (end == start or fits(start, end + 1)):
        end += 1
    while start and fits(start - 1, end):
        start -= 1
    shown = clipped(joined(sentences[start:end]), 2 * MAX_SHOWN_CHARS)
    return joined([CODE] * bool(start) + [shown] + [CODE] * (end < len(sentences)))


def _worth(reply: CommentRecord) -> Worth:
    stated = " ".join(one for one in sentences_of(reply.body) if not one.endswith(("?", "？")))
    substance = substance_of(_POINTER.sub(" ", stated))
    if substance >= _EXPLAINING_WORDS or (substance and _BECAUSE.search(stated)):
        return Worth.EXPLAINS
    return Worth.STATES if substance >= _STATING_WORDS else Worth.BARE


def _best(replies: Iterable[CommentRecord], least: Worth) -> CommentRecord | None:
    """Pick the reply to quote: the first that explains, or else the first of the highest worth.

    Replies by bots and commands to the bot are skipped.
    """
    spoken = (one for one in replies if not one.is_bot and not command_in(one.body))
    best, found = least - 1, None
    for reply in islice(spoken, _REPLIES_READ):
        if (worth := _worth(reply)) == Worth.EXPLAINS:
            return reply
        if worth > best and any(line != CODE for line in paragraphs_of(reply.body)):
            best, found = worth, reply
    return found


def answer_in(thread: "Thread") -> CommentRecord | None:
    """Pick the most informative reply from someone other than the reviewer."""
    return _best((one for one in thread.replies if not thread.is_own(one)), Worth.BARE)


def last_word(thread: "Thread", answer: CommentRecord) -> CommentRecord | None:
    """Return the last reply after `answer` that explains something, if there is one."""
    return _best(reversed(thread.replies[thread.replies.index(answer) + 1 :]), Worth.EXPLAINS)


def reason_beside(thread: "Thread", reply: CommentRecord, is_refusal: bool) -> CommentRecord | None:
    """The reply that holds the reason, when the deciding one says little more than "Done"."""
    if _worth(reply) == Worth.EXPLAINS:
        return None
    place = thread.replies.index(reply)
    later = (one for one in thread.replies[place + 1 :] if one.author == reply.author)
    near = *reversed(thread.replies[:place]), *later
    # The reviewer argues for the change, so its words are never the reason for a refusal.
    return _best((one for one in near if not (is_refusal and thread.is_own(one))), Worth.STATES)
