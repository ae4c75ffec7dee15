"""Print tables that compare the verdicts read from replies with the labels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchmarks.harness import print_table, share
from reviews.domain.outcomes.reading.model import CLASSES
from reviews.domain.outcomes.verdicts import REJECTED, Outcome


class Pair(NamedTuple):
    """A thread's label, and the verdict that was read from its replies."""

    label: Outcome
    read: Outcome


def print_figures(readers: Mapping[str, Sequence[Pair]]) -> None:
    """One row for each reader, then a confusion table for each."""
    head = "Given a verdict", "Of those, right", "Refusals found", "Refusals read as accepted"
    print_table(["Reader", *head], ([name, *_figures(pairs)] for name, pairs in readers.items()))
    for name, pairs in readers.items():
        print_table(
            [f"{name}: label", *(f"Read as {outcome}" for outcome in CLASSES)],
            (
                [
                    "unclear" if label == Outcome.OPEN else label,
                    *(pairs.count(Pair(label, read)) for read in CLASSES),
                ]
                for label in CLASSES
            ),
        )


def _figures(pairs: Sequence[Pair]) -> list[str]:
    clear = [pair for pair in pairs if pair.label != Outcome.OPEN]
    refusals = [read for label, read in clear if label in REJECTED]
    return [
        share([read != Outcome.OPEN for _, read in clear]),
        share([read == label for label, read in clear if read != Outcome.OPEN]),
        share([read in REJECTED for read in refusals]),
        share([read == Outcome.ACCEPTED for read in refusals]),
    ]
