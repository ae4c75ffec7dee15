"""Learn how the findings behind some rates fall into requests, so that intervals allow for it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from reviews.domain.estimates.clusters import Clusters
from reviews.domain.outcomes.rates import RATES, Tally
from reviews.domain.outcomes.verdicts import Outcome
from reviews.queries.filters import Rows
from reviews.queries.sparse import read_in_bulk

# Requests cannot be rolled up, so a longer history is judged by this many of its newest findings.
MOST_READ = 5_000
# A group with fewer of its findings among those borrows the pattern of all the groups.
ENOUGH_OF_A_GROUP = 100


class Clustering:
    """Reads the findings once, and can then serve several groupings of them."""

    def __init__(
        self, rows: Rows, bases: Sequence[str], columns: Sequence[str], total: int | None = None
    ) -> None:
        """Verdicts count as open unless their basis is among `bases`, if any are given.

        Knowing the `total` of the rows spares a search through the whole table for more.
        """
        self.columns = list(columns)
        newest = read_in_bulk(rows).order_by("-first_seen")
        place = "id", "repo_id", "pull_request", "change", "outcome", "basis"
        self.found: Counter[tuple[Hashable, str, str, tuple[Any, ...]]] = Counter()
        most = MOST_READ if total is None else min(total, MOST_READ)
        for row in newest.values_list(*place, *columns)[:most]:
            id, repo_id, number, change, outcome, basis = row[: len(place)]
            if bases and basis not in bases:
                outcome, basis = Outcome.OPEN, ""
            self.found[(repo_id, number or change or id), outcome, basis, row[len(place) :]] += 1

    def describe(
        self,
        tallies: Iterable[tuple[Hashable, Tally]],
        group_of: Callable[..., Hashable],
        *columns: str,
    ) -> None:
        """Give each tally its clusters. `group_of` takes a finding's values of these columns."""
        places = [self.columns.index(column) for column in columns]
        group = cache(lambda values: group_of(*(values[place] for place in places)))
        sums: dict[tuple[Hashable, str], dict[Hashable, tuple[int, int]]] = defaultdict(dict)
        for (request, outcome, basis, values), findings in self.found.items():
            key = group(values)
            for name, count in _counted_in(outcome, basis):
                requests = sums[key, name]
                counted, total = requests.get(request, (0, 0))
                requests[request] = counted + count * findings, total + findings

        @cache
        def borrowed(name: str) -> Clusters:
            pairs = (pair for key, some in sums.items() if key[1] == name for pair in some.values())
            return replace(Clusters.of(pairs), is_borrowed=True)

        for key, tally in tallies:
            for name in RATES:
                own = Clusters.of(sums.get((key, name), {}).values())
                is_enough = own.total >= min(getattr(tally, name).total, ENOUGH_OF_A_GROUP)
                tally.clusters[name] = own if is_enough else borrowed(name) or borrowed("coverage")


@cache
def _counted_in(outcome: str, basis: str) -> list[tuple[str, int]]:
    """The rates that are taken over such a finding, each with 1 if it also counts it."""
    tally = Tally()
    tally.add(outcome, basis)
    rates = {name: getattr(tally, name) for name in RATES}
    return [(name, rate.count) for name, rate in rates.items() if rate.total]
