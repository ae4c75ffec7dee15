"""Find out how a rate's findings are spread over pull requests, which its interval depends on."""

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

# Rollups cannot say how findings are spread over pull requests, so the newest findings are read.
MOST_READ = 5_000
# A group with fewer sampled findings than this uses the clustering of all groups together.
ENOUGH_OF_A_GROUP = 100


class Clustering:
    """Reads the newest findings once, and then gives any grouping of them its `Clusters`."""

    def __init__(
        self, rows: Rows, bases: Sequence[str], columns: Sequence[str], total: int | None = None
    ) -> None:
        """Read the newest of `rows`, with the `columns` that they will be grouped by.

        If `bases` is given, verdicts from other kinds of evidence count as open. Pass `total`, the
        number of rows, if you know it: the database can then stop without scanning for more.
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
    """Name the rates whose total includes such a finding, each with 1 if its count does too."""
    tally = Tally()
    tally.add(outcome, basis)
    rates = {name: getattr(tally, name) for name in RATES}
    return [(name, rate.count) for name, rate in rates.items() if rate.total]
