"""Find the largest directories or pull requests, without loading all the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, Q, Sum, TextField, Value
from django.db.models.functions import Cast, Coalesce

from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Finding, Repository, Rollup
from reviews.queries.counts import REPO, Parts, parts
from reviews.queries.filters import Rows
from reviews.queries.findings import FindingFilter

RANKED = Rollup.Topic.DIRECTORY, Rollup.Topic.PULL_REQUEST


class Place(NamedTuple):
    """Identifies one directory or pull request. All findings that have none form a single group."""

    repo_id: int | None
    repo: str | None
    key: Any


class Ranking:
    """Ranks directories or pull requests by number of findings, then by repository and key."""

    def __init__(self, filters: FindingFilter, column: str) -> None:
        self.filters, self.column = filters, column
        self.is_number = column == Rollup.Topic.PULL_REQUEST
        # The cells of pull requests do not hold their verdicts.
        is_beyond = self.is_number and filters.given.keys() & {"outcome", "basis", column}
        self.parts = parts(filters, [column, REPO], [] if is_beyond else [column])

    def places(self, start: int, stop: int) -> tuple[list[Place], int]:
        """Return the groups from rank `start` to `stop`, and the total number (0 if none is
        returned).
        """
        sizes, values = self._sizes()
        # This is the order of Python's own strings, which is SQLite's too.
        plainly = ' COLLATE "C"' if connection.vendor == "postgresql" else ""
        key = "CAST(NULLIF(label, '') AS BIGINT)" if self.is_number else "NULLIF(label, '')"
        with connection.cursor() as cursor:
            cursor.execute(
                f"WITH sizes AS ({sizes}) "
                f"SELECT repo.id, name, {key}, (SELECT COUNT(*) FROM sizes) "
                f"FROM sizes LEFT JOIN {Repository._meta.db_table} repo ON repo.id = home "
                f"ORDER BY n DESC, COALESCE(name, ''){plainly}, "
                f"{key}{'' if self.is_number else plainly} LIMIT %s OFFSET %s",
                [*values, stop - start, start],
            )
            rows = cursor.fetchall()
        places = [Place(repo_id, repo, key) for repo_id, repo, key, _groups in rows]
        # Every row carries the same number of groups.
        return places, next((groups for *_place, groups in rows), 0)

    def _sizes(self) -> tuple[str, list[Any]]:
        """A query for each group's repository (`home`), key as text (`label`) and size (`n`)."""
        if (cells := self._one_cell_each()) is not None:
            named = cells.filter(outcome="").values(home=F("scope"), label=F("key"), n=F("total"))
            named_sql, values = _union([named])
            blank, more = _union([cells.filter(self._blank_cells).values(n=F("total"))])
            rest = f"SELECT 0, '', SUM(n) FROM ({blank}) parts GROUP BY 1 HAVING SUM(n) > 0"
            return f"{named_sql} UNION ALL {rest}", [*values, *more]
        pieces, values = _union(list(self._pieces()))
        # SQLite sorts much quicker by a first column that is never null.
        home = "CASE WHEN label = '' THEN 0 ELSE home END AS home"
        return f"SELECT {home}, label, SUM(n) AS n FROM ({pieces}) parts GROUP BY 1, 2", values

    def _one_cell_each(self) -> Rows | None:
        """Return the rollup rows if each pull request has exactly one, so that no sum is needed."""
        given, cells = self.filters.given, self.parts.cells
        is_one = len(given.get("kind", ())) == 1 and "counted" in given
        if cells is None or not (self.is_number and is_one) or any(self.filters.span):
            return None
        return cells.filter(total__gt=0)

    def _pieces(self) -> Iterator[Rows]:
        label = Coalesce(Cast(self.column, TextField()), Value(""), output_field=TextField())
        for rows in self.parts.rows:
            yield rows.order_by().values(home=F("repo_id"), label=label, n=Value(1))
        if self.parts.cells is not None:
            cells = self.parts.cells.filter(total__gt=0).values(home=F("scope"), label=F("key"))
            # A directory has many cells, and summing them first is quicker.
            yield cells.annotate(n=F("total") if self.is_number else Sum("total"))

    @property
    def _blank_cells(self) -> Q:
        # Naming every outcome lets the key's index skip the cells of pull requests.
        return Q(key="", outcome__in=list(Outcome)) if self.is_number else Q(key="")

    def verdicts(self, places: Sequence[Place]) -> Counter[tuple[Any, ...]]:
        """Counts by repository id, key, outcome and basis, for these groups and maybe others."""
        keys = defaultdict(list)
        for place in places:
            keys[place.repo_id].append(place.key)
        found: Counter[tuple[Any, ...]] = Counter()
        if keys.pop(None, None):
            lacking = Q(**{self.column: None if self.is_number else ""})
            blank = _narrowed(self.parts, lacking, self._blank_cells).counts("outcome", "basis")
            found.update({(None, None, *verdict): count for verdict, count in blank.items()})
        if keys:
            found.update(self._holding(keys).counts("repo_id", self.column, "outcome", "basis"))
        return found

    def _holding(self, keys: Mapping[int | None, list[Any]]) -> Parts:
        if not self.is_number:
            names = set().union(*keys.values())
            theirs = parts(self.filters, [self.column, REPO], [self.column], among=keys)
            return _narrowed(theirs, Q(repo__in=keys, directory__in=names), Q(key__in=names))
        # The ids come first, or SQLite would read all findings of the repository or the period.
        pairs = (Q(repo=repo, pull_request__in=some) for repo, some in keys.items())
        ids = Finding.objects.filter(reduce(or_, pairs)).values("pk")
        anywhere = copy(self.filters)
        anywhere.given = {name: to for name, to in self.filters.given.items() if name != "repo"}
        return Parts([anywhere.between(*self.filters.span).filter(pk__in=ids)])


def _union(sources: list[Rows]) -> tuple[str, list[Any]]:
    queries = [source.query.sql_with_params() for source in sources]
    return " UNION ALL ".join(sql for sql, _ in queries), [v for _, some in queries for v in some]


def _narrowed(whole: Parts, rows: Q, cells: Q) -> Parts:
    kept = None if whole.cells is None else whole.cells.filter(cells)
    return Parts([some.filter(rows) for some in whole.rows], kept, whole.topic)
