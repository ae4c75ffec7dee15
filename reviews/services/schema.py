"""Create or upgrade the database."""

from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection

from reviews.services.locks import SCHEMA, exclusively
from reviews.services.rollups import ensure_triggers


def ensure_schema() -> None:
    """Run any pending migrations, and install the counting triggers if they are missing."""
    # Under the lock, commands that start together migrate one after the other.
    with exclusively(SCHEMA):
        if _apps_behind():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        ensure_triggers()


def finish_migrating() -> None:
    """Install the triggers after `migrate`, unless it left the tables at an older version."""
    if "reviews" not in _apps_behind():
        ensure_triggers()


def _apps_behind() -> set[str]:
    if _every_migration_is_recorded():
        return set()
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return {migration.app_label for migration, _ in plan}


def _every_migration_is_recorded() -> bool:
    """Compare file names with the applied migrations. Loading them would slow every command."""
    if "django_migrations" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        recorded = set(cursor.fetchall())
    return all(
        (app.label, file.stem) in recorded
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[!_~.]*.py")
    )
