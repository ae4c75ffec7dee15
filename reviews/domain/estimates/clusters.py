"""Work out how much a set of findings is worth as a sample.

Findings on one pull request tend to get the same verdict, so they carry less information than the
same number of independent findings. Intervals are widened to match.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reviews.domain.estimates.intervals import Z_95, student


@dataclass(frozen=True)
class Clusters:
    """Describes how a rate's findings are spread over pull requests, as a few running sums."""

    requests: int = 0
    count: int = 0
    total: int = 0
    count_squares: int = 0
    products: int = 0
    total_squares: int = 0
    is_borrowed: bool = False
    """Whether the clusters were estimated from other findings than the rate's own."""

    @classmethod
    def of(cls, requests: Iterable[tuple[int, int]]) -> "Clusters":
        """Build from one (count, total) pair for each pull request. A total of 0 is skipped."""
        rows = [(1, c, n, c * c, c * n, n * n) for c, n in requests if n]
        sums: list[Any] = [sum(column) for column in zip(*rows, strict=True)]
        return cls(*sums)

    def __bool__(self) -> bool:
        return bool(self.total)

    @property
    def effective_requests(self) -> float:
        """Kish's effective number of pull requests. It is near 1 if one has nearly all findings."""
        return self.total**2 / self.total_squares if self.total else 0

    @property
    def variance(self) -> float:
        """The variance of the rate, estimated from how much it differs between pull requests."""
        requests = self.effective_requests
        if requests <= 1:
            return 0
        share = self.count / self.total
        residuals = self.count_squares - 2 * share * self.products + share**2 * self.total_squares
        # A large pull request pulls the rate towards its own. This undoes that, as a jackknife
        # would.
        return max(0.0, residuals) / self.total**2 * (requests / (requests - 1)) ** 2

    @property
    def request_size(self) -> float:
        return self.total / self.effective_requests if self.total else 1

    @property
    def seen_effect(self) -> float | None:
        """How many times larger the variance is than for independent findings.

        None if all the findings got the same verdict.
        """
        if self.count in (0, self.total):
            return None
        share = self.count / self.total
        return self.variance / (share * (1 - share) / self.total)

    @property
    def design_effect(self) -> float:
        """How many of these findings carry as much information as one independent finding.

        This is Korn and Graubard's method, which also allows for having few pull requests. At
        worst, each pull request counts as one finding. That is assumed when all the findings had
        the same result.
        """
        if (seen := self.seen_effect) is None:
            return self.request_size
        widening = (student(self.effective_requests - 1) / Z_95) ** 2
        return min(self.request_size, max(1.0, seen) * widening)
