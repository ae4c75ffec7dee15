"""Record which rows changed, and let caches such as the search index (the followers) catch up."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from reviews.domain.progress import Progress, silent
from reviews.models import Change, ChangeCounter, Subject
from reviews.models.bulk import chunks
from reviews.scoping import current

# A follower that is further behind than this starts again from the tables.
KEPT_FOR = timedelta(days=7)
# One change may list many thousands of ids.
ROWS_AT_ONCE = 100


def announce(repo_id: int, subject: Subject, ids: Iterable[str] = ()) -> None:
    """Append the IDs of changed rows to the change log. Call it in the transaction that changes
    them.
    """
    changed = sorted(set(ids))
    if not changed and subject != Subject.REPOSITORY:
        return
    with transaction.atomic(savepoint=False):
        counter, _ = ChangeCounter.objects.select_for_update().get_or_create(pk=1)
        counter.value += 1
        counter.save(update_fields=["value"])
        Change.objects.create(seq=counter.value, repo_id=repo_id, subject=subject, ids=changed)


@current.everything()
def update_followers(progress: Progress = silent) -> None:
    """Bring every follower up to date. Settings list them, since this app cannot import them."""
    for follower in settings.CHANGE_FOLLOWERS:
        import_string(follower)(progress)


@contextmanager
def followers_alongside() -> Iterator[None]:
    """Run the followers in a second process during this block, while a long sync writes."""
    command = [sys.executable, "-P", "-m", "django", "follow"]
    # If it fails, nothing is lost: the next `update_followers` does its work and reports why.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL):
        yield


def prune() -> None:
    """Delete old change records, oldest first, so that the remaining numbers have no gap."""
    old = Change.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    for some in chunks(list(old.order_by("seq").values_list("pk", flat=True)), ROWS_AT_ONCE):
        Change.objects.filter(pk__in=some).delete()
