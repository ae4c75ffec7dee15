"""What the generated sample has outside its repositories, which must go when they do."""

import shutil
from pathlib import Path

from django.conf import settings

from reviews.models import Connection, Incident, Repository

JIRA = "Sample Jira"
EVENT_ID = "5a" * 16


def folder() -> Path:
    """Holds the sample's git sources."""
    return Path(settings.HOME, "sample")


def remove_leftovers() -> None:
    """The error goes with the findings that it matched, and the rest with the last repository."""
    Incident.objects.filter(event_id=EVENT_ID).exclude(
        leads__finding__repo__is_sample=True
    ).delete()
    if not Repository.objects.filter(is_sample=True).exists():
        Connection.objects.filter(name=JIRA, sealed_secret="").delete()
        shutil.rmtree(folder(), ignore_errors=True)
