"""Count the rows that a filter selects, quickly and exactly.

Whole weeks are counted from the `Rollup` table, whose rows are called cells. Partial weeks, and
filters that the rollups do not cover, are counted from the rows themselves. Start with `counts`.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Sum

from reviews.models import Repository, Rollup
from reviews.models.columns import week_of
from reviews.models.upkeep.cells import LEVELS, Level
from reviews.models.upkeep.rollups import ALL_REPOSITORIES, ALL_TIME
from reviews.queries.filters import NameFilter, Rows, ScopedFilter
from reviews.queries.sparse import read_in_bulk
from reviews.scoping import current

REPO = "repo__name"
# The filters that a repository's index of findings answers without reading a row.
_INDEXED = {"reviewer_kind", "counted", "outcome", "basis", "category", "severity"}
_SHARED = {REPO, "week", "reviewer_kind", "counted", "outcome", "basis"}


class Parts(NamedTuple):
    """What a filter selects, divided between rollups and the table. No row is in two parts."""

    rows: list[Rows]
    cells: Rows | None = None
    topic: str = ""

    def counts(self, *columns: str) -> Counter[tuple[Any, ...]]:
        found: Counter[tuple[Any, ...]] = Counter()
        if self.cells is not None:
            names = {self.topic: "key", REPO: "scope", "repo_id": "scope"}
            found = _grouped(self.cells, [names.get(c, c) for c in columns], Sum("total"))
            found = _with_names(found, columns.index(REPO)) if REPO in columns else found
        for rows in self.rows:
            found.update(_grouped(rows, columns, Count("*")))
        return +found


def counts(filters: ScopedFilter, *columns: str) -> Counter[tuple[Any, ...]]:
    """The number of rows for each combination of values in these columns."""
    return parts(filters, columns, filters.topics).counts(*columns)


def parts(
    filters: ScopedFilter,
    columns: Collection[str],
    topics: Iterable[str],
    among: Collection[Any] = (),
) -> Parts:
    """Split a count between the table and the smallest rollup that can answer it.

    A rollup topic can answer if its cells have all the `columns` and everything that is filtered
    by. `among` limits the cells to these repository IDs.
    """
    wanted = filters.by_column()
    # A name filter also matches part of a name, which rollups cannot do.
    is_exact = not any(isinstance(filters.filters[name], NameFilter) for name in filters.given)
    usable = [t for t in topics if {t, *_SHARED}.issuperset([*wanted, *columns])]
    start, end = filters.span
    # The whole weeks in the span. Its ragged ends are short, and are read from the table.
    first = start and _monday(start + timedelta(weeks=1, microseconds=-1))
    last = end and _monday(end)
    if not (usable and is_exact) or (first and last and first >= last):
        return Parts([filters.qs])

    repo = filters.given.get("repo", "")
    repos = Repository.objects.filter(name=repo) if repo else Repository.objects.all()
    is_by_repo = bool(repo) or REPO in columns or not current.sees_everything()
    least = Level(is_by_repo, bool(first or last) or "week" in columns)
    topic = min(usable, key=lambda one: _level_of(one, least))
    # Given a subquery for a scope's repositories, PostgreSQL would read every repository's cells.
    among = among or (() if repo else current.visible() or ())
    cells = _cells(topic, least, among or repos.order_by().values("pk"), first).filter(
        **{f"{'key' if name == topic else name}__in": values for name, values in wanted.items()}
    )
    ends = [span for span in ((start, first), (last, end)) if span[0] != span[1]]
    cells = cells.filter(week__lt=last.date()) if last else cells
    return Parts([filters.between(*span) for span in ends], cells, topic)


def _level_of(topic: str, least: Level) -> Level:
    return min(one for one in LEVELS[topic] if one.covers(least))


def _cells(topic: str, least: Level, repos: Iterable[Any], first: datetime | None) -> Rows:
    """Select a topic's rollup rows, at the coarsest level that can still answer the query."""
    level = _level_of(topic, least)
    cells = Rollup.objects.filter(topic=topic)
    cells = cells.filter(scope__in=repos) if level.by_repo else cells.filter(scope=ALL_REPOSITORIES)
    if not level.by_week:
        return cells.filter(week=ALL_TIME)
    if first and first.date() > ALL_TIME:
        return cells.filter(week__gte=first.date())
    return cells.filter(week__gt=ALL_TIME)


def _with_names(found: Counter[tuple[Any, ...]], at: int) -> Counter[tuple[Any, ...]]:
    """Put each repository's name in place of its id."""
    names = dict(Repository.objects.order_by().values_list("pk", "name"))
    return Counter(
        {
            (*row[:at], names[row[at]], *row[at + 1 :]): n
            for row, n in found.items()
            if row[at] in names
        }
    )


def _monday(moment: datetime) -> datetime:
    return datetime.combine(week_of(moment), time.min, UTC)


def _grouped(rows: Rows, columns: Sequence[str], total: Count | Sum) -> Counter[tuple[Any, ...]]:
    if not columns:
        return Counter({(): rows.aggregate(n=total)["n"] or 0})
    grouped = rows.order_by().values_list(*columns).annotate(n=total)
    return Counter({row[:-1]: row[-1] for row in grouped})


class Listed:
    """The rows of a list page, in the form that Django's paginator takes.

    An index picks each page's primary keys, and only those rows are read. With `split_by`, the
    query that counts the rows also groups them by that column, so `split` costs no further query.
    """

    def __init__(self, filters: ScopedFilter, split_by: str = "") -> None:
        self.filters, self.split_by = filters, split_by

    @cached_property
    def split(self) -> Counter[Any]:
        """The number of rows for each value of the `split_by` column."""
        return Counter({value: n for (value,), n in counts(self.filters, self.split_by).items()})

    def __len__(self) -> int:
        return (self.split if self.split_by else counts(self.filters)).total()

    def __getitem__(self, page: slice) -> list[Any]:
        found = self.filters.qs
        # The triage queue, which has no topics, has an order and an index of its own.
        is_indexed = self.filters.topics and self.filters.by_column().keys() <= _INDEXED
        if is_indexed and "repo" not in self.filters.given:
            found = read_in_bulk(found)
        keys = list(found.values_list("pk", flat=True)[page])
        rows = self.filters.queryset.order_by().in_bulk(keys)
        return [rows[key] for key in keys if key in rows]
