"""Choose the replies, and the sentences of them, that say why a thread ended as it did."""

from collections.abc import Sequence

from reviews.domain.findings.prose import CODE, clipped, joined, sentences_of, unmarked
from reviews.domain.findings.terms import terms_in
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.commands import command_in
from reviews.domain.outcomes.replies import NAMES_A_COMMIT
from reviews.domain.outcomes.threads import Thread

MAX_SHOWN_CHARS = 600
# With fewer words that say something, a reply is a verdict or a courtesy, and gives no reason.
_FEWEST_TERMS = 3


def passage_of(markdown: str, verdict: str = "") -> str:
    """The whole of a short reply. Of a long one, the sentences from its `verdict` on."""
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


def gives_a_reason(markdown: str) -> bool:
    stated = (one for one in sentences_of(markdown) if not one.endswith(("?", "？")))
    return len(terms_in(NAMES_A_COMMIT.sub("", " ".join(stated)))) >= _FEWEST_TERMS


def _spoken(replies: Sequence[CommentRecord]) -> list[CommentRecord]:
    return [one for one in replies if not one.is_bot and not command_in(one.body)]


def answer_in(thread: Thread) -> CommentRecord | None:
    """The first reply from somebody else that explains anything."""
    others = [one for one in _spoken(thread.replies) if not thread.is_own(one)]
    return next((one for one in others if gives_a_reason(one.body)), None)


def reason_beside(thread: Thread, reply: CommentRecord, is_refusal: bool) -> CommentRecord | None:
    """The reply that holds the reason, when the deciding one is no more than "Done" or "No"."""
    if gives_a_reason(reply.body):
        return None
    place = thread.replies.index(reply)
    earlier = _spoken(thread.replies[:place])
    later = [one for one in _spoken(thread.replies[place + 1 :]) if one.author == reply.author]
    # What the reviewer says speaks for the change, so it is never why that was refused.
    near = (one for one in (*reversed(earlier), *later) if not (is_refusal and thread.is_own(one)))
    return next((one for one in near if gives_a_reason(one.body)), None)
