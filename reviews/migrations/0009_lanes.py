"""Give a job a subject and a lane, and let a repository be removed a part at a time."""

from typing import Any

from django.db import migrations, models


def forget_new_jobs(apps: Any, schema_editor: Any) -> None:
    """The earlier release can neither run these jobs nor tell them apart."""
    is_new = ~models.Q(subject="") | models.Q(kind__in=["read", "remove"])
    apps.get_model("reviews", "Job").objects.filter(is_new).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0008_ended_conflict"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="job",
            name="job_queued_once",
        ),
        migrations.AddField(
            model_name="job",
            name="lane",
            field=models.CharField(
                choices=[("quick", "quick"), ("review", "review"), ("bulk", "bulk")],
                default="quick",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="subject",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="repository",
            name="removing_since",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("sync", "sync"),
                    ("read", "read uploads"),
                    ("remove", "removal"),
                    ("ingest", "import"),
                    ("publish", "publish"),
                    ("experiment", "experiment"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "queued")),
                fields=("repo", "kind", "subject"),
                name="job_queued_once",
            ),
        ),
        migrations.RunPython(migrations.RunPython.noop, forget_new_jobs),
    ]
