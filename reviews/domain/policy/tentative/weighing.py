"""How strongly the verdicts on a set of findings speak against it, request by request."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import exp, lgamma, log
from typing import NamedTuple

from reviews.domain.outcomes.verdicts import REJECTED, Outcome
from reviews.domain.policy.suggest import Past

# The rest of the history counts as this many findings of a request, when judging what is usual.
PRIOR = 2
ENOUGH_VOTES = 3
# The correlation that is assumed between different comments of one kind on one request.
FARE_ALIKE = 0.4


class Weight(NamedTuple):
    votes: int
    """One for each request. Where a person refused several of its findings, up to three."""
    share: float
    """That are unwanted. It is lowered where a few large requests hold most of those."""
    chance: float
    """That ordinary findings on the same requests would fare as badly."""


def request_of(past: Past) -> str:
    """Outside a pull request, only silence falls on a whole change at once."""
    is_shared = "#" in past.facts.change or past.outcome == Outcome.IGNORED
    return past.facts.change if is_shared else f"finding {past.id}"


class Scales:
    """A finding is unwanted if it was refused or ignored. Sets hold indexes of the history."""

    def __init__(self, history: Sequence[Past]) -> None:
        self.requests = [*map(request_of, history)]
        self.accepted = {n for n, past in enumerate(history) if past.outcome == Outcome.ACCEPTED}
        self.refused = {n for n, past in enumerate(history) if past.outcome in REJECTED}
        self._sizes = Counter(self.requests)
        self._accepted_in = Counter(self.requests[n] for n in self.accepted)

    def share(self, found: Collection[int]) -> float:
        return 1 - len(self.accepted.intersection(found)) / len(found) if found else 0

    def weigh(self, found: Collection[int], is_one_comment: bool = False) -> Weight:
        """Being ignored says little where the request's other findings were ignored too."""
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
            # One request is enough only for one comment, and if it was not turned down whole.
            most = ENOUGH_VOTES if is_one_comment and rest_accepted else ENOUGH_VOTES - 1
            votes += (cast := max(1, min(len(own & self.refused), most)))
            alike = 1 if is_one_comment else FARE_ALIKE
            trials += (worth := max(cast, len(own) / (1 + (len(own) - 1) * alike)))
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
