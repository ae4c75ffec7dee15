"""Let a version remember the conflict that it ended, so that its undo can reopen it."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0007_experiments")]

    operations = [
        migrations.AddField(
            "policyversion", "ended_conflict", models.JSONField(blank=True, null=True)
        ),
    ]
