"""A logistic regression over hashed features, and the file that holds its weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp
from pathlib import Path
from struct import Struct
from typing import Self

from reviews.domain.outcomes.reading.features import Vector
from reviews.domain.outcomes.verdicts import Outcome

WEIGHTS = Path(__file__).with_name("weights.bin")
"""Written by `python -m benchmarks.replies.train`."""
CLASSES = Outcome.ACCEPTED, Outcome.FALSE_POSITIVE, Outcome.WONT_FIX, Outcome.OPEN
BIAS = 0
"""The key of the weights that apply to every thread."""
UNIT = 0.01
"""Weights are stored as whole multiples of this."""

# A feature's key, then its weight for each class.
_ROW = Struct("<I4h")


@dataclass(frozen=True)
class Model:
    """The trained weights, which give a probability for each verdict."""

    weights: Mapping[int, Sequence[int]]

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls({row[0]: row[1:] for row in _ROW.iter_unpack(data)})

    def to_bytes(self) -> bytes:
        return b"".join(_ROW.pack(key, *row) for key, row in sorted(self.weights.items()))

    def scores(self, vector: Vector) -> dict[Outcome, float]:
        """How strongly these features alone indicate each class."""
        # Sorted, because the last digits of a sum depend on its order.
        known = [(vector[key], self.weights[key]) for key in sorted(vector) if key in self.weights]
        return {
            outcome: UNIT * sum(value * row[column] for value, row in known)
            for column, outcome in enumerate(CLASSES)
        }

    def probabilities(self, vector: Vector) -> dict[Outcome, float]:
        odds = {outcome: exp(score) for outcome, score in self.scores(vector | {BIAS: 1}).items()}
        total = sum(odds.values())
        return {outcome: value / total for outcome, value in odds.items()}


@cache
def shipped_model() -> Model:
    """Loaded when the first reply is read, so that no command pays for it at start-up."""
    return Model.from_bytes(WEIGHTS.read_bytes())
