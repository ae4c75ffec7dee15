"""A stored vector stands for a whole thread: its file, its comment and its replies.

That serves search. To tell whether two comments say the same, the rest must be allowed for.
"""

from collections.abc import Set
from math import sqrt
from typing import NamedTuple

# A word of a path moves a vector about half as far as one of a sentence.
_PATH_WEIGHT, _MAX_PATH_SHARE = 0.5, 0.55
# The cosine of two paths that share no word.
_UNRELATED_PATHS = 0.35
_MAX_LIFT = 0.1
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
        weight = _PATH_WEIGHT * len(self.path)
        return min(weight / (weight + self.size), _MAX_PATH_SHARE) if weight else 0


def of_the_comments(cosine: float, one: Thread, other: Thread) -> float:
    """An estimate of the cosine without the paths. 0 when it says nothing of the comments."""
    # The same footer, or the same "Thanks, fixed", brings any two vectors together.
    if len(one.rest & other.rest) > _MAX_SHARED_REST * sqrt(one.size * other.size):
        return 0
    if not (share := sqrt(one.path_share * other.path_share)):
        return cosine
    overlap = len(one.path & other.path) / sqrt(len(one.path) * len(other.path))
    of_paths = _UNRELATED_PATHS + (1 - _UNRELATED_PATHS) * overlap
    return min((cosine - share * of_paths) / (1 - share), cosine + _MAX_LIFT)


def are_mostly_replies(one: Thread, other: Thread) -> bool:
    return len(one.rest) * len(other.rest) > _MAX_REST * one.size * other.size
