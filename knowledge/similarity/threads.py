"""Correct the nearness of two vectors for the text in them that is not the comments themselves.

A stored vector covers a whole thread: its file's path, its comment and its replies. That suits
search, but two comments should not look alike just because they share a file or a reply.
"""

from collections.abc import Set
from math import sqrt
from typing import NamedTuple

# The path comes first, so it is much of the vector even when the comment is long.
_MIN_PATH_SHARE, _MAX_PATH_SHARE = 0.35, 0.55
# How near two paths are that share no word.
_UNRELATED_PATHS = -0.15
_MAX_LIFT = 0.15
_MAX_SHARED_REST, _MAX_REST = 0.15, 0.2


class Thread(NamedTuple):
    """The words behind one vector."""

    own: int
    """How many the comment has."""
    path: Set[str]
    rest: Set[str]
    """Those that only its replies and boilerplate have."""

    @property
    def size(self) -> int:
        return self.own + len(self.rest)

    @property
    def path_share(self) -> float:
        if not self.path:
            return 0
        share = len(self.path) / (len(self.path) + self.size)
        return min(max(share, _MIN_PATH_SHARE), _MAX_PATH_SHARE)


def of_the_comments(near: float, one: Thread, other: Thread) -> float:
    """Estimate how near two comments are without their paths.

    It is 0 if the vectors cannot tell.
    """
    # The same footer, or the same "Thanks, fixed", brings any two vectors together.
    if len(one.rest & other.rest) > _MAX_SHARED_REST * sqrt(one.size * other.size):
        return 0
    if not (share := sqrt(one.path_share * other.path_share)):
        return near
    overlap = len(one.path & other.path) / sqrt(len(one.path) * len(other.path))
    of_paths = _UNRELATED_PATHS + (1 - _UNRELATED_PATHS) * overlap
    return min((near - share * of_paths) / (1 - share), near + _MAX_LIFT)


def are_mostly_replies(one: Thread, other: Thread) -> bool:
    return len(one.rest) * len(other.rest) > _MAX_REST * one.size * other.size
