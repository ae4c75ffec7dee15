"""Import a stored file as runs and findings. Its new findings become visible all at once."""

import logging
from functools import partial

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext, gettext_noop

from reviews.domain.errors import UnknownFormat, UnreadableFile, UserError
from reviews.domain.findings.records import Problem, Reading
from reviews.domain.findings.threads import CommentKind
from reviews.domain.findings.uploads import Receipt
from reviews.domain.progress import Progress, silent
from reviews.models import Artifact, Repository
from reviews.services.collect.anchor import GitView
from reviews.services.collect.plans.carrying import carry_out
from reviews.services.collect.plans.files import FilePlan, NotWaiting, size_of
from reviews.services.collect.plans.plan import Busy
from reviews.services.collect.retention import reading_of

log = logging.getLogger(__name__)

_UNNUMBERED = gettext_noop(
    "This file names no pull request, so its findings cannot be matched with their threads or "
    "judged by the merged code. Import it again with the pull request's number."
)


def ingest_pending(repo: Repository, progress: Progress = silent) -> None:
    waiting = repo.artifacts.filter(state=Artifact.State.PENDING).order_by("id")
    ids = list(waiting.values_list("id", flat=True))
    git = GitView(repo)
    for done, artifact_id in enumerate(ids):
        progress("Reading reports", done, len(ids))
        if artifact := repo.artifacts.filter(id=artifact_id).first():
            ingest(artifact, git, progress=progress)


def ingest(
    artifact: Artifact,
    git: GitView | None = None,
    may_wait: bool = True,
    progress: Progress = silent,
) -> Receipt:
    """Parse one stored file, and write what it holds.

    Unless it `may_wait`, a file that would have to wait for a large import is left pending.
    """
    if artifact.state != Artifact.State.PENDING:
        return receipt_of(artifact, duplicate=True)
    try:
        reading = reading_of(artifact)
        make = partial(FilePlan, artifact, reading, git or GitView(artifact.repo))
        done = carry_out(artifact.repo, make, size_of(reading), artifact.pk, may_wait, progress)
        note = gettext(_UNNUMBERED) if _lacks_a_request(artifact, reading) else ""
        return receipt_of(artifact, new=done.new).model_copy(update={"note": note})
    except Busy:
        return receipt_of(artifact)
    except NotWaiting:
        if not (current := Artifact.objects.filter(pk=artifact.pk).first()):
            return receipt_of(artifact)
        is_corrected = current.state == Artifact.State.PENDING
        return ingest(current, git, may_wait, progress) if is_corrected else receipt_of(current)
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


def _lacks_a_request(artifact: Artifact, reading: Reading) -> bool:
    entries = (one for one in reading.discussion.comments if one.kind == CommentKind.ENTRY)
    return not artifact.pull_request and any(not entry.pull_request for entry in entries)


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
