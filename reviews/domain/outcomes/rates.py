"""Rates and their intervals. docs/verdicts.md defines each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.intervals import Z_95, wilson
from reviews.domain.outcomes.verdicts import Basis, Outcome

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
    clusters: Clusters | None = field(default=None, compare=False, repr=False)
    """How the findings fall into requests. It may have been taken from only some of them."""

    @classmethod
    def over(cls, requests: Iterable[tuple[int, int]]) -> "Rate":
        """From the count and the total in each request."""
        clusters = Clusters.of(requests)
        return cls(clusters.count, clusters.total, clusters)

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
        return wilson(self.count, self.total, z)

    @property
    def requests(self) -> int | None:
        """How many pull requests or commits it rests on, if all of them were counted."""
        is_whole = self.clusters is not None and self.clusters.total == self.total
        return self.clusters.requests if self.clusters and is_whole else None

    @property
    def effective_total(self) -> float:
        """The number of independent findings that would tell as much as these do."""
        return self.total / self.clusters.design_effect if self.clusters else self.total

    @property
    def clustered_interval(self) -> tuple[float, float] | None:
        """The 95% interval that allows for findings on one request faring alike."""
        if not self.total:
            return None
        return wilson(self.count / self.total * self.effective_total, self.effective_total)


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
