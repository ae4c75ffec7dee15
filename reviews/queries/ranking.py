"""Find the largest directories or pull requests, without loading all the others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, Q, TextField, Value
from django.db.models.functions import Cast, Coalesce

from reviews.models import Repository, Rollup
from reviews.queries.counts import REPO, Parts, parts
from reviews.queries.findings import FindingFilter

RANKED = Rollup.Topic.DIRECTORY, Rollup.Topic.PULL_REQUEST


class Place(NamedTuple):
    """A group. The findings that have no key are one group, whatever their repositories."""

    repo_id: int | None
    repo: str | None
    key: Any


class Ranking:
    """The groups by one of the `RANKED` columns: by size, then by repository and key."""

    def __init__(self, filters: FindingFilter, column: str) -> None:
        self.filters, self.column = filters, column
        self.is_number = column == Rollup.Topic.PULL_REQUEST
        # The cells of pull requests do not hold their verdicts.
        is_beyond = self.is_number and filters.given.keys() & {"outcome", "basis", column}
        self.parts = parts(filters, [column, REPO], [] if is_beyond else [column])

    def places(self, start: int, stop: int) -> tuple[list[Place], int]:
        """The groups between two ranks and, if there are any, how many there are in all."""
        sizes, values = self._sizes()
        key = "CAST(NULLIF(label, '') AS BIGINT)" if self.is_number else "NULLIF(label, '')"
        # This is the order of Python's own strings, which is SQLite's too.
        plainly = ' COLLATE "C"' if connection.vendor == "postgresql" else ""
        with connection.cursor() as cursor:
            cursor.execute(
                f"WITH sizes AS (SELECT CASE WHEN label <> '' THEN home END AS home, label, "
                f"SUM(n) AS n FROM ({sizes}) parts GROUP BY 1, 2) "
                f"SELECT home, name, {key}, (SELECT COUNT(*) FROM sizes) FROM sizes "
                f"LEFT JOIN {Repository._meta.db_table} repo ON repo.id = home "
                f"ORDER BY n DESC, COALESCE(name, ''){plainly}, "
                f"{key}{'' if self.is_number else plainly} LIMIT %s OFFSET %s",
                [*values, stop - start, start],
            )
            rows = cursor.fetchall()
        return [Place(*row[:3]) for row in rows], rows[0][3] if rows else 0

    def _sizes(self) -> tuple[str, list[Any]]:
        label = Coalesce(Cast(self.column, TextField()), Value(""), output_field=TextField())
        sources = [
            rows.order_by().values(home=F("repo_id"), label=label, n=Value(1))
            for rows in self.parts.rows
        ]
        if self.parts.cells is not None:
            cells = self.parts.cells.filter(total__gt=0)
            sources.append(cells.values(home=F("scope"), label=F("key"), n=F("total")))
        queries = [source.query.sql_with_params() for source in sources]
        return " UNION ALL ".join(sql for sql, _ in queries), [
            v for _, some in queries for v in some
        ]

    def verdicts(self, places: Sequence[Place]) -> Counter[tuple[Any, ...]]:
        """These groups' findings, by repository id, key, outcome and basis."""
        keys = defaultdict(list)
        for place in places:
            keys[place.repo_id].append(place.key)
        found: Counter[tuple[Any, ...]] = Counter()
        if keys.pop(None, None):
            lacking = Q(**{self.column: None if self.is_number else ""})
            blank = _narrowed(self.parts, lacking, Q(key="")).counts("outcome", "basis")
            found.update({(None, None, *verdict): count for verdict, count in blank.items()})
        if keys:
            source = Parts([self.filters.qs]) if self.is_number else self.parts
            rows = (Q(repo=repo, **{f"{self.column}__in": some}) for repo, some in keys.items())
            cells = (Q(scope=repo, key__in=some) for repo, some in keys.items())
            chosen = _narrowed(source, reduce(or_, rows), reduce(or_, cells))
            found.update(chosen.counts("repo_id", self.column, "outcome", "basis"))
        return found


def _narrowed(whole: Parts, rows: Q, cells: Q) -> Parts:
    kept = None if whole.cells is None else whole.cells.filter(cells)
    return Parts([some.filter(rows) for some in whole.rows], kept, whole.topic)
