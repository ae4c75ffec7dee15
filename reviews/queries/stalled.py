"""Find the repositories whose history has stopped being updated."""

from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from reviews.models import Repository


class Stalled(NamedTuple):
    """The two ways in which syncing can stop."""

    failing: list[Repository]
    """The repositories whose last sync failed, or whose forge has a recorded fault."""
    is_overdue: bool
    """Some repository has waited longer for a sync than its schedule allows."""


def stalled_in(repo_name: str = "") -> Stalled:
    """Check the named repository, or else all that have a source or a forge."""
    repos = Repository.objects.exclude(source="", forge=None).defer("cursors")
    if repo_name:
        repos = repos.filter(name=repo_name)
    failing = list(repos.filter(~Q(last_error="") | Q(forge_faults__isnull=False)).distinct())
    now = timezone.now()
    last_tries = repos.filter(sync_minutes__gt=0).values_list("last_attempt_at", "sync_minutes")
    is_overdue = any(at and (now - at).total_seconds() > 60 * every for at, every in last_tries)
    return Stalled(failing, is_overdue)
