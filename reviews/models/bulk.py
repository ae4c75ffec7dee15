"""Read and insert many rows with raw SQL, where the ORM would be too slow."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, groupby, islice, repeat
from operator import itemgetter
from typing import Any, TypeVar

from django.db import connection, models
from pydantic_core import to_json

from reviews.models.upkeep.statistics import note_written

T = TypeVar("T")
ROWS_AT_ONCE = 2000
_ROWS_IN_A_STATEMENT = 50


def chunks(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Split items into lists of `size`. Any SQLite build accepts two `IN` lists of the default."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def rows_with(
    model: type[models.Model], column: str, values: Iterable[str], *columns: str
) -> Iterator[tuple[Any, ...]]:
    """Select text and number columns from the rows whose `column` has one of these values.

    This bypasses the scope, and includes staged rows. It exists because, for 100,000 values, the
    ORM takes longer to build its queries than the database takes to run them.
    """
    quote = connection.ops.quote_name
    select = f"SELECT {', '.join(map(quote, columns))} FROM {quote(model._meta.db_table)}"
    with connection.cursor() as cursor:
        for some in chunks(values):
            cursor.execute(f"{select} WHERE {quote(column)} IN ({_places(len(some))})", some)
            yield from cursor.fetchall()


class JsonText(str):
    """A value for a JSON column of `insert` that is encoded already."""

    __slots__ = ()


def insert(
    model: type[models.Model], rows: Iterable[Mapping[str, Any]], replace_on: Sequence[str] = ()
) -> None:
    """Insert rows, several times faster than `bulk_create`.

    All rows must have the same keys, and other columns get their defaults. An existing row is left
    unchanged, unless `replace_on` names its unique columns. Then its given columns are updated.
    """
    for some in chunks(rows, ROWS_AT_ONCE):
        _insert(model, some, replace_on)


def _insert(
    model: type[models.Model], rows: Sequence[Mapping[str, Any]], replace_on: Sequence[str]
) -> None:
    quote = connection.ops.quote_name
    fields = {field.attname: field for field in model._meta.concrete_fields}
    given = list(rows[0])
    others = [f for name, f in fields.items() if name not in given and not f.primary_key]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
    names = [quote(name) for name in (*given, *(field.attname for field in others))]
    into = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(names)})"
    conflict = "ON CONFLICT DO NOTHING"
    if replace_on:
        updates = ", ".join(f"{name} = excluded.{name}" for name in names[: len(given)])
        conflict = f"ON CONFLICT ({', '.join(map(quote, replace_on))}) DO UPDATE SET {updates}"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            columns = [_for_sqlite(fields[name], map(itemgetter(name), rows)) for name in given]
            values = zip(*columns, *map(repeat, defaults), strict=False)
            for size, statements in _grouped(values, len(names)):
                listed = ", ".join([f"({_places(len(names))})"] * size)
                cursor.executemany(f"{into} VALUES {listed} {conflict}", statements)
            return
        if replace_on:
            # One statement may not change a row twice.
            rows = list({itemgetter(*replace_on)(row): row for row in rows}.values())
        texts = [_for_postgres(fields[name], map(itemgetter(name), rows)) for name in given]
        read = [f"(r ->> {n})::{_kind_of(fields[name])}" for n, name in enumerate(given)]
        read += (f"%s::{_kind_of(field)}" for field in others)
        # The driver quotes one JSON text many times quicker than it does each value.
        cursor.execute(
            f"{into} SELECT {', '.join(read)} FROM jsonb_array_elements(%s::jsonb) AS r {conflict}",
            [*defaults, to_json(list(zip(*texts, strict=True))).decode()],
        )
    if "repo_id" in given:
        note_written(model._meta.db_table, map(itemgetter("repo_id"), rows))


def _grouped(rows: Iterable[tuple[Any, ...]], width: int) -> Iterator[tuple[int, list[list[Any]]]]:
    """Group rows into multi-row statements, which SQLite runs in a quarter less time."""
    most = connection.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // width
    for size, groups in groupby(chunks(rows, min(most, _ROWS_IN_A_STATEMENT)), len):
        yield size, [list(chain.from_iterable(group)) for group in groups]


def _places(count: int) -> str:
    return ", ".join(["%s"] * count)


def _kind_of(field: "models.Field[Any, Any]") -> str:
    """Return a column's SQL type without its length, so that a cast never truncates text."""
    return (field.cast_db_type(connection) or "").partition("(")[0]


_to_json = json.JSONEncoder(ensure_ascii=False).encode


def _json_text(value: object) -> str | None:
    if value is None or isinstance(value, JsonText):
        return value
    return "[]" if value == [] else _to_json(value)


def _for_sqlite(field: "models.Field[Any, Any]", values: Iterable[Any]) -> Iterable[Any]:
    match field.get_internal_type():
        case "JSONField":
            return map(_json_text, values)
        case "UUIDField":
            return (field.get_db_prep_save(value, connection) for value in values)
        # The findings of a run share their dates.
        case "DateTimeField":
            return map(cache(connection.ops.adapt_datetimefield_value), values)
        case "DateField":
            return map(cache(connection.ops.adapt_datefield_value), values)
    return values


def _for_postgres(field: "models.Field[Any, Any]", values: Iterable[Any]) -> Iterable[Any]:
    match field.get_internal_type():
        case "JSONField":
            return map(_json_text, values)
        case "BinaryField":
            return (None if value is None else f"\\x{value.hex()}" for value in values)
    return values
