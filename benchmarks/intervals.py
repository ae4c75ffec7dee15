"""Simulate teams whose true rates are known, and count how often the intervals tell the truth.

Findings come in requests of very unequal size, the findings on one request fare alike, and a reader
that errs and abstains gives the verdicts. The same seed gives the same figures.
"""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random
from statistics import NormalDist, mean
from typing import NamedTuple

from benchmarks.harness import print_table
from reviews.domain.estimates.differences import difference
from reviews.domain.outcomes.rates import Rate
from reviews.domain.outcomes.verdicts import Outcome

_NORMAL = NormalDist()


@dataclass(frozen=True)
class World:
    name: str
    requests: int = 30
    typical_size: float = 6
    """The median number of one reviewer's findings on a request. Some have ten times as many."""
    acceptance: float = 0.65
    likeness: float = 0.4
    """How much of a finding's fate, on a normal scale, is its request's."""
    shared: float = 0.5
    """How much of that is the same for every reviewer, as the author's habits are."""
    wrong_if_refused: float = 0.35
    misses: float = 0.08
    """How often the reader takes an accepted finding for an ignored one."""
    flatters: float = 0.15
    """How often it takes any other finding for an accepted one."""
    abstains: float = 0.15

    @property
    def false_positives(self) -> float:
        return (1 - self.acceptance) * self.wrong_if_refused

    @property
    def acceptance_as_read(self) -> float:
        return self.acceptance * (1 - self.misses) + (1 - self.acceptance) * self.flatters


WORLDS = (
    World("30 requests"),
    World("2 requests of about 100 findings", requests=2, typical_size=100),
    World("8 requests", requests=8, typical_size=15),
    World("150 requests", requests=150, typical_size=4),
    World("Findings on a request fare very alike", likeness=0.8),
    World("Findings are independent", likeness=0),
    World("Reviewers fare differently on a request", shared=0),
    World("90% accepted", acceptance=0.9),
    World("15% accepted", acceptance=0.15),
    World("A poor reader", misses=0.25, flatters=0.25, abstains=0.4),
)


class Simulated(NamedTuple):
    request: int
    truth: Outcome
    read: Outcome


def findings_of(world: World, authors: list[float], random: Random) -> Iterator[Simulated]:
    """One reviewer's findings. `authors` has the part of each request's fate that all share."""
    bar = _NORMAL.inv_cdf(world.acceptance)
    for request, author in enumerate(authors):
        fate = world.shared**0.5 * author + (1 - world.shared) ** 0.5 * random.gauss()
        for _ in range(max(1, round(world.typical_size * random.lognormvariate(0, 0.9)))):
            draw = world.likeness**0.5 * fate + (1 - world.likeness) ** 0.5 * random.gauss()
            if draw < bar:
                truth, is_read_accepted = Outcome.ACCEPTED, random.random() >= world.misses
            else:
                is_wrong = random.random() < world.wrong_if_refused
                truth = Outcome.FALSE_POSITIVE if is_wrong else Outcome.IGNORED
                is_read_accepted = random.random() < world.flatters
            read = Outcome.ACCEPTED if is_read_accepted else Outcome.IGNORED
            yield Simulated(
                request, truth, Outcome.OPEN if random.random() < world.abstains else read
            )


def authors_in(world: World, random: Random) -> list[float]:
    return [random.gauss() for _ in range(world.requests)]


def as_read(findings: Iterable[Simulated]) -> dict[int, tuple[int, int]]:
    """For each request, the findings that were read as accepted, and those that were decided."""
    requests: dict[int, list[bool]] = defaultdict(list)
    for finding in findings:
        if finding.read != Outcome.OPEN:
            requests[finding.request].append(finding.read == Outcome.ACCEPTED)
    return {request: (sum(read), len(read)) for request, read in requests.items()}


def holds(interval: tuple[float, float] | None, truth: float) -> bool:
    return interval is not None and interval[0] <= truth <= interval[1]


class Tried(NamedTuple):
    """Each is a share of the trials."""

    independent_covers: float
    clustered_covers: float
    equals_called_different: float
    gap_found: float


def try_rates(world: World, trials: int, seed: int = 1, gap: float = 0.2) -> Tried:
    """Without a spot check, an interval can only hold the rate as the reader sees it."""
    random, results = Random(seed), []
    worse = world.acceptance - gap if world.acceptance > 0.5 else world.acceptance + gap
    for _ in range(trials):
        authors = authors_in(world, random)
        one, equal, other = (
            as_read(findings_of(reviewer, authors, random))
            for reviewer in (world, world, replace(world, acceptance=worse))
        )
        rate, truth = Rate.over(one.values()), world.acceptance_as_read
        gaps = [difference(one, rival) for rival in (equal, other)]
        covered = holds(rate.interval, truth), holds(rate.clustered_interval, truth)
        results.append((*covered, *(bool(found and found.is_clear) for found in gaps)))
    return Tried(*map(mean, zip(*results, strict=True)))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print_table(
        [
            "World",
            "Covered, taking findings as independent",
            "Covered, allowing for requests",
            "Equal reviewers called different",
            "A gap of 20 points found",
        ],
        [
            [world.name, *(f"{x:.1%}" for x in try_rates(world, options.trials, options.seed))]
            for world in WORLDS
        ],
    )


if __name__ == "__main__":
    main()
