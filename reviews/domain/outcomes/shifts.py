"""Find where the mix of evidence changes over time, so that the trend chart can mark it.

Each kind of evidence has its own bias, so a rate can move there although no reviewer has changed.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviews.domain.outcomes.rates import SMALL_SAMPLE, Tally
from reviews.domain.outcomes.verdicts import Basis

# How far one basis's share of the verdicts must move.
LEAST_SHIFT = 0.3


class Shift(NamedTuple):
    """A change in one kind of evidence's share of the verdicts."""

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
    """Yield each period in which the mix of evidence shifted, with its index.

    A period is compared with all periods since the last shift, so that a slow drift shows too.
    """
    settled = Tally()
    for index, period in enumerate(periods):
        if shift := shift_between(settled, period):
            yield index, shift
            settled = Tally()
        settled = Tally.sum([settled, period])
