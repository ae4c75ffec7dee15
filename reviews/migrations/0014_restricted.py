"""Let a repository be restricted to its teams. All stay open."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0013_amendments"),
    ]

    operations = [
        migrations.AddField(
            model_name="repository",
            name="is_restricted",
            field=models.BooleanField(default=False),
        ),
    ]
