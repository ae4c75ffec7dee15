"""Fill the columns that the last migration added. PostgreSQL needs a transaction for each."""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def describe_findings(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    findings = apps.get_model("reviews", "Finding")._base_manager
    findings.update(account=models.F("reviewer"))
    findings.exclude(source_id="").update(placement="inline")


class Migration(migrations.Migration):
    dependencies = [("reviews", "0016_postings")]

    operations = [migrations.RunPython(describe_findings, migrations.RunPython.noop)]
