"""Read a pull request's comments, and separate the bot's own from everyone else's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reviews.domain.findings.threads import CommentRecord
from reviews.forges.posting import Poster
from reviews.formats.bots.own import marker_in


@dataclass
class Board:
    """The comments that a pull request has on the forge now."""

    others: list[CommentRecord] = field(default_factory=list)
    own: dict[tuple[str, str], CommentRecord] = field(default_factory=dict)
    """By the kind and the key in its marker."""
    doubles: list[CommentRecord] = field(default_factory=list)
    """Duplicates of the bot's comments, left by a write that timed out and was retried."""

    @cached_property
    def findings(self) -> dict[str, CommentRecord]:
        return {key: comment for (kind, key), comment in self.own.items() if kind == "finding"}

    def key_of_thread(self, thread_id: str) -> str:
        return next((key for key, c in self.findings.items() if c.thread_id == thread_id), "")


def read_board(poster: Poster, number: int) -> Board:
    """Read the comments from the forge.

    Anyone can copy a marker, so a comment counts as the bot's only if the bot's login wrote it.
    """
    board, login = Board(), poster.login().casefold()
    comments = _in_order(poster.comments(number))
    answered = {c.thread_id for c in comments if c.thread_id != c.source_id}
    for comment in comments:
        if not (marker := marker_in(comment.body)):
            board.others.append(comment)
        elif comment.author.casefold() == login and marker.kind != "review":
            first = board.own.setdefault((marker.kind, marker.fields.get("key", "")), comment)
            if first is not comment and comment.source_id not in answered:
                board.doubles.append(comment)
    return board


def _in_order(comments: Sequence[CommentRecord]) -> list[CommentRecord]:
    def turn(one: CommentRecord) -> tuple[float, int, str]:
        return (
            one.created_at.timestamp() if one.created_at else 0,
            len(one.source_id),
            one.source_id,
        )

    return sorted((comment for comment in comments if not comment.deleted), key=turn)
