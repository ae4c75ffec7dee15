"""Keep the rollups exact: install their triggers, and count many rows at once."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import QuerySet, Value

from reviews.models import Finding
from reviews.models.upkeep import triggers
from reviews.models.upkeep.cells import CELL, COUNTED, FINDINGS, adding

_ARRAYS = "bigint", "text", "date", "text", "boolean", "text", "text", "text", "integer"


class Cell(NamedTuple):
    """A row of `Rollup`, with its values as the database gave them."""

    scope: int
    topic: str
    week: date | str
    reviewer_kind: str
    counted: bool
    outcome: str
    basis: str
    key: str
    total: int


def ensure_triggers() -> None:
    """Install the triggers and count every row again, unless they are already as defined.

    Both happen in one transaction, so after a kill the next call does it all again.
    """
    if not triggers.faulty(connection):
        return
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            tables = ", ".join(counted.table for counted in COUNTED)
            cursor.execute(f"LOCK TABLE {tables}, reviews_rollup")
        triggers.drop(connection)
        triggers.create(connection)
        cursor.execute("DELETE FROM reviews_rollup")
        for counted in COUNTED:
            cells = counted.summed(counted.rows_of(counted.table))
            cursor.execute(f"INSERT INTO reviews_rollup ({CELL}, total) {cells}")


def cells_of(findings: QuerySet[Finding]) -> list[Cell]:
    """Compute what these findings, staged or not, add to the rollups.

    It writes and locks nothing.
    """
    if findings.query.is_empty():
        return []
    columns = findings.order_by().values(*FINDINGS.columns, n=Value(1))
    rows, values = columns.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(FINDINGS.summed(rows), values)
        return list(map(Cell._make, cursor.fetchall()))


def add(cells: Sequence[Cell], sign: int = 1) -> None:
    """Add cells to the rollups, or subtract them with `sign=-1`.

    Call it in the transaction that reveals staged findings, or that hides findings.
    """
    if not cells:
        return
    rows = [(*cell[:-1], sign * cell.total) for cell in cells]
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(adding(f"VALUES ({', '.join(['%s'] * len(Cell._fields))})"), rows)
            return
        cursor.execute(f"SELECT {triggers.TAKE_TURN}")
        arrays = ", ".join(f"%s::{kind}[]" for kind in _ARRAYS)
        columns = list(map(list, zip(*rows, strict=True)))
        cursor.execute(adding(f"SELECT * FROM unnest({arrays})"), columns)
