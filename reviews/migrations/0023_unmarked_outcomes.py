"""For findings that their reviewer marked as addressed, note what the stored code evidence says."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Subquery


def note_code_evidence(apps: Any, schema_editor: Any) -> None:
    evidence = apps.get_model("reviews", "Evidence").objects
    later = evidence.filter(finding=OuterRef("finding"), key=OuterRef("key"), id__gt=OuterRef("id"))
    standing = evidence.filter(~Exists(later), finding=OuterRef("pk"), retraction=False)
    code = standing.filter(basis="code").exclude(outcome="open").order_by("-event_at", "-key")
    # A reply that cannot be read silences code evidence.
    is_silenced = Exists(standing.filter(basis="statement"))
    marked = apps.get_model("reviews", "Finding").objects.filter(basis="reviewer_mark")
    marked.filter(~is_silenced).update(unmarked_outcome=Subquery(code.values("outcome")[:1]))


class Migration(migrations.Migration):
    dependencies = [("reviews", "0022_readers")]

    operations = [migrations.RunPython(note_code_evidence, migrations.RunPython.noop)]
