"""Keep a large file's new runs and findings hidden until all of them are written."""

from collections.abc import Sequence

from django.db.models import QuerySet

from reviews.models import Finding, Repository, Run, StagedFinding, Subject, TraceEvent
from reviews.models.bulk import chunks, insert
from reviews.services import rollups
from reviews.services.batches import delete_in_batches, in_batches
from reviews.services.changes import announce


class Staging:
    """Only the holder of the repository's `import_lock` stages anything."""

    def __init__(self, repo: Repository, artifact_id: int) -> None:
        self.repo, self.artifact_id = repo, artifact_id
        self._listed = StagedFinding.objects.filter(artifact_id=artifact_id)
        self._ids: list[str] = []
        self._cells: list[rollups.Cell] = []

    def hide(self, finding_ids: Sequence[str]) -> None:
        """Call this before the findings are inserted, in the same transaction."""
        insert(StagedFinding, ({"id": id, "artifact_id": self.artifact_id} for id in finding_ids))
        self._ids += finding_ids

    def count(self) -> None:
        """The slow half of `reveal`, which needs no lock because nobody else writes hidden rows."""
        if self._ids:
            hidden = Finding.with_staged.filter(id__in=self._listed.values("id"))
            self._cells = rollups.cells_of(hidden)

    def reveal(self) -> None:
        """From the end of this transaction, every page, count and search has them all."""
        runs = Run.with_staged.filter(repo=self.repo, staged=True)
        announce(self.repo.pk, Subject.RUN, runs.values_list("id", flat=True))
        runs.update(staged=False)
        self._listed.delete()
        rollups.add(self._cells)
        announce(self.repo.pk, Subject.FINDING, self._ids)


def staged_in(repo: Repository) -> QuerySet[StagedFinding]:
    return StagedFinding.objects.filter(artifact_id__in=repo.artifacts.values("id"))


def discard_staged(repo: Repository) -> None:
    """Delete what an import left hidden when it was stopped. Hold the `import_lock` for this."""

    def delete(finding_ids: list[str]) -> None:
        for ids in chunks(finding_ids):
            findings = Finding.with_staged.filter(id__in=ids)
            threads = findings.exclude(source_id="").values("source_id")
            repo.comments.filter(thread_id__in=threads).delete()
            findings.only("id").delete()
            StagedFinding.objects.filter(id__in=ids).delete()

    if StagedFinding.objects.exists():
        in_batches(list(staged_in(repo).values_list("id", flat=True)), delete)
    runs = Run.with_staged.filter(repo=repo, staged=True)
    if runs.exists():
        delete_in_batches(TraceEvent.objects.filter(run__in=runs))
        delete_in_batches(runs)
