"""Let a repository keep its own policy values apart from the team's base.

No text is rewritten. The own values of an existing version or draft are those in which it differs
from its base, so each keeps the policy that it had.
"""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

MISSED = (
    "It missed version {} of the team's base, and takes it at its next sync or when its policy is "
    "next saved."
)
MISSED_BY_DRAFT = (
    "Its draft was begun before version {} of the team's base, and missed those changes. The "
    "editor lists the differences as the repository's own values. Reset them to follow the "
    "base."
)


def note_bases(apps: Any, schema_editor: Any) -> None:
    versions, tunings = (apps.get_model("reviews", n).objects for n in ("PolicyVersion", "Tuning"))
    base = versions.filter(repo=None).order_by("-number").first()
    if base is None:
        return
    for tuning in tunings.exclude(repo=None).select_related("draft_parent"):
        last = versions.filter(repo_id=tuning.repo_id).order_by("-number").first()
        if last and last.base_id != base.pk:
            tuning.base_problem = MISSED.format(base.number)
        elif tuning.draft and not last and f"\nversion: {base.number}\n" not in tuning.draft:
            # A first draft began as a copy of the base, and still states which version that was.
            tuning.base_problem = MISSED_BY_DRAFT.format(base.number)
        if tuning.draft and tuning.draft_parent:
            tuning.draft_base_id = tuning.draft_parent.base_id
        elif tuning.draft:
            tuning.draft_base_id = last.base_id if last else base.pk
        tuning.save(update_fields=["base_problem", "draft_base"])
    # PostgreSQL alters no table that has checks outstanding, and Django adds indexes last.
    schema_editor.connection.check_constraints(table_names=["reviews_tuning"])


class Migration(migrations.Migration):
    dependencies = [("reviews", "0002_rollup_triggers")]

    operations = [
        migrations.AddField("policyversion", "own", models.TextField(blank=True, default="")),
        migrations.AddField("tuning", "draft_state", models.TextField(blank=True, default="")),
        migrations.AddField("tuning", "discarded", models.TextField(blank=True, default="")),
        migrations.AddField("tuning", "base_problem", models.TextField(blank=True, default="")),
        migrations.AddField(
            "tuning",
            "draft_base",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="reviews.policyversion",
            ),
        ),
        migrations.RunPython(note_bases, migrations.RunPython.noop),
    ]
