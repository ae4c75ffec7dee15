"""Decide when the judge's opinion counts as evidence.

The judge is asked only when the built-in readers are unsure, so its opinion is valid only for the
evidence that existed then. The opinion's key contains a hash of that evidence. As soon as any
evidence is added, changed or merged in, the key no longer matches and the opinion stops counting.
It can therefore never override what a person says later.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from reviews.domain.findings.identity import digest
from reviews.domain.outcomes.verdicts import MODEL, Basis, Weighable

KEY = "judge:"


class Attributed(Weighable, Protocol):
    """Evidence that also says who gave it."""

    @property
    def actor(self) -> str: ...
    @property
    def reason(self) -> str: ...


E = TypeVar("E", bound=Attributed)


def is_by_a_model(evidence: Attributed) -> bool:
    return evidence.basis != Basis.MANUAL and evidence.actor.startswith(MODEL)


def footing(standing: Iterable[E]) -> list[E]:
    """The evidence that an opinion depends on: all but the judge's own and manual verdicts."""
    return [e for e in standing if e.basis != Basis.MANUAL and not e.key.startswith(KEY)]


def key_on(standing: Iterable[Attributed]) -> str:
    """Return the key prefix for a judge's opinion that was given on exactly this evidence."""
    said = sorted((item.key, item.outcome, item.reason) for item in footing(standing))
    return f"{KEY}{digest(*(part for item in said for part in item))}:"


def without_stale_opinions(evidence: Sequence[E]) -> list[E]:
    return [e for e in evidence if not e.key.startswith(KEY) or e.key.startswith(key_on(evidence))]
