"""Compare the comments per pull request before and after a rule, allowing for chance."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf, log

from reviews.domain.estimates.differences import FEWEST_REQUESTS
from reviews.domain.estimates.intervals import wilson

# "Stopped" needs at least this fall to be certain, and "no change" needs it to be ruled out.
FALL_WORTH_KNOWING = 0.5
# Such comments on only one or two pull requests are a burst, which ends without any rule.
FEWEST_AFFECTED = 3
MOST_AWAITED = 500


class Result(StrEnum):
    """The conclusion of one comparison. docs/effects.md explains each."""

    STOPPED = "stopped"
    FEWER = "fewer"
    NO_CHANGE = "no_change"
    MORE = "more"
    TOO_EARLY = "too_early"
    QUIETER = "quieter"
    """There are fewer such comments, but the reviewer's other comments fell about as much."""
    NOT_STOPPED = "not_stopped"
    """The comments continue, and there were too few before to say whether they fell."""
    TOO_RARE = "too_rare"
    """No such comment is seen, but there were too few before for that to mean anything."""
    NOT_RUNNING = "not_running"


@dataclass(frozen=True)
class Frequency:
    """How often a kind of comment appeared on the pull requests that a reviewer reviewed.

    `affected` counts the pull requests with at least one such comment. `squares` is the sum of each
    pull request's count squared, which measures how much the comments cluster.
    """

    requests: int = 0
    affected: float = 0
    comments: float = 0
    squares: float = 0

    @classmethod
    def of(cls, counts: Iterable[int]) -> "Frequency":
        rows = list(counts)
        return cls(len(rows), sum(map(bool, rows)), sum(rows), sum(n * n for n in rows))

    @property
    def rate(self) -> float | None:
        return self.comments / self.requests if self.requests else None

    def grown_to(self, requests: int) -> "Frequency":
        """Project the sums to a larger number of pull requests, at the same rates."""
        if not self.requests:
            return replace(self, requests=requests)
        times = requests / self.requests
        sums = (times * n for n in (self.affected, self.comments, self.squares))
        return Frequency(requests, *sums)


@dataclass(frozen=True)
class Ratio:
    """The rate after over the rate before, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Change:
    """The outcome of comparing two frequencies: the conclusion, and the ratio behind it."""

    result: Result
    ratio: Ratio | None
    more_requests: int = 0
    """If it is too early to tell, about how many more pull requests are needed."""


def ratio(before: Frequency, after: Frequency) -> Ratio | None:
    """Compare the rate after with the rate before. None with no comments before, or no reviews
    after.

    If nothing changed, the comments split between the two periods as the pull requests do. So this
    takes Wilson's interval, corrected for continuity, for the share that came after. Comments come
    in clumps, so their number is first divided by the variance over the mean, as in a quasi-Poisson
    model.
    """
    if not before.comments or not after.requests:
        return None
    comments, requests = before.comments + after.comments, before.requests + after.requests
    if after.comments:
        clump = max(1, (before.squares + after.squares) / comments - comments / requests)
        count, total = after.comments / clump, comments / clump
        low = wilson(count - 0.5, total)[0] if count > 0.5 else 0
        high = wilson(count + 0.5, total)[1] if count + 0.5 < total else 1
    else:
        # The size of the clumps no longer matters, only that every one of them came before. This
        # many, falling at random, would reach as many requests as these did.
        clumps = -requests * log(1 - before.affected / requests)
        low, high = 0, 1 - 0.025 ** (1 / clumps)

    def as_ratio(share: float) -> float:
        return share / (1 - share) * before.requests / after.requests if share < 1 else inf

    return Ratio(as_ratio(after.comments / comments), as_ratio(low), as_ratio(high))


def weigh(before: Frequency, after: Frequency, others: Ratio | None = None) -> Change:
    """Decide what the two frequencies show.

    `others` is the same comparison for the reviewer's comments that no rule matches. If those fell
    as much, the rule does not get the credit.
    """
    seen = ratio(before, after)
    unsettled = Change(Result.NOT_STOPPED if after.comments else Result.TOO_RARE, seen)
    if before.requests < FEWEST_REQUESTS or before.affected < FEWEST_AFFECTED:
        return unsettled
    if not after.requests:
        return Change(Result.NOT_RUNNING, seen)
    if seen and (result := _clear(before, after)):
        if seen.high < 1 and others and others.high < 1 and seen.high >= others.value:
            return Change(Result.QUIETER, seen)
        return Change(result, seen)
    if more := _awaited(before, after):
        return Change(Result.TOO_EARLY, seen, more)
    # A short period after the rule says little, so wait until it is as long as the one before.
    if after.requests < before.requests:
        return Change(Result.TOO_EARLY, seen, before.requests - after.requests)
    return unsettled


def _clear(before: Frequency, after: Frequency) -> Result | None:
    """The result if the data is enough for a clear one, otherwise None."""
    if after.requests < FEWEST_REQUESTS or not (seen := ratio(before, after)):
        return None
    if not after.comments and seen.high <= FALL_WORTH_KNOWING:
        return Result.STOPPED
    if seen.high < 1:
        return Result.FEWER
    if seen.low > 1 and after.affected >= FEWEST_AFFECTED:
        return Result.MORE
    return Result.NO_CHANGE if FALL_WORTH_KNOWING <= seen.low <= 1 else None


def _awaited(before: Frequency, after: Frequency) -> int:
    """How many more pull requests like those so far would give a clear result. 0 if none would."""
    more = 1
    while more <= MOST_AWAITED:
        if _clear(before, after.grown_to(after.requests + more)):
            return more
        more += 1 + more // 10
    return 0
