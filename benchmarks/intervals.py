"""Measure how often the 95% intervals contain the true rate, on simulated teams.

Pull requests differ greatly in size, and the findings on one pull request tend to get the same
verdict. The automatic verdicts are sometimes wrong or missing. The same seed gives the same
figures.
"""

from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random
from statistics import NormalDist, mean
from typing import NamedTuple

from benchmarks.harness import print_table
from reviews.domain.estimates.clusters import Clusters
from reviews.domain.estimates.differences import difference
from reviews.domain.estimates.samples import ALL_TOGETHER, BY_VERDICT, Population, Said, estimate
from reviews.domain.outcomes.rates import Rate
from reviews.domain.outcomes.verdicts import Outcome

_NORMAL = NormalDist()


@dataclass(frozen=True)
class World:
    """One scenario to simulate: a team, and the quality of its automatic verdicts."""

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
    skips_wrong: float = 0
    """How often the person at a spot check cannot tell, when a finding is in fact wrong."""
    skips_right: float = 0

    def skips(self, truth: Outcome) -> float:
        return self.skips_wrong if truth == Outcome.FALSE_POSITIVE else self.skips_right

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
SPOT_CHECK_WORLDS = (
    *WORLDS,
    World("97% accepted", acceptance=0.97),
    World("3% accepted", acceptance=0.03),
    World("A good reader", requests=150, misses=0.05, flatters=0.05, abstains=0.05),
    World("A reader that mostly abstains", abstains=0.8),
    World("8 very alike requests, a poor reader", 8, 15, likeness=0.8, misses=0.25, flatters=0.25),
    World("A tenth are skipped", skips_wrong=0.1, skips_right=0.1),
    World("Half of the wrong ones are skipped", skips_wrong=0.5),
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
    """The results of one scenario with no spot check. Each is a share of the trials."""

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


class Checked(NamedTuple):
    """Means over the trials of one rate. Margins are half of the interval's width."""

    covers: float
    margin: float
    margin_foretold: float
    covers_with_more: float
    margin_with_more: float


def try_spot_checks(world: World, trials: int, seed: int = 1) -> list[Checked]:
    """Acceptance and false positives, from 30 answers and from 60, against the true rates."""
    random = Random(seed)
    results: dict[Outcome, list[tuple[float, ...]]] = defaultdict(list)
    for _ in range(trials):
        findings = list(findings_of(world, authors_in(world, random), random))
        accepted = Counter(one.request for one in findings if one.read == Outcome.ACCEPTED)
        sizes = Counter(one.request for one in findings)
        clusters = Clusters.of((accepted[request], size) for request, size in sizes.items())
        population = Population(Counter(one.read for one in findings), clusters)
        drawn = [
            (one, random.random() < world.skips(one.truth))
            for one in random.sample(findings, min(60, len(findings)))
        ]
        for outcome, strata, truth in (
            (Outcome.ACCEPTED, BY_VERDICT, world.acceptance),
            (Outcome.FALSE_POSITIVE, ALL_TOGETHER, world.false_positives),
        ):
            sample = [
                Said(one.read, one.request, None if is_skipped else one.truth == outcome)
                for one, is_skipped in drawn
            ]
            first, both = (estimate(population, sample[:n], strata, 30) for n in (30, 60))
            assert first and both and first.margin_with_more
            covered = [holds((one.low, one.high), truth) for one in (first, both)]
            margins = first.margin, first.margin_with_more
            results[outcome].append((covered[0], *margins, covered[1], both.margin))
    return [Checked(*map(mean, zip(*rows, strict=True))) for rows in results.values()]


def print_spot_checks(trials: int, seed: int) -> None:
    rows = []
    for world in SPOT_CHECK_WORLDS:
        cells = [world.name]
        for rate in try_spot_checks(world, trials, seed):
            margins = rate.margin, rate.margin_with_more, rate.margin_foretold
            cells.append(f"{rate.covers:.1%}, {rate.covers_with_more:.1%}")
            cells.append("±{:.0f}, ±{:.0f} (±{:.0f})".format(*(100 * one for one in margins)))
        rows.append(cells)
    margins_head = "Margin at 30, 60 (foretold)"
    heads = "Acceptance covered at 30, 60", margins_head, "False positives covered", margins_head
    print_table(["World", *heads], rows)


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
    print_spot_checks(options.trials, options.seed)


if __name__ == "__main__":
    main()
