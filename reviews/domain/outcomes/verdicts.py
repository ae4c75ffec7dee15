"""What became of a finding, and which evidence decides it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol, TypeVar


class Outcome(StrEnum):
    """A finding's verdict. Pages call it "verdict", and the API calls it `outcome`."""

    ACCEPTED = "accepted"
    FALSE_POSITIVE = "false_positive"
    WONT_FIX = "wont_fix"
    IGNORED = "ignored"
    OPEN = "open"


REJECTED = Outcome.FALSE_POSITIVE, Outcome.WONT_FIX
MODEL = "model:"
"""Starts the actor of evidence that is a model's reading of a reply."""


def outcome_of(word: str) -> Outcome | None:
    """Parse a verdict, also as people type it (`False-positive`, `won't fix`). None if unknown."""
    letters = "".join(filter(str.isalpha, word.lower()))
    return next((outcome for outcome in Outcome if outcome.replace("_", "") == letters), None)


class Basis(StrEnum):
    """The kind of evidence behind a verdict, listed from strongest to weakest."""

    MANUAL = "manual"
    STATEMENT = "statement"
    REVIEWER_MARK = "reviewer_mark"
    CODE = "code"


@dataclass(frozen=True)
class Proof:
    """One piece of evidence, before it is stored as an `Evidence` row.

    The key identifies the event, and starts with its kind, such as `reply:`.
    """

    key: str
    basis: Basis
    outcome: Outcome
    event_at: datetime
    actor: str = ""
    reason: str = ""
    url: str = ""
    diff: str = ""
    reader: str = ""
    """What inferred it, with its version, such as `replies/2`. Empty if it was stated outright."""
    confidence: float | None = None
    """How sure that reader was, from 0 to 1."""


class Weighable(Protocol):
    """The fields needed to rank evidence. Both `Proof` and the stored `Evidence` have them."""

    @property
    def basis(self) -> str: ...
    @property
    def outcome(self) -> str: ...
    @property
    def key(self) -> str: ...
    @property
    def event_at(self) -> datetime: ...


E = TypeVar("E", bound=Weighable)

# A reply that the reader cannot interpret is a statement with the outcome `open`. It may well be a
# refusal, so it ranks above code evidence, but below everything else.
_UNREAD_REPLY = 2
_STRENGTH: dict[str, int] = {
    Basis.CODE: 1,
    Basis.REVIEWER_MARK: 3,
    Basis.STATEMENT: 4,
    Basis.MANUAL: 5,
}


def is_unread_reply(evidence: Weighable) -> bool:
    return evidence.basis == Basis.STATEMENT and evidence.outcome == Outcome.OPEN


def deciding(standing: Iterable[E]) -> E | None:
    """Pick the evidence that sets the verdict: the strongest kind, and then the latest event.

    The key breaks ties, so the result never depends on the order of import.
    """

    def weight(evidence: E) -> tuple[int, datetime, str]:
        strength = _UNREAD_REPLY if is_unread_reply(evidence) else _STRENGTH[evidence.basis]
        return strength, evidence.event_at, evidence.key

    return max(standing, key=weight, default=None)


def unmarked_outcome(standing: Sequence[Weighable]) -> str | None:
    """Where a reviewer's own mark decides, the verdict that the other evidence gives, if any.

    Only some reviewers mark their fixes, so reviewers are compared without those marks.
    """
    strongest = deciding(standing)
    if not strongest or strongest.basis != Basis.REVIEWER_MARK:
        return None
    other = deciding(item for item in standing if item.basis != Basis.REVIEWER_MARK)
    return other.outcome if other and other.outcome != Outcome.OPEN else None
