"""Create or upgrade the database."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from reviews.services.locks import SCHEMA, exclusively
from reviews.services.rollups import ensure_triggers


def ensure_schema() -> None:
    # Under the lock, commands that start together migrate one after the other.
    with exclusively(SCHEMA):
        if _apps_behind():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        ensure_triggers()


def finish_migrating() -> None:
    """Install the triggers, unless the tables were left older than the ones that they name."""
    if "reviews" not in _apps_behind():
        ensure_triggers()


def _apps_behind() -> set[str]:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return {migration.app_label for migration, _ in plan}
