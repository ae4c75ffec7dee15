"""Evidence names its reader, and a finding keeps what is known apart from its reviewer's mark."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0021_bot"),
    ]

    operations = [
        migrations.AddField(
            model_name="evidence",
            name="confidence",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="evidence",
            name="reader",
            field=models.CharField(blank=True, default="", max_length=40),
        ),
        migrations.AddField(
            model_name="finding",
            name="unmarked_outcome",
            field=models.CharField(blank=True, max_length=16, null=True),
        ),
    ]
