from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reviews", "0006_links")]

    operations = []
