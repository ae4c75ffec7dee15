"""Compare two lists of lines without letting difflib take quadratic or cubic time."""

from collections.abc import Callable, Sequence
from difflib import Match, SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

STEPS_PER_LINE = 500
# About a tenth of a second.
MAX_STEPS = 1_000_000


class Edit(NamedTuple):
    """One change: the lines in `old` were replaced by the lines in `new`. Both count from 0."""

    old: range
    new: range


Differ = Callable[[Sequence[str], Sequence[str]], list[Edit]]


class BoundedMatcher(SequenceMatcher[str]):
    """A `SequenceMatcher` with a budget of steps.

    Within the budget it gives difflib's result. After that it gives a correct but coarser diff.
    """

    b2j: dict[str, list[int]]

    def __init__(self, old: Sequence[str], new: Sequence[str], autojunk: bool = True) -> None:
        super().__init__(None, old, new, autojunk)
        self.gave_up = False
        self._old, self._new = old, new
        self._left = min(MAX_STEPS, STEPS_PER_LINE * (len(old) + len(new)))
        # A search visits each of its old lines, and each copy of that line among the new ones.
        self._costs = [0, *accumulate(1 + len(self.b2j.get(line, ())) for line in old)]

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        ahi, bhi = len(self._old) if ahi is None else ahi, len(self._new) if bhi is None else bhi
        cost = self._costs[ahi] - self._costs[alo]
        if cost <= self._left:
            self._left -= cost
            return super().find_longest_match(alo, ahi, blo, bhi)
        self.gave_up = True
        # Lines that both sides start or end with are still worth keeping out of the difference.
        most = min(ahi - alo, bhi - blo)
        if size := next((n for n in range(most) if self._old[alo + n] != self._new[blo + n]), most):
            return Match(alo, blo, size)
        ends = (n for n in range(most) if self._old[ahi - 1 - n] != self._new[bhi - 1 - n])
        size = next(ends, most)
        return Match(ahi - size, bhi - size, size)

    def edits(self) -> list[Edit]:
        return [
            Edit(range(a, b), range(c, d))
            for tag, a, b, c, d in self.get_opcodes()
            if tag != "equal"
        ]


def signed_lines(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Return a full diff of the two texts, with each line prefixed by "+", "-" or a space."""
    lines, at = [], 0
    for edit in BoundedMatcher(old, new, autojunk=False).edits():
        lines += [f" {line}" for line in old[at : edit.old.start]]
        lines += [f"-{old[n]}" for n in edit.old] + [f"+{new[n]}" for n in edit.new]
        at = edit.old.stop
    return lines + [f" {line}" for line in old[at:]]
