"""Work out which of Gitea's line comments answer one another, since its API does not say.

A reply typed on the web joins the review that it answers. A reply through the API is a review of
its own, with one comment on the same line and no summary. But a further finding on that line, or
the same one after a push, must not be taken for a reply. Each comment is placed by looking only
at earlier ones, so a thread keeps its id however the discussion goes on.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from reviews.forges.spec import OWN_MARK

# A shorter line, such as `return None`, may stand in many places of a file.
_TELLING_CHARS = 16


class Said(NamedTuple):
    """A line comment, with the facts that are needed to place it in a thread."""

    id: str
    place: tuple[str, int | None, int | None]
    """The path, the new line and the old line."""
    author: str
    is_bot: bool
    body: str
    code: str
    """The text of the line, if it is known."""
    review: str
    review_author: str
    is_alone: bool
    """Its review has no summary and no other comment by the review's author."""


@dataclass
class _Thread:
    first: Said
    last: Said


@dataclass
class _Place:
    """The threads on one line. Where several fit, the latest counts."""

    latest: _Thread | None = None
    by_review: dict[str, _Thread] = field(default_factory=dict)
    by_author: dict[str, _Thread] = field(default_factory=dict)
    raised: set[tuple[str, str]] = field(default_factory=set)

    def open(self, said: Said) -> _Thread:
        self.latest = thread = _Thread(said, said)
        self.by_review[said.review] = self.by_author[said.author] = thread
        self.raised.add((said.author, said.body))
        return thread


def thread_ids(comments: Iterable[Said]) -> dict[str, str]:
    """Map each comment's ID to its thread's ID. The comments must be in order of ID.

    A reply is left out if the comment that it answered has been deleted.
    """
    places: dict[object, _Place] = {}
    by_code: dict[tuple[str, str], _Thread] = {}
    found = {}
    for said in comments:
        place = places.setdefault(said.place, _Place())
        flagged = said.place[0], said.code.strip()
        thread = _shifted(place, said, by_code.get(flagged)) or _answered(place, said)
        if thread or said.author == said.review_author:
            thread = thread or place.open(said)
            thread.last = said
            place.by_review[said.review] = thread
            found[said.id] = thread.first.id
            if said.body.startswith(OWN_MARK) and len(flagged[1]) >= _TELLING_CHARS:
                by_code[flagged] = thread
    return found


def _shifted(place: _Place, said: Said, ours: _Thread | None) -> _Thread | None:
    """Find the bot's thread that a comment answers, when a push has moved the line.

    Gitea leaves a comment at its old line number, but people answer at the new one.
    """
    is_here = place.latest and place.latest.first.code.strip() == said.code.strip()
    is_answer = said.is_alone and said.author == said.review_author and not said.is_bot
    return ours if is_answer and not is_here and not said.body.startswith(OWN_MARK) else None


def _answered(place: _Place, said: Said) -> _Thread | None:
    in_review = place.by_review.get(said.review)
    if said.author != said.review_author:
        return in_review
    if said.body.startswith(OWN_MARK):
        # Our own bot only raises findings, whichever login it has.
        return None
    ours = in_review or (place.latest if said.is_alone and not said.is_bot else None)
    if ours and ours.first.body.startswith(OWN_MARK):
        # The bot may have been given the token of the person who answers it.
        return ours
    if in_review:
        # Two comments in a row on one line of one review are two findings.
        return in_review if in_review.last.author != said.author else None
    if (said.author, said.body) in place.raised:
        return None
    if said.is_bot:
        # A bot answers only a person who has answered it.
        own = place.by_author.get(said.author)
        is_asked = own and not own.last.is_bot
        return own if is_asked and said.is_alone else None
    if not (latest := place.latest):
        return None
    if said.is_alone:
        # Nobody answers themselves. This is also how a bot with a person's name posts.
        return None if latest.last.author == said.author else latest
    # In a full review, a person may answer others. After a push, the line may hold other code.
    return latest if latest.first.author != said.author and latest.first.code == said.code else None
