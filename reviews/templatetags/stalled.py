"""The notice that a page's figures are no longer being updated."""

from typing import Any

from django import template
from django.db.models import Q
from django.utils import timezone

from reviews.models import Repository
from reviews.services import jobs

register = template.Library()
SHOWN = 3


@register.inclusion_tag("reviews/connections/stalled.html", takes_context=True)
def stalled_sources(context: template.Context) -> dict[str, Any]:
    """For the repositories in view whose sync fails, or is overdue with nothing to start it."""
    repos = Repository.objects.exclude(source="", forge=None).defer("cursors")
    repos = repos.filter(name=name) if (name := context["scope"].repo) else repos
    failing = list(repos.filter(~Q(last_error="") | Q(forge_faults__isnull=False)).distinct())
    now = timezone.now()
    last_tries = repos.filter(sync_minutes__gt=0).values_list("last_attempt_at", "sync_minutes")
    is_overdue = any(at and (now - at).total_seconds() > 60 * every for at, every in last_tries)
    return {
        "failing": failing[:SHOWN],
        "others": len(failing[SHOWN:]),
        "is_unscheduled": is_overdue and not jobs.is_scheduling(),
    }
