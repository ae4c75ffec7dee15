"""Record how far each part of a sync has read, so that the next sync continues from there."""

from collections.abc import Callable
from typing import Any

from django.db import transaction

from reviews.models import Repository
from reviews.services.locks import lock_rows


def advance(repo: Repository, **positions: object) -> None:
    """Store new positions. Call this only after the data that was read has been committed."""
    _change(repo, lambda stored: stored | positions)


def forget(repo: Repository, *names: str) -> None:
    """Delete these cursors, so that those parts of the next sync start from the beginning."""
    _change(repo, lambda stored: {name: at for name, at in stored.items() if name not in names})


def _change(repo: Repository, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Update the cursors from their stored values, because an amendment may have reset one."""
    with transaction.atomic(savepoint=False):
        lock_rows(repo)
        row = Repository.objects.filter(pk=repo.pk)
        repo.cursors = change(row.values_list("cursors", flat=True).first() or {})
        repo.save(update_fields=["cursors"])
