"""Count findings by placement, and keep deleted ones out of triage without reading rows."""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from reviews.models.upkeep import triggers


def drop_triggers(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """From here on they name `placement`, which older tables lack."""
    triggers.drop(editor.connection)


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0017_placements"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="finding",
            name="finding_triage",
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
                    ("placement", "Placement"),
                    ("verdict", "Verdict"),
                    ("status", "Status"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                condition=models.Q(("outcome", "open")),
                fields=[
                    "-unread_reply",
                    "-first_seen",
                    "id",
                    "outcome",
                    "basis",
                    "category",
                    "severity",
                    "reviewer",
                    "reviewer_kind",
                    "suppressed",
                    "absent",
                    "repo",
                    "deleted",
                ],
                name="finding_triage",
            ),
        ),
        migrations.RunPython(migrations.RunPython.noop, drop_triggers),
    ]
