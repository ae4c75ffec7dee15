"""Score the evidence that a set of findings is unwanted.

Findings on one pull request tend to get the same verdict, so they are counted as votes per pull
request, and not as independent results.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import exp, lgamma, log
from typing import NamedTuple

from reviews.domain.outcomes.verdicts import REJECTED, Outcome
from reviews.domain.policy.noise import is_pull_request
from reviews.domain.policy.suggest import Past

# When estimating a pull request's usual rate, the rest of the history counts as this many findings.
PRIOR = 2
ENOUGH_VOTES = 3
# The correlation that is assumed between different comments of one kind on one pull request.
FARE_ALIKE = 0.4


class Weight(NamedTuple):
    """The strength of the evidence against a set of findings."""

    votes: int
    """One for each pull request, or up to three if a person refused several of its findings."""
    share: float
    """The share that is unwanted, lowered if a few large pull requests hold most of those."""
    chance: float
    """The chance that ordinary findings on the same pull requests would do as badly."""


def request_of(past: Past) -> str:
    """The key under which a finding votes.

    The findings of a pull request vote together, and so do the ignored findings of any other
    change. Every other finding votes alone.
    """
    is_shared = is_pull_request(past.facts.change) or past.outcome == Outcome.IGNORED
    return past.facts.change if is_shared else f"finding {past.id}"


class Scales:
    """Scores sets of findings against one history. The sets hold indexes into that history.

    A finding is unwanted if it was refused or ignored.
    """

    def __init__(self, history: Sequence[Past]) -> None:
        self.requests = [*map(request_of, history)]
        self.accepted = {n for n, past in enumerate(history) if past.outcome == Outcome.ACCEPTED}
        self.refused = {n for n, past in enumerate(history) if past.outcome in REJECTED}
        self._sizes = Counter(self.requests)
        self._accepted_in = Counter(self.requests[n] for n in self.accepted)

    def share(self, found: Collection[int]) -> float:
        """The share of these findings that are unwanted."""
        return 1 - len(self.accepted.intersection(found)) / len(found) if found else 0

    def weigh(self, found: Collection[int], is_one_comment: bool = False) -> Weight:
        """Count the votes against these findings, and the chance of so many by luck.

        Each pull request's other findings are the baseline, because being ignored means little on a
        pull request where everything was ignored.
        """
        by_request: dict[str, set[int]] = defaultdict(set)
        for index in found:
            by_request[self.requests[index]].add(index)
        others = len(self.requests) - len(found)
        others_accepted = len(self.accepted) - len(self.accepted.intersection(found))
        # Where most findings are unwanted, one kind need not be worse than the rest.
        usual = min(0.5, (others - others_accepted + 1) / (others + 2))
        votes, trials, against, expected = 0, 0.0, 0.0, 0.0
        for request, own in by_request.items():
            rest = self._sizes[request] - len(own)
            rest_accepted = self._accepted_in[request] - len(own & self.accepted)
            # One pull request can give all the votes that are needed only for a recurring
            # comment, and only if another of its findings was accepted.
            most = ENOUGH_VOTES if is_one_comment and rest_accepted else ENOUGH_VOTES - 1
            cast = max(1, min(len(own & self.refused), most))
            votes += cast
            alike = 1 if is_one_comment else FARE_ALIKE
            # How many independent findings these correlated ones are worth.
            worth = max(cast, len(own) / (1 + (len(own) - 1) * alike))
            trials += worth
            against += worth * self.share(own)
            expected += worth * (rest - rest_accepted + PRIOR * usual) / (rest + PRIOR)
        if not votes:
            return Weight(0, 0, 1)
        share = min(self.share(found), against / trials)
        return Weight(votes, share, _at_least(against, trials, expected / trials))


def _at_least(count: float, trials: float, rate: float) -> float:
    """The binomial tail, for numbers that need not be whole."""

    def exactly(k: float) -> float:
        ways = lgamma(trials + 1) - lgamma(k + 1) - lgamma(trials - k + 1)
        return exp(ways + k * log(rate) + (trials - k) * log(1 - rate))

    return min(1.0, sum(exactly(count + more) for more in range(int(trials - count) + 1)))
