"""Give each decision that supersedes another the threads that the earlier one came from."""

from typing import Any

from django.db import migrations


def hand_on(apps: Any, schema_editor: Any) -> None:
    decisions = apps.get_model("knowledge", "Decision").objects
    # A successor is always the newer one, so the threads pass down a whole chain.
    for decision in decisions.exclude(superseded_by=None).order_by("id"):
        decision.superseded_by.sources.add(*decision.sources.values_list("pk", flat=True))


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0004_questions")]

    operations = [migrations.RunPython(hand_on, migrations.RunPython.noop)]
