"""Update PostgreSQL's planner statistics after many rows are written for a repository.

The planner expects one row for a repository that it has never sampled, and then chooses very slow
joins. Autovacuum would sample the table too late for the job that filled it, and only after a tenth
of the table had changed.
"""

from collections import Counter
from collections.abc import Iterable

from django.db import connection, transaction

# Fewer rows than this are quick to join with any plan.
MANY_ROWS = 200


def note_written(table: str, repo_ids: Iterable[int]) -> None:
    """Run ANALYZE after commit, if these rows make the statistics badly out of date.

    `repo_ids` has the repository of each row that was written.
    """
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
