"""Hide runs and findings while many of them are written, or deleted."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from django.db import connection
from django.db.models import QuerySet

from reviews.domain.progress import Progress, silent
from reviews.models import (
    Change,
    ChangeCounter,
    Finding,
    Occurrence,
    Repository,
    Run,
    StagedFinding,
    Subject,
    TraceEvent,
)
from reviews.models.bulk import chunks, insert
from reviews.services import rollups
from reviews.services.batches import delete_in_batches, in_batches
from reviews.services.changes import announce

_JSON_ROWS = "json_array_elements_text(%s::json)"


class Staging:
    """Keeps the new rows of a large import hidden, and then reveals them all at once.

    The caller must hold the repository's `import_lock`.
    """

    def __init__(self, repo: Repository, artifact_id: int) -> None:
        self.repo, self.artifact_id = repo, artifact_id
        self._listed = StagedFinding.objects.filter(artifact_id=artifact_id)
        self._ids: list[str] = []
        self._cells: list[rollups.Cell] = []

    def hide(self, finding_ids: Sequence[str]) -> None:
        """List findings as hidden. Call this before inserting them, in the same transaction."""
        insert(StagedFinding, ({"id": id, "artifact_id": self.artifact_id} for id in finding_ids))
        self._ids += finding_ids

    def count(self) -> None:
        """Count the hidden findings, ready for `reveal`. This is slow, but needs no lock."""
        if self._ids:
            hidden = Finding.with_staged.filter(id__in=self._listed.values("id"))
            self._cells = rollups.cells_of(hidden)

    def reveal(self) -> None:
        """Make the hidden rows visible to every page, count and search when this commits."""
        runs = Run.with_staged.filter(repo=self.repo, staged=True)
        announce(self.repo.pk, Subject.RUN, runs.values_list("id", flat=True))
        runs.update(staged=False)
        self._listed.delete()
        rollups.add(self._cells)
        announce(self.repo.pk, Subject.FINDING, self._ids)


class Hiding:
    """Takes many findings out of every page and count at once, for `discard_staged` to delete."""

    def __init__(self, repo: Repository, artifact_id: int, finding_ids: Collection[str]) -> None:
        self.repo, self.artifact_id, self._ids = repo, artifact_id, sorted(finding_ids)
        self._parts: list[tuple[list[str], list[rollups.Cell]]] = []
        self._cells: list[rollups.Cell] = []
        self._seq = 0

    def count(self) -> None:
        """Count the findings, ready for `hide`. This is slow, but needs no lock."""
        self._seq = ChangeCounter.objects.values_list("value", flat=True).first() or 0
        self._parts = [(ids, _cells_of(ids)) for ids in chunks(self._ids)]
        totals: Counter[rollups.Cell] = Counter()
        for _, cells in self._parts:
            for cell in cells:
                totals[cell._replace(total=0)] += cell.total
        self._cells = [cell._replace(total=total) for cell, total in totals.items()]

    def hide(self) -> None:
        """Hide the findings. Call this inside a transaction, holding the `import_lock`."""
        if not self._ids:
            return
        since = Change.objects.filter(seq__gt=self._seq, subject=Subject.FINDING)
        since = since.filter(repo_id=self.repo.pk)
        # This takes the change counter, so no other verdict lands between here and the end.
        announce(self.repo.pk, Subject.FINDING, self._ids)
        *others, _ = since.order_by("seq").values_list("ids", flat=True)
        changed = {id for ids in others for id in ids}
        for ids, cells in self._parts:
            if not changed.isdisjoint(ids):
                rollups.add(cells)
                rollups.add(_cells_of(ids), -1)
        rollups.add(self._cells, -1)
        # One statement is many times quicker than one for each row.
        rows = "json_each(%s)" if connection.vendor == "sqlite" else _JSON_ROWS
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO reviews_stagedfinding (id, artifact_id) SELECT value, %s FROM {rows}",
                [self.artifact_id, json.dumps(self._ids)],
            )


def _cells_of(finding_ids: Sequence[str]) -> list[rollups.Cell]:
    return rollups.cells_of(Finding.with_staged.filter(id__in=finding_ids))


def staged_in(repo: Repository) -> QuerySet[StagedFinding]:
    return StagedFinding.objects.filter(artifact_id__in=repo.artifacts.values("id"))


def discard_staged(
    repo: Repository, with_comments: bool = True, progress: Progress = silent
) -> None:
    """Delete staged rows, such as those of an interrupted import. Hold the `import_lock`."""
    done = 0

    def delete(total: int, finding_ids: list[str]) -> None:
        nonlocal done
        for ids in chunks(finding_ids):
            findings = Finding.with_staged.filter(id__in=ids)
            if with_comments:
                threads = findings.exclude(source_id="").values("source_id")
                repo.comments.filter(thread_id__in=threads).delete()
            findings.only("id").delete()
            StagedFinding.objects.filter(id__in=ids).delete()
        done += len(finding_ids)
        progress("Deleting", done, total)

    if StagedFinding.objects.exists():
        hidden = list(staged_in(repo).values_list("id", flat=True))
        in_batches(hidden, partial(delete, len(hidden)))
    runs = Run.with_staged.filter(repo=repo, staged=True)
    if runs.exists():
        delete_in_batches(TraceEvent.objects.filter(run__in=runs))
        delete_in_batches(Occurrence.objects.filter(run__in=runs))
        delete_in_batches(runs)
