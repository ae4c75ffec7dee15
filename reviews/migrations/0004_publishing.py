from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0003_own_policy_values")]

    operations = [
        migrations.AddField("publication", "committed", models.BooleanField(null=True)),
        migrations.AddField("tuning", "outdated", models.JSONField(null=True)),
    ]
