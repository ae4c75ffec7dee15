"""Compare the stored vectors of some comments. Importing this loads numpy."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from knowledge.meaning.scale import Scale

_ROWS_AT_ONCE = 256
_HIGHEST_ZERO = 0.99


class Vectors:
    """The vectors of a list of comments, by index in that list."""

    def __init__(self, by_place: Mapping[int, NDArray[np.float32]], scale: Scale) -> None:
        self._places = list(by_place)
        self._row = {place: row for row, place in enumerate(by_place)}
        self._matrix = np.stack(list(by_place.values()))
        self._zero = min(scale.alike, _HIGHEST_ZERO)

    def nearness(self, one: int, other: int) -> float:
        """Score two vectors: 1 for the same text, and 0 for a loose paraphrase or a missing vector.

        This is stricter than search's `Scale.closeness`, on which a loose paraphrase scores 1.
        """
        if one not in self._row or other not in self._row:
            return 0
        cosine = float(self._matrix[self._row[one]] @ self._matrix[self._row[other]])
        return (cosine - self._zero) / (1 - self._zero)

    def near_pairs(self, each: int, least: float) -> Iterator[tuple[int, int]]:
        """Each comment with the nearest of those before it."""
        floor = self._zero + least * (1 - self._zero)
        for start in range(0, len(self._places), _ROWS_AT_ONCE):
            end = start + _ROWS_AT_ONCE
            for row, cosines in enumerate(self._matrix[start:end] @ self._matrix[:end].T, start):
                near = np.flatnonzero(cosines[:row] >= floor)
                if len(near) > each:
                    near = near[np.argpartition(-cosines[near], each)[:each]]
                yield from ((self._places[earlier], self._places[row]) for earlier in near)
