from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0006_links")]

    operations = [
        migrations.AddField(
            model_name="sample",
            name="has_failed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="novelty",
            name="decided_by",
            field=models.CharField(blank=True, max_length=200),
        ),
    ]
