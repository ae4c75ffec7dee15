"""List the findings of unfinished imports, and count findings by more of their columns."""

from importlib import import_module
from typing import Any

from django.db import migrations, models

FIRST_TOPICS = "category", "severity", "status"


def drop_triggers(apps: Any, editor: Any) -> None:
    """The new ones are installed, and the rows counted again, once every migration has run."""
    is_sqlite = editor.connection.vendor == "sqlite"
    statement = "DROP TRIGGER IF EXISTS {}" if is_sqlite else "DROP FUNCTION IF EXISTS {} CASCADE"
    for table in "reviews_finding", "reviews_commit":
        for event in "insert", "delete", "update":
            editor.execute(statement.format(f"{table}_{event}"))


def create_first_triggers(apps: Any, editor: Any) -> None:
    import_module("reviews.migrations.0002_rollup_triggers").create(apps, editor)


def store_in_key_order(apps: Any, editor: Any) -> None:
    """SQLite then reads and writes one tree for each cell, and not an index and a table."""
    if editor.connection.vendor == "sqlite":
        create, _ = editor.table_sql(apps.get_model("reviews", "Rollup"))
        editor.execute("ALTER TABLE reviews_rollup RENAME TO reviews_rollup_before")
        editor.execute(f"{create} WITHOUT ROWID")
        columns = 'scope, topic, week, reviewer_kind, counted, outcome, basis, "key", total'
        editor.execute(
            f"INSERT INTO reviews_rollup ({columns}) SELECT {columns} FROM reviews_rollup_before"
        )
        editor.execute("DROP TABLE reviews_rollup_before")


def keep_first_topics(apps: Any, editor: Any) -> None:
    drop_triggers(apps, editor)
    apps.get_model("reviews", "Rollup").objects.exclude(topic__in=FIRST_TOPICS).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0009_lanes"),
    ]

    operations = [
        migrations.RunPython(drop_triggers, create_first_triggers),
        migrations.CreateModel(
            name="StagedFinding",
            fields=[
                ("id", models.CharField(max_length=12, primary_key=True, serialize=False)),
                ("artifact_id", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.AlterField(
            model_name="rollup",
            name="key",
            field=models.TextField(),
        ),
        migrations.AlterField(
            model_name="rollup",
            name="topic",
            field=models.CharField(
                choices=[
                    ("category", "Category"),
                    ("severity", "Severity"),
                    ("reviewer", "Reviewer"),
                    ("model", "Model"),
                    ("rule", "Rule"),
                    ("directory", "Directory"),
                    ("pull_request", "Pull Request"),
                    ("status", "Status"),
                ],
                max_length=16,
            ),
        ),
        migrations.RunPython(store_in_key_order, keep_first_topics),
    ]
