"""Remember the Jira projects that lose their connection, so that links to their tickets last."""

from collections.abc import Iterable

from django.db.models import QuerySet

from reviews.models import Connection, Mention
from reviews.models.links.tickets import FormerProject


def note_listed(jira: Connection, keys: Iterable[str]) -> None:
    """Save a connection's new list of projects.

    A project that is taken off the list is forgotten, unless tickets were created in it.
    """
    listed = set(keys)
    FormerProject.objects.filter(key__in=listed).delete()
    created = Mention.objects.filter(place=Mention.Place.CREATED)
    _remember(jira, set(jira.options.get("projects", ())) - listed, created)


def note_removed(jira: Connection) -> None:
    _remember(jira, jira.options["projects"], Mention.objects.all())


def _remember(jira: Connection, keys: Iterable[str], mentions: QuerySet[Mention]) -> None:
    for key in keys:
        if mentions.filter(key__startswith=f"{key}-").exists():
            FormerProject.objects.update_or_create({"site_url": jira.link_url}, key=key)
