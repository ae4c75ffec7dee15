"""Measure how often the Effects page finds a real effect, and how often it claims a false one.

It simulates rules whose true effect is known. Pull requests differ greatly in size, and the
comments that match a rule come in clumps. Every run gives the same figures.
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from benchmarks.harness import print_table
from reviews.effects.weighing import Change, Frequency, Result, ratio, weigh

CLAIMS = Result.STOPPED, Result.FEWER


@dataclass(frozen=True)
class World:
    """One scenario to simulate."""

    name: str
    before: int = 60
    after: int = 30
    rate: float = 1
    """The comments that the rule is about, for each request. There are three others."""
    clumping: float = 0.7
    """The shape of a gamma distribution. The lower, the fewer requests have most of them."""
    activity: float = 1
    """How much the reviewer says afterwards, of every kind, for reasons of its own."""


WORLDS = (
    World("60 requests before, 30 after"),
    World("10 after", after=10),
    World("10 before, 100 after", before=10, after=100),
    World("200 before, 200 after", before=200, after=200),
    World("One such comment in 5 requests", rate=0.2),
    World("Five such comments in a request", rate=5),
    World("A few requests have nearly all", clumping=0.1),
    World("No clumps", clumping=100),
    World("The reviewer says half as much of everything", activity=0.5),
    World("The reviewer runs, and finds nothing at all", activity=0),
)


def poisson(random: Random, mean: float) -> int:
    count, waited = 0, random.expovariate(1)
    while waited < mean:
        count, waited = count + 1, waited + random.expovariate(1)
    return count


def requests(
    random: Random, world: World, count: int, own: float, others: float
) -> list[tuple[int, int]]:
    rows = []
    for _ in range(count):
        size = random.gammavariate(2, 1 / 2)
        clump = random.gammavariate(world.clumping, 1 / world.clumping)
        mine = poisson(random, own * world.rate * size * clump)
        rows.append((mine, poisson(random, 3 * others * size)))
    return rows


def looks(random: Random, world: World, left: float) -> Iterator[Change]:
    """What is said at the end, then after every earlier fifth request. `left` is what remains."""
    before = requests(random, world, world.before, 1, 1)
    after = requests(random, world, world.after, left * world.activity, world.activity)
    own, others = map(Frequency.of, zip(*before, strict=True))
    for count in range(world.after, 0, -5):
        own_after, others_after = map(Frequency.of, zip(*after[:count], strict=True))
        yield weigh(own, own_after, ratio(others, others_after))


def results(world: World, left: float, trials: int) -> Counter[Result]:
    random = Random(f"{world.name} {left}")
    return Counter(next(looks(random, world, left)).result for _ in range(trials))


def row(world: World, trials: int) -> list[str]:
    random = Random(f"{world.name} 1")
    ever = sum(any(c.result in CLAIMS for c in looks(random, world, 1)) for _ in range(trials))
    same, halved, tenth, none = (results(world, left, trials) for left in (1, 0.5, 0.1, 0))
    claims = [sum(said[result] for result in CLAIMS) for said in (same, halved, tenth, none)]
    counts = claims[0], ever, *claims[1:], same[Result.NO_CHANGE], halved[Result.NO_CHANGE]
    return [world.name, *(f"{count / trials:.1%}" for count in counts)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    head = ["World", "No effect, claimed", "No effect, claimed at any look", "Halved, found"]
    head += ["A tenth left, found", "None left, found"]
    head += ['No effect, "no change"', 'Halved, "no change"']
    print_table(head, (row(world, trials) for world in WORLDS))


if __name__ == "__main__":
    main()
