"""Keep PostgreSQL's planner aware of a repository that has just been filled.

The planner expects one row for a repository that it has never sampled, and then joins two such
tables by comparing every pair of rows. Autovacuum samples a table too late for the job that filled
it, and not at all until a tenth of the table has changed.
"""

from collections import Counter
from collections.abc import Iterable

from django.db import connection, transaction

# Fewer rows than this are quick to join with any plan.
MANY_ROWS = 200


def note_written(table: str, repo_ids: Iterable[int]) -> None:
    """Call this with the repository of each row that was written to the table."""
    [(repo_id, written)] = Counter(repo_ids).most_common(1)
    if written >= MANY_ROWS:
        transaction.on_commit(lambda: _sample_if_unknown(table, repo_id, written), robust=True)


def _sample_if_unknown(table: str, repo_id: int, written: int) -> None:
    name = connection.ops.quote_name(table)
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN (FORMAT JSON) SELECT FROM {name} WHERE repo_id = %s", [repo_id])
        if cursor.fetchone()[0][0]["Plan"]["Plan Rows"] < written / 2:
            # This blocks no reader or writer, and does not wait for a vacuum.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {name} (repo_id)")
