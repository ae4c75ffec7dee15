"""The database triggers that update `Rollup` whenever a finding or commit is written.

`services.rollups` installs them after every migration. A migration that changes a table or column
that they use must call `drop` first, because neither database can alter what a trigger depends on.
"""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.backends.base.base import BaseDatabaseWrapper

from reviews.models.upkeep.cells import CELL, COUNTED, Counted, adding

# Writers take the change counter anyway. Taking it first keeps two repositories from deadlocking
# on the cells that they share.
TAKE_TURN = "1 FROM reviews_changecounter FOR UPDATE"
_EVENTS = "INSERT", "DELETE", "UPDATE"
_STORED = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT tgname, prosrc FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid "
    "WHERE NOT tgisinternal AND tgenabled IN ('O', 'A') AND pg_table_is_visible(tgrelid)",
}


class Trigger(NamedTuple):
    """One trigger's name, its stored text, and the statements that create it."""

    name: str
    text: str
    """What the database shows of it once it is installed."""
    statements: tuple[str, ...]


def wanted(database: BaseDatabaseWrapper) -> Iterator[Trigger]:
    """Yield the triggers that this database should have."""
    make = _for_each_row if database.vendor == "sqlite" else _for_each_statement
    for counted in COUNTED:
        for event in _EVENTS:
            yield make(f"{counted.table}_{event.lower()}", counted, event)


def faulty(database: BaseDatabaseWrapper) -> list[str]:
    """The names of the triggers that are missing, switched off, or not as they are defined here."""
    with database.cursor() as cursor:
        cursor.execute(_STORED[database.vendor])
        stored = dict(cursor.fetchall())
    return [one.name for one in wanted(database) if stored.get(one.name) != one.text]


def drop(database: BaseDatabaseWrapper) -> None:
    is_sqlite = database.vendor == "sqlite"
    statement = "DROP TRIGGER IF EXISTS {}" if is_sqlite else "DROP FUNCTION IF EXISTS {} CASCADE"
    with database.cursor() as cursor:
        for trigger in wanted(database):
            cursor.execute(statement.format(trigger.name))


def create(database: BaseDatabaseWrapper) -> None:
    with database.cursor() as cursor:
        for trigger in wanted(database):
            for statement in trigger.statements:
                cursor.execute(statement)


def _for_each_row(name: str, counted: Counted, event: str) -> Trigger:
    """Build a SQLite trigger. SQLite has only row-level triggers."""
    add = adding("VALUES " + ", ".join(f"({cell}, 1)" for cell in counted.cells("NEW"))) + ";"
    take = "".join(
        f"UPDATE reviews_rollup SET total = total - 1 WHERE ({CELL}) = ({cell});"
        for cell in counted.cells("OLD")
    )
    moved = " OR ".join(f"OLD.{column} IS NOT NEW.{column}" for column in counted.columns)
    when, condition, body = {
        "INSERT": (event, counted.counts("NEW"), add),
        "DELETE": (event, counted.counts("OLD"), take),
        "UPDATE": (
            f"UPDATE OF {', '.join(counted.columns)}",
            f"({moved}) AND {counted.counts('OLD')}",
            take + add,
        ),
    }[event]
    text = (
        f"CREATE TRIGGER {name} AFTER {when} ON {counted.table} "
        f"FOR EACH ROW WHEN {condition} BEGIN {body} END"
    )
    return Trigger(name, text, (text,))


def _for_each_statement(name: str, counted: Counted, event: str) -> Trigger:
    """Build a PostgreSQL trigger, which totals a statement's rows before it updates the cells.

    PostgreSQL gets slower each time that one transaction updates the same row again.
    """
    old, new = "OLD TABLE AS old_rows", "NEW TABLE AS new_rows"
    gone, come = counted.rows_of("old_rows", -1), counted.rows_of("new_rows")
    moved = f"{counted.rows_of('old_rows')} EXCEPT ALL {come}"
    tables, changed, rows = {
        "INSERT": (new, come, come),
        "DELETE": (old, gone, gone),
        "UPDATE": (f"{old} {new}", moved, f"{gone} UNION ALL {come}"),
    }[event]
    when = f"AFTER {event} ON {counted.table} REFERENCING {tables} FOR EACH STATEMENT"
    text = (
        f"/* {when} */ BEGIN IF EXISTS ({changed}) THEN PERFORM {TAKE_TURN}; "
        f"{adding(counted.summed(rows))}; END IF; RETURN NULL; END"
    )
    # A connection keeps its first plan, which may have been made while a table was empty.
    function = (
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql "
        f"SET enable_seqscan = off SET jit = off AS $${text}$$"
    )
    return Trigger(
        name, text, (function, f"CREATE TRIGGER {name} {when} EXECUTE FUNCTION {name}()")
    )
