"""Clean up what the sample stores outside its repositories: an error, a connection and a folder."""

import shutil
from pathlib import Path

from django.conf import settings

from reviews.models import Connection, Incident, Repository

JIRA = "Sample Jira"
EVENT_ID = "5a" * 16


def folder() -> Path:
    """The folder that holds the sample's git repositories."""
    return Path(settings.HOME, "sample")


def remove_leftovers() -> None:
    """Delete whatever no remaining sample repository needs.

    The error is deleted once the findings that it matched are gone. The Jira connection and the
    folder are deleted with the last sample repository.
    """
    Incident.objects.filter(event_id=EVENT_ID).exclude(
        leads__finding__repo__is_sample=True
    ).delete()
    if not Repository.objects.filter(is_sample=True).exists():
        Connection.objects.filter(name=JIRA, sealed_secret="").delete()
        shutil.rmtree(folder(), ignore_errors=True)
