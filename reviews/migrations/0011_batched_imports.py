"""Let a large import hide its runs, and let a finding be summed up from where it stood."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0010_staging_and_topics"),
    ]

    operations = [
        migrations.AddField(
            model_name="finding",
            name="rank",
            field=models.CharField(blank=True, max_length=100, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="staged",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("staged", True)), fields=["repo"], name="run_staged"
            ),
        ),
    ]
