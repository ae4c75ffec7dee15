"""Decide whether two rates really differ, allowing for findings being grouped in pull requests."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Any

from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.intervals import wilson, z_for

# Fewer cannot show a difference: four pull requests agree by chance one time in eight.
FEWEST_REQUESTS = 6
# The gap that advice on more data aims at, unless a larger one is seen.
GAP_WORTH_KNOWING = 0.1
# Two rates are never called about equal while their gap may be larger than this.
WIDEST_EQUAL_GAP = 0.2
# The correlation between two findings on one pull request, assumed until the data shows it.
USUAL_LIKENESS = 0.3
_Z_POWER_80 = 0.841621

ByRequest = Mapping[Any, tuple[int, int]]
"""For each pull request, the numerator and the denominator of a rate."""


@dataclass(frozen=True)
class Difference:
    """The first rate minus the second, with its interval."""

    value: float
    low: float
    high: float
    requests: int
    """The number of pull requests behind whichever rate has fewer."""
    requests_needed: int
    """About how many pull requests in all would detect a gap of this size four times in five."""

    @property
    def is_clear(self) -> bool:
        return self.requests >= FEWEST_REQUESTS and (self.low > 0 or self.high < 0)

    @property
    def more_requests(self) -> int:
        """Estimate how many more pull requests are needed to settle the comparison.

        It is 0 if the gap is already clear, or if there is enough data to say that any gap is
        small.
        """
        return 0 if self.is_clear else max(0, self.requests_needed - self.requests)


def difference(first: ByRequest, second: ByRequest, comparisons: int = 1) -> Difference | None:
    """Compare two rates by Newcombe's method for paired data. None if either has no findings.

    `comparisons` is the number of pairs that are being compared. The intervals are widened so that
    all of them hold at once.
    """
    one, other = Clusters.of(first.values()), Clusters.of(second.values())
    if not one.total or not other.total:
        return None
    z = z_for(0.05 / comparisons)
    share, below, above = _margins(one, z)
    other_share, other_below, other_above = _margins(other, z)
    link = _correlation(first, second, share, other_share)

    def margin(a: float, b: float) -> float:
        return sqrt(a * a + b * b - 2 * link * a * b)

    gap, requests = share - other_share, min(one.requests, other.requests)
    low, high = gap - margin(below, other_above), gap + margin(above, other_below)
    spread = margin(_spread_in_a_request(one), _spread_in_a_request(other))
    needed = ((z + _Z_POWER_80) * spread / max(abs(gap), GAP_WORTH_KNOWING)) ** 2
    # Pull requests of very unequal size can leave a wider interval than that estimate, so more are
    # still needed.
    still = requests * ((high - low) / 2 / max(abs(gap), GAP_WORTH_KNOWING)) ** 2
    needed = max(needed, min(still, 2 * requests), FEWEST_REQUESTS)
    # With few pull requests, an interval is wider than either estimate, and is not centred on the
    # gap.
    if low <= 0 <= high and (abs(gap) >= GAP_WORTH_KNOWING or max(high, -low) > WIDEST_EQUAL_GAP):
        needed = max(needed, 1.5 * requests)
    return Difference(gap, low, high, requests, ceil(needed))


def _margins(clusters: Clusters, z: float) -> tuple[float, float, float]:
    share, total = clusters.count / clusters.total, clusters.total / clusters.design_effect
    low, high = wilson(share * total, total, z)
    return share, share - low, high - share


def _correlation(first: ByRequest, second: ByRequest, share: float, other_share: float) -> float:
    """Estimate how the two rates move together from one pull request to the next.

    An author who acts on one reviewer tends to act on the other. With few pull requests, little
    correlation is assumed.
    """
    one = {key: count - share * total for key, (count, total) in first.items() if total}
    other = {key: count - other_share * total for key, (count, total) in second.items() if total}
    shared = one.keys() & other.keys()
    scale = sqrt(sum(v * v for v in one.values()) * sum(v * v for v in other.values()))
    if not scale or len(shared) < FEWEST_REQUESTS:
        return 0
    seen = sum(one[key] * other[key] for key in shared) / scale
    return max(-1.0, min(0.9, seen)) * len(shared) / (len(shared) + 2 * FEWEST_REQUESTS)


def _spread_in_a_request(clusters: Clusters) -> float:
    """Estimate the standard error of a rate that is based on one pull request."""
    share = (clusters.count + 1) / (clusters.total + 2)
    size = clusters.total / clusters.requests
    usual = share * (1 - share) * (USUAL_LIKENESS + (1 - USUAL_LIKENESS) / size)
    trust = (clusters.requests - 1) / (clusters.requests - 1 + 2 * FEWEST_REQUESTS)
    return sqrt(trust * clusters.variance * clusters.requests + (1 - trust) * usual)
