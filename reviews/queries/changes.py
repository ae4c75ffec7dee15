"""Read the change sequence, the log of changed rows that keeps the search index up to date."""

from django.db.models import QuerySet

from reviews.models import Change


def changes_between(since: int, until: int) -> QuerySet[Change] | None:
    """Select the changes after `since`, up to `until`. None if some of them have been pruned."""
    changes = Change.objects.filter(seq__gt=since, seq__lte=until)
    return changes if changes.count() == until - since else None
