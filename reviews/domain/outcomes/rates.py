"""Rates, their intervals, and the counts that they are computed from.

docs/verdicts.md defines each rate. In this code, a "request" is a pull request or, for a finding
outside one, the reviewed commit or run.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import hypot
from typing import Any

from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.intervals import Z_95, wilson
from reviews.domain.outcomes.verdicts import Basis, Outcome

# Below this many independent findings, a rate is shown muted and supports no flag.
SMALL_SAMPLE = 10
LOW_ACCEPTANCE = 0.3
HIGH_ACCEPTANCE = 0.6
RARE_SHARE = 0.1

JUDGED = Basis.MANUAL, Basis.STATEMENT
NOISE = Outcome.FALSE_POSITIVE, Outcome.IGNORED
DECIDED = tuple(outcome for outcome in Outcome if outcome != Outcome.OPEN)
# The rates of a `Tally`, and their names in JSON.
RATES = {
    "acceptance": "acceptance_rate",
    "false_positives": "false_positive_rate",
    "noise": "noise_rate",
    "coverage": "coverage",
}


@dataclass(frozen=True)
class Rate:
    """A share of findings, such as 42 accepted of 63, with its confidence intervals."""

    count: int
    total: int
    clusters: Clusters | None = field(default=None, compare=False, repr=False)
    """How the findings are spread over pull requests. It may be based on a sample of them."""

    @classmethod
    def over(cls, requests: Iterable[tuple[int, int]]) -> "Rate":
        """Build a rate from one (count, total) pair for each pull request."""
        clusters = Clusters.of(requests)
        return cls(clusters.count, clusters.total, clusters)

    def __str__(self) -> str:
        return f"{self.value:.0%} · {self.count:,} of {self.total:,}" if self.total else "–"

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def is_small(self) -> bool:
        return round(self.effective_total) < SMALL_SAMPLE

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval if findings were independent.

        Pages show `clustered_interval` instead.
        """
        return self.wilson(Z_95) if self.total else None

    def wilson(self, z: float) -> tuple[float, float]:
        return wilson(self.count, self.total, z)

    @property
    def requests(self) -> int | None:
        """How many pull requests or commits the findings are on. It may be estimated or unknown."""
        if not self.clusters or not self.total:
            return None
        return max(1, round(self.clusters.requests * self.total / self.clusters.total))

    @property
    def is_estimated(self) -> bool:
        """Whether `requests` was estimated from a sample of the findings, or from other groups."""
        if not self.clusters or not self.total:
            return False
        return self.clusters.is_borrowed or self.clusters.total != self.total

    @property
    def effective_total(self) -> float:
        """The number of independent findings that would tell as much as these do."""
        if not self.clusters or not self.total:
            return self.total
        return max(1, self.total / self.clusters.design_effect)

    @property
    def clustered_interval(self) -> tuple[float, float] | None:
        """The 95% interval, widened because findings on one pull request get similar verdicts."""
        if not self.total:
            return None
        return wilson(self.count / self.total * self.effective_total, self.effective_total)

    def is_clearly_above(self, other: "Rate") -> bool:
        """Whether this rate exceeds the other by more than chance explains.

        It uses Newcombe's method, and assumes that the rates come from different pull requests.
        """
        mine, theirs = self.clustered_interval, other.clustered_interval
        if not mine or not theirs or self.is_small or other.is_small:
            return False
        share, other_share = self.count / self.total, other.count / other.total
        return share - other_share > hypot(share - mine[0], theirs[1] - other_share)


@dataclass
class Tally:
    """Counts one group's findings by verdict and by kind of evidence, and gives its rates."""

    key: Any = None
    outcomes: dict[str, int] = field(default_factory=lambda: dict.fromkeys(Outcome, 0))
    bases: dict[str, int] = field(default_factory=lambda: dict.fromkeys(Basis, 0))
    repo: str | None = None
    """Set when the key only has a meaning within one repository, as a pull request's number has."""
    clusters: dict[str, Clusters] = field(default_factory=dict, compare=False, repr=False)
    """The clusters for each of `RATES`, if the caller has looked up the pull requests."""

    def add(self, outcome: str, basis: str, count: int = 1) -> None:
        self.outcomes[outcome] += count
        if basis:
            self.bases[basis] += count

    def rest_on_one_request(self) -> None:
        for name in RATES:
            rate = getattr(self, name)
            self.clusters[name] = Clusters.of([(rate.count, rate.total)])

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
        return Rate(self.outcomes[Outcome.ACCEPTED], self.decided, self.clusters.get("acceptance"))

    @property
    def false_positives(self) -> Rate:
        wrong = self.outcomes[Outcome.FALSE_POSITIVE]
        return Rate(wrong, self.judged, self.clusters.get("false_positives"))

    @property
    def noise(self) -> Rate:
        wasted = sum(self.outcomes[outcome] for outcome in NOISE)
        return Rate(wasted, self.decided, self.clusters.get("noise"))

    @property
    def coverage(self) -> Rate:
        return Rate(self.decided, self.findings, self.clusters.get("coverage"))

    @property
    def is_one_sided(self) -> bool:
        """Whether the group gets the badge "Only the bot's own marks".

        A bot's mark can only say "accepted". Without code evidence, nothing shows which comments
        were ignored, so acceptance is too high.
        """
        return bool(self.bases[Basis.REVIEWER_MARK]) and not self.bases[Basis.CODE]

    @property
    def is_poorly_accepted(self) -> bool:
        _, high = self.acceptance.clustered_interval or (0, 1)
        return not self.acceptance.is_small and high < LOW_ACCEPTANCE

    def is_rare_but_valued(self, all_findings: int) -> bool:
        low, _ = self.acceptance.clustered_interval or (0, 1)
        is_valued = low > HIGH_ACCEPTANCE and not self.is_one_sided
        is_rare = self.findings < RARE_SHARE * all_findings
        return is_rare and is_valued and not self.acceptance.is_small

    def as_json(self) -> dict[str, Any]:
        row = {"key": self.key, "findings": self.findings, **self.outcomes}
        row |= {"decided": self.decided, "judged": self.judged}
        for attribute, name in RATES.items():
            rate = getattr(self, attribute)
            row |= {name: rate.value, f"{name}_interval": rate.interval}
        return row | {"by_basis": self.bases, "one_sided": self.is_one_sided}

    def requests_as_json(self) -> dict[str, Any]:
        """The number of pull requests behind each rate, and the interval that allows for them."""
        row: dict[str, Any] = {"requests": self.coverage.requests or 0}
        for attribute, name in RATES.items():
            rate = getattr(self, attribute)
            row[f"{name}_requests"] = rate.requests or 0
            row[f"{name}_clustered_interval"] = rate.clustered_interval
        return row | {"requests_estimated": self.coverage.is_estimated}
