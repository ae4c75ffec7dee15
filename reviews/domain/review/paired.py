"""The statistics for an experiment: compare two sides that reviewed the same changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from random import Random

RESAMPLES = 2000
# With fewer changes, the sign test cannot pass even if all of them lean one way.
FEWEST_CHANGES = 6


@dataclass(frozen=True)
class Difference:
    """One measure's totals for both sides. `value` is second minus first, over `total`."""

    first: float
    second: float
    total: float
    interval: tuple[float, float] | None
    is_clear: bool

    @property
    def value(self) -> float | None:
        return (self.second - self.first) / self.total if self.total else None


def paired(rows: Sequence[tuple[float, float, float]]) -> Difference:
    """Each row is one change: the first side's count, the second's, and what they are out of.

    Findings in one change are not independent, so whole changes are resampled. A bootstrap is
    too sure of itself on a few of them, so a clear difference must pass a sign test as well.
    """
    rows = [row for row in rows if row[2]]
    first, second, total = (sum(row[n] for row in rows) for n in range(3))
    if len(rows) < 2:
        return Difference(first, second, total, None, False)
    random = Random(0)
    draws = (random.choices(rows, k=len(rows)) for _ in range(RESAMPLES))
    values = sorted(sum(b - a for a, b, _ in draw) / sum(n for *_, n in draw) for draw in draws)
    low, high = values[RESAMPLES // 40], values[-1 - RESAMPLES // 40]
    ups, downs = sum(b > a for a, b, _ in rows), sum(b < a for a, b, _ in rows)
    chance = 2 * sum(comb(ups + downs, k) for k in range(min(ups, downs) + 1)) / 2 ** (ups + downs)
    return Difference(first, second, total, (low, high), chance < 0.05 and not low <= 0 <= high)
