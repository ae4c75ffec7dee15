"""Compare the stored vectors of some comments. Importing this loads numpy."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

# What the default model gives unrelated remarks. Some models give them 0.8.
_UNRELATED = 0.15
_ROWS_AT_ONCE = 256


class Vectors:
    def __init__(self, by_place: Mapping[int, NDArray[np.float32]], unrelated: float) -> None:
        self._places = list(by_place)
        self._row = {place: row for row, place in enumerate(by_place)}
        self._matrix = np.stack(list(by_place.values()))
        self._stretch = max(1, (1 - _UNRELATED) / (1 - unrelated))

    def cosine(self, one: int, other: int) -> float:
        """As the default model would give it. 0 unless both have a vector."""
        if one not in self._row or other not in self._row:
            return 0
        found = float(self._matrix[self._row[one]] @ self._matrix[self._row[other]])
        return 1 - (1 - found) * self._stretch

    def near_pairs(self, each: int, least: float) -> Iterator[tuple[int, int]]:
        """Each comment with the nearest of those before it."""
        floor = 1 - (1 - least) / self._stretch
        for start in range(0, len(self._places), _ROWS_AT_ONCE):
            end = start + _ROWS_AT_ONCE
            for row, cosines in enumerate(self._matrix[start:end] @ self._matrix[:end].T, start):
                near = np.flatnonzero(cosines[:row] >= floor)
                if len(near) > each:
                    near = near[np.argpartition(-cosines[near], each)[:each]]
                yield from ((self._places[earlier], self._places[row]) for earlier in near)
