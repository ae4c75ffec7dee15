"""Read a stored file into runs and findings, in one transaction."""

import logging
from collections.abc import Iterator
from itertools import islice

from django.db import InterfaceError, OperationalError, transaction

from reviews.domain.errors import UnknownFormat, UnreadableFile, UserError
from reviews.domain.findings.records import Problem, Reading
from reviews.domain.findings.uploads import Receipt
from reviews.domain.limits import MAX_PROBLEMS_PER_FILE
from reviews.domain.progress import Progress, silent
from reviews.formats.parsing import Problems
from reviews.models import Artifact, Occurrence, Repository, Run
from reviews.services.collect.anchor import GitView
from reviews.services.collect.discussions import store_discussion
from reviews.services.collect.identify import identify
from reviews.services.collect.retention import reading_of
from reviews.services.collect.runs import store_run
from reviews.services.locks import lock_rows

log = logging.getLogger(__name__)


def ingest_pending(repo: Repository, progress: Progress = silent) -> None:
    waiting = repo.artifacts.filter(state=Artifact.State.PENDING).order_by("id")
    ids = list(waiting.values_list("id", flat=True))
    git = GitView(repo)
    for done, artifact_id in enumerate(ids):
        progress("Reading reports", done, len(ids))
        if artifact := repo.artifacts.filter(id=artifact_id).first():
            ingest(artifact, git)


def ingest(artifact: Artifact, git: GitView | None = None) -> Receipt:
    if artifact.state != Artifact.State.PENDING:
        return receipt_of(artifact, duplicate=True)
    try:
        reading = reading_of(artifact)
        with transaction.atomic():
            return store_reading(artifact, reading, git or GitView(artifact.repo))
    except UnknownFormat as error:
        return _refuse(artifact, Artifact.State.SKIPPED, str(error))
    except UnreadableFile as error:
        return _refuse(artifact, Artifact.State.FAILED, str(error))
    except (UserError, OperationalError, InterfaceError, OSError):
        # Not the file's fault. It stays pending, and is tried again.
        raise
    except Exception as error:
        log.exception("Reading %r failed", artifact.name)
        cause = f"A fault in ocr-web ({type(error).__name__}). `rebuild` reads the file again."
        return _refuse(artifact, Artifact.State.FAILED, cause)


def store_reading(artifact: Artifact, reading: Reading, git: GitView) -> Receipt:
    """Store what a pending file holds. Call this inside a transaction."""
    lock_rows(artifact.repo)
    # An upload and a worker may both have taken it.
    artifact.refresh_from_db(fields=["state", "format", "problems", "findings", "tool"])
    if artifact.state != Artifact.State.PENDING:
        return receipt_of(artifact)
    unread = Problems()
    found, new = store_discussion(artifact, reading.discussion, unread)
    overruled: dict[Problem, None] = {}
    for position, record in enumerate(reading.runs):
        run, claims = store_run(artifact, record, position)
        new += identify(run, git, claims)
        overruled |= dict.fromkeys(_overruled(artifact, run))
    artifact.state, artifact.format = Artifact.State.IMPORTED, reading.format
    artifact.tool = reading.runs[0].tool if reading.runs else ""
    problems = *reading.problems, *unread.all(), *islice(overruled, MAX_PROBLEMS_PER_FILE)
    artifact.problems = [problem.model_dump() for problem in problems]
    in_runs = Occurrence.objects.filter(run__artifacts=artifact).values("finding")
    artifact.findings = found + in_runs.distinct().count()
    artifact.save(update_fields=["state", "format", "problems", "findings", "tool"])
    return receipt_of(artifact, new=new)


def _overruled(upload: Artifact, run: Run) -> Iterator[Problem]:
    """Where another file about the same run has already said something else."""
    if upload.origin != Artifact.Origin.UPLOAD:
        return
    for name, stated, kept in (
        ("commit", upload.commit[:7], run.commit[:7]),
        ("pull request", upload.pull_request, run.pull_request),
        ("reviewer", upload.reviewer, run.reviewer),
    ):
        if stated and stated != kept:
            yield Problem(
                cause=f"The {name} {stated} was not applied, because an earlier file about the "
                f"same run gave {kept}. Correct or remove that upload to change it."
            )


def _refuse(artifact: Artifact, state: Artifact.State, cause: str) -> Receipt:
    artifact.state, artifact.problems = state, [Problem(cause=cause).model_dump()]
    # Globs also catch source code and images, which are not ours to keep.
    if state == Artifact.State.SKIPPED:
        artifact.compressed = b""
    artifact.save(update_fields=["state", "problems", "compressed"])
    return receipt_of(artifact)


def receipt_of(artifact: Artifact, duplicate: bool = False, new: int = 0) -> Receipt:
    return Receipt(
        id=artifact.pk,
        name=artifact.title,
        state=artifact.state,
        format=artifact.format,
        duplicate=duplicate,
        findings=artifact.findings,
        new_findings=new,
        problems=artifact.problems,
    )
