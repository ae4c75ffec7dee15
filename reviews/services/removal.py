"""Delete a repository in small batches, so that other writers are not blocked."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from filelock import Timeout

from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent
from reviews.models import (
    Artifact,
    Change,
    Finding,
    Job,
    Mention,
    Novelty,
    Occurrence,
    Repository,
    Rollup,
    Run,
    Sample,
    SpotCheck,
    Subject,
    Ticket,
    TraceEvent,
)
from reviews.models.bulk import chunks
from reviews.models.upkeep.rollups import ALL_REPOSITORIES
from reviews.scoping import current
from reviews.services import audit, jobs, sample
from reviews.services.batches import in_batches
from reviews.services.changes import ROWS_AT_ONCE, announce
from reviews.services.clones import sweep
from reviews.services.collect.plans.staging import discard_staged
from reviews.services.locks import import_lock, lock_rows

# A page waits while this many rows are deleted. A larger repository is left to a worker.
MAX_ROWS_WHILE_WAITING = 5000
# Deleting or rewriting a stored file takes as long as the file is large.
BYTES_AT_ONCE = 16 * 1024 * 1024
DELETING = gettext_noop("Deleting")


def refuse_if_removing(repo: Repository) -> None:
    if repo.removing_since:
        raise UserError(_("%s is being deleted. Add it again once it is gone.") % repo.name)


def has_begun(repo_id: int) -> bool:
    """Whether the repository is being removed, or is gone."""
    return not Repository.objects.filter(pk=repo_id, removing_since=None).exists()


@transaction.atomic
def begin(repo: Repository, actor: str) -> None:
    """Mark the repository for removal. If the caller is killed afterwards, a worker finishes it."""
    now = timezone.now()
    if Repository.objects.filter(pk=repo.pk, removing_since=None).update(removing_since=now):
        repo.removing_since = now
        audit.log(actor, "source.remove", repo.name)
        # A running job stops when it finds that its row is gone.
        Job.objects.filter(repo=repo, finished_at=None).delete()


def remove_soon(repo: Repository, actor: str) -> bool:
    """Remove a small repository now, or queue a job for a large one. True if it is already gone."""
    begin(repo, actor)
    if _is_small(repo):
        # A large import has to stop first, which a page does not wait for.
        with suppress(Timeout), import_lock(repo, may_wait=False):
            finish(repo)
            return True
    jobs.enqueue(repo, Job.Kind.REMOVE)
    return False


def _is_small(repo: Repository) -> bool:
    room = MAX_ROWS_WHILE_WAITING
    for rows in *_tables_of(repo), repo.artifacts.all():
        if (room := room - rows.order_by()[: room + 1].count()) < 0:
            return False
    return (repo.artifacts.aggregate(bytes=Sum("size"))["bytes"] or 0) <= BYTES_AT_ONCE


@current.everything()
def finish(repo: Repository, progress: Progress = silent) -> None:
    """Delete what is left of a repository. Safe to repeat, and to run beside a stopping sync."""
    with import_lock(repo):
        discard_staged(repo)
        _delete_everything(repo, progress)
    sweep()
    if repo.is_sample:
        sample.remove_leftovers()


def _delete_everything(repo: Repository, progress: Progress) -> None:
    pk = repo.pk
    others = Mention.objects.exclude(repo=repo).values("key")
    tickets = Ticket.objects.filter(key__in=repo.mentions.values("key")).exclude(key__in=others)
    tables = [(rows, rows.count()) for rows in (tickets, *_tables_of(repo))]
    before, whole = 0, sum(table[1] for table in tables)

    def overall(step: str, done: int = 0, total: int = 0) -> None:
        progress(step, min(before + done, whole), whole)

    for rows, size in tables:
        delete_rows(repo, rows, overall)
        before += size
    for files in files_by_size(Artifact._base_manager.filter(repo=repo)):
        progress(DELETING)
        delete_rows(repo, files)
    changes = Change.objects.filter(repo_id=pk)
    for some in chunks(list(changes.values_list("pk", flat=True)), ROWS_AT_ONCE):
        progress(DELETING)
        changes.filter(pk__in=some).update(ids=[])
    with transaction.atomic():
        lock_rows(repo)
        Repository.objects.filter(pk=pk).delete()
        SpotCheck.objects.filter(picks=None).delete()
        Rollup.objects.filter(Q(scope=pk) | Q(scope=ALL_REPOSITORIES, total=0)).delete()
        announce(pk, Subject.REPOSITORY)


def _tables_of(repo: Repository) -> Iterator[QuerySet[Any]]:
    """Yield the repository's rows table by table, ordered so that no deletion cascades far."""
    yield from parts_of_runs(repo)
    yield Finding._base_manager.filter(repo=repo)
    yield Novelty.objects.filter(sample__experiment__repo=repo)
    yield Sample.objects.filter(experiment__repo=repo)
    for relation in Repository._meta.related_objects:
        table: Any = relation.related_model
        if relation.one_to_many and table not in (Artifact, Job):
            yield table._base_manager.filter(**{relation.field.name: repo})


def parts_of_runs(repo: Repository) -> Iterator[QuerySet[Any]]:
    for table in Occurrence, TraceEvent:
        yield table._base_manager.filter(run__repo=repo)
    yield Run._base_manager.filter(repo=repo)


def delete_rows(repo: Repository, rows: QuerySet[Any], progress: Progress = silent) -> None:
    """Delete rows in batches, and let the repository's other writers run between them."""
    keys = list(rows.order_by().values_list("pk", flat=True))

    def counted() -> Iterator[object]:
        for done, key in enumerate(keys):
            progress(DELETING, done, len(keys))
            yield key

    in_batches(counted(), partial(_delete, repo, rows.model._base_manager.all()))


def _delete(repo: Repository, table: QuerySet[Any], keys: list[object]) -> None:
    lock_rows(repo)
    for some in chunks(keys):
        table.filter(pk__in=some).only("pk").delete()


def files_by_size(files: QuerySet[Artifact]) -> Iterator[QuerySet[Artifact]]:
    """The files in groups that are each quick to delete or rewrite."""
    for some in chunks(list(files.order_by("pk").values_list("pk", "size"))):
        group: list[int] = []
        weight = 0
        for pk, size in some:
            if group and weight + size > BYTES_AT_ONCE:
                yield files.filter(pk__in=group)
                group, weight = [], 0
            group.append(pk)
            weight += size
        yield files.filter(pk__in=group)
