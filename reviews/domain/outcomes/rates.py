"""Rates and their intervals. docs/verdicts.md defines each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from reviews.domain.outcomes.verdicts import Basis, Outcome

Z_95 = 1.959964
# Below this many, a rate is shown muted and supports no flag.
SMALL_SAMPLE = 10
LOW_ACCEPTANCE = 0.3
HIGH_ACCEPTANCE = 0.6
RARE_SHARE = 0.1

JUDGED = Basis.MANUAL, Basis.STATEMENT
NOISE = Outcome.FALSE_POSITIVE, Outcome.IGNORED
DECIDED = tuple(outcome for outcome in Outcome if outcome != Outcome.OPEN)


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    def __str__(self) -> str:
        return f"{self.value:.0%} · {self.count:,} of {self.total:,}" if self.total else "–"

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def is_small(self) -> bool:
        return self.total < SMALL_SAMPLE

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.wilson(Z_95) if self.total else None

    def wilson(self, z: float) -> tuple[float, float]:
        if not self.total:
            return 0, 1
        centre = self.count + z * z / 2
        spread = z * sqrt(self.count * (self.total - self.count) / self.total + z * z / 4)
        scale = self.total + z * z
        return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


@dataclass
class Tally:
    """The findings of one group, by outcome and by the basis that decided it."""

    key: Any = None
    outcomes: dict[str, int] = field(default_factory=lambda: dict.fromkeys(Outcome, 0))
    bases: dict[str, int] = field(default_factory=lambda: dict.fromkeys(Basis, 0))
    repo: str | None = None
    """Set when the key only has a meaning within one repository, as a pull request's number has."""

    def add(self, outcome: str, basis: str, count: int = 1) -> None:
        self.outcomes[outcome] += count
        if basis:
            self.bases[basis] += count

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            for mine, theirs in (total.outcomes, tally.outcomes), (total.bases, tally.bases):
                for name, count in theirs.items():
                    mine[name] += count
        return total

    @property
    def findings(self) -> int:
        return sum(self.outcomes.values())

    @property
    def decided(self) -> int:
        return self.findings - self.outcomes[Outcome.OPEN]

    @property
    def judged(self) -> int:
        return sum(self.bases[basis] for basis in JUDGED)

    @property
    def acceptance(self) -> Rate:
        return Rate(self.outcomes[Outcome.ACCEPTED], self.decided)

    @property
    def false_positives(self) -> Rate:
        return Rate(self.outcomes[Outcome.FALSE_POSITIVE], self.judged)

    @property
    def noise(self) -> Rate:
        return Rate(sum(self.outcomes[outcome] for outcome in NOISE), self.decided)

    @property
    def coverage(self) -> Rate:
        return Rate(self.decided, self.findings)

    @property
    def is_one_sided(self) -> bool:
        """Reviewers' marks can only say yes. Code evidence is what says no to the silent rest."""
        return bool(self.bases[Basis.REVIEWER_MARK]) and not self.bases[Basis.CODE]

    @property
    def is_poorly_accepted(self) -> bool:
        return not self.acceptance.is_small and self.acceptance.wilson(Z_95)[1] < LOW_ACCEPTANCE

    def is_rare_but_valued(self, all_findings: int) -> bool:
        is_valued = self.acceptance.wilson(Z_95)[0] > HIGH_ACCEPTANCE and not self.is_one_sided
        is_rare = self.findings < RARE_SHARE * all_findings
        return is_rare and is_valued and not self.acceptance.is_small

    def as_json(self) -> dict[str, Any]:
        row = {"key": self.key, "findings": self.findings, **self.outcomes}
        row |= {"decided": self.decided, "judged": self.judged}
        for name, rate in (
            ("acceptance_rate", self.acceptance),
            ("false_positive_rate", self.false_positives),
            ("noise_rate", self.noise),
            ("coverage", self.coverage),
        ):
            row |= {name: rate.value, f"{name}_interval": rate.interval}
        return row | {"by_basis": self.bases, "one_sided": self.is_one_sided}
