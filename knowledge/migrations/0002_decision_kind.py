"""Give each stored decision a kind, from the verdicts on the findings that it comes from."""

from typing import Any

from django.db import migrations, models

# How "Record as a decision" began the title of an accepted finding, in both languages.
AGREED = ("Agreed: ", "已同意: ")
REJECTED = {"false_positive", "wont_fix"}


def kind_of(decision: Any, earlier: dict[tuple[int, str], str]) -> str:
    outcomes = set(decision.sources.values_list("outcome", flat=True))
    if "accepted" in outcomes:
        return "undecided" if outcomes & REJECTED else "look_for"
    if outcomes - REJECTED or decision.title.startswith(AGREED):
        return "undecided"
    # A decision that supersedes another has its key, and no sources of its own.
    return "settled" if outcomes else earlier.get((decision.repo_id, decision.key), "settled")


def fill(apps: Any, schema_editor: Any) -> None:
    decisions = apps.get_model("knowledge", "Decision").objects
    earlier: dict[tuple[int, str], str] = {}
    for decision in decisions.order_by("id"):
        kind = earlier[decision.repo_id, decision.key] = kind_of(decision, earlier)
        decisions.filter(pk=decision.pk).update(kind=kind)


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="decision",
            name="kind",
            field=models.CharField(
                choices=[
                    ("settled", "Settled: do not raise it again"),
                    ("look_for", "Agreed: look for it in every review"),
                    ("undecided", "Not chosen yet"),
                ],
                default="undecided",
                max_length=10,
            ),
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
