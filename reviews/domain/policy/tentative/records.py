"""The result types of a tentative suggestion: its evidence, and what it would take to prove it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.schema import Data
from reviews.domain.policy.suggest import Suggestion


class Limit(StrEnum):
    """Why a suggestion is never listed as proven, however many verdicts it gets."""

    COST = "cost"
    """Too many of its findings were accepted."""
    WONT_FIX = "wont_fix"
    OVERRIDE = "override_keep"
    WORDING = "wording"
    PROMPT = "prompt"
    OTHER = "other"
    """Proven suggestions leave it out for another reason, such as their number."""


@dataclass(frozen=True)
class Settling:
    """How many more verdicts a suggestion needs to pass the proven suggestions' test against
    chance.
    """

    verdicts: int | None
    """Verdicts on findings that it matches. None if no number would be enough."""
    among: int | None
    """The verdicts on findings of all kinds that it takes to get those, at the present rates."""
    limit: Limit | None


@dataclass(frozen=True)
class Evidence:
    """The verdicts behind a suggestion: those on findings that it matches and the policy shows."""

    findings: Mapping[str, list[str]]
    """For each outcome, the ids, newest first."""
    pull_requests: int
    repositories: int
    beyond_proven: int
    """How many of the findings no proven or drafted rule holds back. Only those are tested."""
    reasons: list[str]
    """The reasons that people gave for rejecting the findings, the most common first."""
    protected: list[str]
    """The IDs of the findings that `always_keep` protects, which only `override_keep` reaches."""
    protected_accepted: list[str]

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome: len(ids) for outcome, ids in self.findings.items()}

    @property
    def decided(self) -> int:
        return sum(self.outcomes.values())

    @property
    def unwanted(self) -> int:
        return self.decided - self.outcomes[Outcome.ACCEPTED]


@dataclass(frozen=True)
class Tentative(Suggestion):
    """A suggestion that the verdicts hint at, but do not prove.

    `older` and `newer` count what this rule holds back by itself. Both were used to choose it, so
    `newer` is not an independent check.
    """

    names: Data
    """Keys of a noise filter that hold back the findings that it is about, even for a prompt."""
    evidence: Evidence
    settling: Settling
