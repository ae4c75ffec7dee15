from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reviews", "0002_rollup_triggers")]

    operations = []
