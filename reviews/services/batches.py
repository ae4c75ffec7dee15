"""Split a long write into short transactions, so that other writers can run between them."""

import time
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet

from reviews.models.bulk import chunks

T = TypeVar("T")

# Half of the longest wait that other writers should have, because a batch may take twice as long as
# the last.
BATCH_SECONDS = 0.25
FIRST_BATCH = 200
# This bounds the memory that a batch takes, however quick the database is.
LARGEST_BATCH = 10_000


def in_batches(items: Iterable[T], write: Callable[[list[T]], object]) -> None:
    """Call `write` with a batch of items at a time, each batch in its own transaction.

    Items are read between transactions, so a generator may parse, diff or call git. The batch size
    adapts to how long the last batch took. If the process is killed, finished batches stay
    committed.
    """
    rest, size = iter(items), FIRST_BATCH
    while batch := list(islice(rest, size)):
        with transaction.atomic():
            started = time.monotonic()
            write(batch)
        fitting = len(batch) * BATCH_SECONDS / max(time.monotonic() - started, 1e-6)
        size = max(1, min(int(fitting), 2 * size, LARGEST_BATCH))


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Delete these rows in batches, together with the rows that depend on them.

    One row with very many dependants is still one long transaction, so delete its dependants first.
    """
    table = rows.model._base_manager

    def delete(keys: list[Any]) -> None:
        for some in chunks(keys):
            table.filter(pk__in=some).only("pk").delete()

    in_batches(list(rows.order_by().values_list("pk", flat=True)), delete)
