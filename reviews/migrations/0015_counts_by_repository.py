"""Put the repository in the indexes of lists, so that a scope is checked without reading rows."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0014_restricted"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="finding",
            name="finding_list",
        ),
        migrations.RemoveIndex(
            model_name="finding",
            name="finding_list_of_reviewer",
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
                    ("verdict", "Verdict"),
                    ("status", "Status"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                fields=[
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
                    "week",
                    "rule",
                    "repo",
                ],
                name="finding_list",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                fields=[
                    "reviewer",
                    "-first_seen",
                    "id",
                    "outcome",
                    "basis",
                    "category",
                    "severity",
                    "reviewer_kind",
                    "suppressed",
                    "absent",
                    "repo",
                ],
                name="finding_list_of_reviewer",
            ),
        ),
    ]
