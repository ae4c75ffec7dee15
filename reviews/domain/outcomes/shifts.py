"""Find where verdicts begin to rest on another kind of evidence.

Each kind has its own bias, so a rate can move there although no reviewer has changed.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviews.domain.outcomes.rates import SMALL_SAMPLE, Tally
from reviews.domain.outcomes.verdicts import Basis

# How far one basis's share of the verdicts must move.
LEAST_SHIFT = 0.3


class Shift(NamedTuple):
    basis: Basis
    """The one whose share grew most."""
    before: float
    after: float


def shift_between(earlier: Tally, later: Tally) -> Shift | None:
    if min(earlier.decided, later.decided) < SMALL_SAMPLE:
        return None
    moves = [
        Shift(basis, earlier.bases[basis] / earlier.decided, later.bases[basis] / later.decided)
        for basis in Basis
    ]
    if max(abs(move.after - move.before) for move in moves) < LEAST_SHIFT:
        return None
    return max(moves, key=lambda move: move.after - move.before)


def shifts(periods: Sequence[Tally]) -> Iterator[tuple[int, Shift]]:
    """Each period that differs from all those since the last shift, so a slow drift shows too."""
    settled = Tally()
    for index, period in enumerate(periods):
        if shift := shift_between(settled, period):
            yield index, shift
            settled = Tally()
        settled = Tally.sum([settled, period])
