"""Measure how quickly moderation flags a rule that hides useful comments, in a simulation.

It also checks the estimate of how many folded comments would have been accepted. A rule matches
about three comments on a typical pull request, and thirty on some. The comments on one pull request
tend to get the same verdict, and a tenth stay visible. Every run gives the same figures.
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from random import Random
from statistics import NormalDist, median
from typing import NamedTuple

from benchmarks.harness import print_table
from reviews.domain.estimates.intervals import wilson
from reviews.domain.outcomes.rates import Rate
from reviews.moderation.estimating import LATEST, hidden_among, is_costly

LIKENESS = 0.4
CLEAN_RECORD = 100
LONGEST_WAIT = 100


class Held(NamedTuple):
    request: int
    is_accepted: bool
    is_visible: bool


Flagging = Callable[[Sequence[Held]], bool]


def ours(sample: Sequence[Held]) -> bool:
    return is_costly(one.request for one in sample[-LATEST:] if one.is_accepted)


FLAGS: dict[str, Flagging] = {
    "Ours: accepted on 3 requests among the latest 20": ours,
    "Any accepted among the latest 20": lambda s: any(one.is_accepted for one in s[-LATEST:]),
    "The whole record is clearly above 5%": lambda s: (
        wilson(sum(one.is_accepted for one in s), len(s))[0] > 0.05
    ),
}


def comments(random: Random, acceptance: float, first_request: int = 0) -> Iterator[Held]:
    bar = NormalDist().inv_cdf(acceptance)
    for request in count(first_request):
        own = random.gauss() * LIKENESS**0.5
        for _ in range(max(1, round(random.lognormvariate(1, 1)))):
            fate = own + random.gauss() * (1 - LIKENESS) ** 0.5
            yield Held(request, fate < bar, random.random() < 0.1)


def sample_of(random: Random, acceptance: float, size: int, first_request: int = 0) -> list[Held]:
    visible = (one for one in comments(random, acceptance, first_request) if one.is_visible)
    return list(islice(visible, size))


def false_alarms(flag: Flagging, acceptance: float, trials: int) -> float:
    """The share of rules that are flagged at any time in their first hundred verdicts."""
    random = Random(acceptance)
    samples = (sample_of(random, acceptance, CLEAN_RECORD) for _ in range(trials))
    return sum(any(flag(s[: n + 1]) for n in range(len(s))) for s in samples) / trials


def waits(flag: Flagging, acceptance: float, trials: int) -> list[int]:
    """The verdicts until the flag, when a rule at 1% turns bad after a hundred."""
    random, found = Random(acceptance), []
    for _ in range(trials):
        clean = sample_of(random, 0.01, CLEAN_RECORD)
        sample = clean + sample_of(random, acceptance, LONGEST_WAIT, clean[-1].request + 1)
        times = (n for n in range(1, LONGEST_WAIT) if flag(sample[: CLEAN_RECORD + n]))
        found.append(next(times, LONGEST_WAIT))
    return sorted(found)


def coverage(acceptance: float, held: int, trials: int) -> float:
    """How often the interval holds the number of folded findings that would have been accepted."""
    random, covered = Random(f"{acceptance} {held}"), 0
    for _ in range(trials):
        everything = list(islice(comments(random, acceptance), held))
        folded = [one.is_accepted for one in everything if not one.is_visible]
        totals = Counter(one.request for one in everything if one.is_visible)
        accepted = Counter(one.request for one in everything if one.is_visible and one.is_accepted)
        hidden = hidden_among(len(folded), Rate.over((accepted[r], n) for r, n in totals.items()))
        covered += hidden.low <= sum(folded) <= hidden.high
    return covered / trials


def flag_row(name: str, trials: int) -> list[str]:
    alarms = (f"{false_alarms(FLAGS[name], rate, trials):.1%}" for rate in (0.01, 0.05))
    delays = (waits(FLAGS[name], rate, trials) for rate in (0.25, 0.5))
    return [name, *alarms, *(f"{median(d):.0f}, {d[int(0.9 * trials)]}" for d in delays)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    head = ["Flag", "Fires on a rule at 1%", "At 5%", "Verdicts until it fires, at 25%", "At 50%"]
    print_table(head, (flag_row(name, trials) for name in FLAGS))
    rates = 0.01, 0.1, 0.4
    print_table(
        ["Comments held back", *(f"Covered, {rate:.0%} accepted" for rate in rates)],
        ([n, *(f"{coverage(rate, n, trials):.1%}" for rate in rates)] for n in (100, 1000)),
    )


if __name__ == "__main__":
    main()
