"""After an upgrade, run a new version of a reader over stored data, once for each repository."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import Q, QuerySet

from reviews.domain.progress import Progress
from reviews.models import Repository
from reviews.services.batches import in_batches
from reviews.services.cursors import advance, forget
from reviews.services.locks import lock_rows


def not_read_by(reader: str) -> Q:
    """Select the repositories for which `read_once` has not finished with this reader."""
    return ~Q(cursors__has_key=_finished(reader))


def read_once(
    repo: Repository,
    reader: str,
    rows: QuerySet[Any],
    read: Callable[[list[Any]], object],
    progress: Progress,
) -> None:
    """Call `read` on batches of primary keys from `rows`, once for each repository and reader.

    Each call has its own short transaction. If the process is killed, it resumes where it stopped.
    """
    if _finished(reader) in repo.cursors:
        return
    position = f"reading:{reader}"
    if position in repo.cursors:
        rows = rows.filter(pk__gt=repo.cursors[position])
    keys = list(rows.order_by("pk").values_list("pk", flat=True))

    def counted() -> Iterator[Any]:
        for done, key in enumerate(keys):
            progress("Reading stored evidence again", done, len(keys))
            yield key

    def read_some(some: list[Any]) -> None:
        lock_rows(repo)
        read(some)
        advance(repo, **{position: some[-1]})

    in_batches(counted(), read_some)
    advance(repo, **{_finished(reader): True})
    if position in repo.cursors:
        forget(repo, position)


def _finished(reader: str) -> str:
    return f"read:{reader}"
