"""Write an amendment: a small one in one transaction, and a large one in many short ones.

The first transaction of a large amendment hides the findings to delete, and stores the `Amendment`.
Later ones update the other findings, and delete the hidden ones. If the process is killed, the next
sync or import job makes a new plan from the stored row, and finishes the work.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.db import transaction

from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import Correction
from reviews.domain.progress import Progress, silent
from reviews.models import Amendment, Artifact, Repository
from reviews.services.batches import in_batches
from reviews.services.collect.amend.plan import AmendmentPlan
from reviews.services.collect.ingest import ingest
from reviews.services.collect.plans import carrying
from reviews.services.collect.plans.files import half_read
from reviews.services.collect.plans.plan import Overtaken, Work
from reviews.services.collect.plans.staging import Hiding, discard_staged
from reviews.services.jobs import REBUILDING
from reviews.services.locks import import_lock, lock_rows


class TooLong(Exception):
    """The amendment is too large to run during a web request. Nothing has been changed."""


def finish_amendments(repo: Repository, progress: Progress = silent) -> None:
    """Carry out the pending amendments, oldest first. Hold the `findings_lock`."""
    stored = repo.amendments.order_by("-begun", "id")
    # Halfway through a rebuild, findings lack the occurrences that show who else reported them.
    if REBUILDING in repo.cursors:
        stored = stored.filter(begun=True)
    errors = []
    for pk in list(stored.values_list("pk", flat=True)):
        with import_lock(repo):
            try:
                for asked in stored.filter(pk=pk):
                    carry_out(asked, progress)
            except UserError as error:
                errors.append(f"The {asked} failed. {error}")
    if errors:
        raise UserError(" ".join(errors))


def carry_out(asked: Amendment, progress: Progress = silent, may_last: bool = True) -> Correction:
    """Plan and write one amendment, which need not be stored yet.

    Hold the `findings_lock` and the `import_lock`. Unless it `may_last`, a large one raises
    `TooLong`.
    """
    repo = asked.repo
    progress(_step_of(asked))
    if asked.reach is None:
        _settle_imports(asked, progress)
    while True:
        files_read = _files_read(repo)
        try:
            plan = AmendmentPlan(asked)
            is_large = plan.replay.size > carrying.AT_ONCE or asked.reach is not None
            if is_large and not may_last:
                raise TooLong
        except (UserError, TooLong):
            Amendment.objects.filter(pk=asked.pk, reach__isnull=True).delete()
            raise
        with suppress(Overtaken):
            if is_large:
                _write_in_batches(plan, files_read, progress)
            else:
                _write_at_once(plan, files_read)
            return plan.done
        # Make other imports wait. Otherwise a stream of them could invalidate every new plan.
        with _turn(repo):
            asked.begun = True
            asked.save()


def _settle_imports(asked: Amendment, progress: Progress) -> None:
    """Finish or discard any half-written import before the amendment starts."""
    if asked.begun:
        asked.begun = False
        asked.save(update_fields=["begun"])
    if asked.repo.amendments.filter(begun=True).exists():
        raise UserError("An earlier change to an upload has to be finished first.")
    discard_staged(asked.repo)
    for pk in list(half_read(asked.repo).order_by("id").values_list("pk", flat=True)):
        ingest(asked.repo.artifacts.get(pk=pk), progress=progress)


def _files_read(repo: Repository) -> int:
    """Count the imported files. If the count changes, a small import has outdated the plan."""
    return repo.artifacts.filter(state=Artifact.State.IMPORTED).count()


def _begin(plan: AmendmentPlan, hiding: Hiding, files_read: int) -> None:
    if _files_read(plan.repo) != files_read:
        raise Overtaken
    hiding.hide()
    plan.begin()


def _write_at_once(plan: AmendmentPlan, files_read: int) -> None:
    hiding, works = _hiding(plan), plan.replay.works()
    hiding.count()
    with _turn(plan.repo):
        _begin(plan, hiding, files_read)
        for work in works:
            if items := list(work.items):
                work.write(items)
        discard_staged(plan.repo, with_comments=False)
        plan.finish()


def _write_in_batches(plan: AmendmentPlan, files_read: int, progress: Progress) -> None:
    asked, size, done = plan.asked, plan.replay.size, 0
    step = _step_of(asked)

    def write(work: Work, batch: list[Any]) -> None:
        nonlocal done
        lock_rows(plan.repo)
        work.write(batch)
        done += len(batch)
        progress(step, min(done, size), size)

    hiding, works, reach = _hiding(plan), plan.replay.works(), plan.replay.reach.model_dump()
    hiding.count()
    with _turn(plan.repo):
        _begin(plan, hiding, files_read)
        asked.begun, asked.reach = True, reach
        asked.save()
    for work in works:
        in_batches(work.items, partial(write, work))
    discard_staged(plan.repo, with_comments=False, progress=progress)
    with _turn(plan.repo):
        plan.finish()


def _step_of(asked: Amendment) -> str:
    return "Removing an upload" if asked.changes is None else "Correcting an upload"


def _hiding(plan: AmendmentPlan) -> Hiding:
    return Hiding(plan.repo, plan.upload.pk, plan.replay.doomed)


@contextmanager
def _turn(repo: Repository) -> Iterator[None]:
    with transaction.atomic():
        lock_rows(repo)
        yield
