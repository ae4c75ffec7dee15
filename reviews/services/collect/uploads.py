"""Take a file from the API, a browser or the command line."""

import zlib

from django.utils.translation import gettext as _

from reviews.domain.errors import UnreadableFile
from reviews.domain.fields import storable
from reviews.domain.findings.uploads import (
    UNNAMED,
    Correction,
    Receipt,
    SameFile,
    UploadContext,
    fingerprint_of,
    upload_key,
)
from reviews.domain.limits import MAX_PATH_CHARS
from reviews.formats import registry
from reviews.formats.source_file import scrub
from reviews.models import Artifact, Job, Repository
from reviews.services import audit, jobs, removal
from reviews.services.collect.amend.repeats import copies_of, upload_meant
from reviews.services.collect.amend.uploads import (
    correct_soon,
    correct_upload,
    outcome_of,
    refuse_if_amending,
)
from reviews.services.collect.ingest import ingest, receipt_of

# Anything larger would hold a web thread for seconds.
READ_AT_ONCE_BYTES = 1024 * 1024
# zlib's default level takes several times as long, for a file that is little smaller.
_COMPRESSION = 3


def store(
    repo: Repository,
    data: bytes,
    name: str,
    context: UploadContext,
    origin: Artifact.Origin = Artifact.Origin.UPLOAD,
) -> Artifact:
    """Store a file with its secrets redacted.

    The same file with the same details is stored once.
    """
    return _keep(repo, *_cleaned(data, name), context, origin)


def _cleaned(data: bytes, name: str) -> tuple[bytes, str]:
    if not data and not registry.may_be_empty(name):
        raise UnreadableFile("The file is empty.")
    return scrub(data), storable(name)[-MAX_PATH_CHARS:] or UNNAMED


def _keep(
    repo: Repository, content: bytes, name: str, context: UploadContext, origin: Artifact.Origin
) -> Artifact:
    key = upload_key(content, name, context)
    refused = Artifact.State.FAILED, Artifact.State.SKIPPED
    if kept := repo.artifacts.filter(key=key).exclude(state__in=refused).first():
        return kept
    # Worked out here, because `get_or_create` would do it while it holds the write lock.
    packed = zlib.compress(content, _COMPRESSION)
    fingerprint = fingerprint_of(content)
    fields = {"name": name, "origin": origin, "size": len(content), **context.model_dump()}
    fields |= {"compressed": packed, "fingerprint": fingerprint}
    artifact, is_new = repo.artifacts.get_or_create(key=key, defaults=fields)
    if not is_new and artifact.state in refused:
        # This release may be able to read what an earlier one refused.
        artifact.state, artifact.problems = Artifact.State.PENDING, []
        artifact.compressed, artifact.fingerprint = packed, fingerprint
        artifact.save(update_fields=["state", "problems", "compressed", "fingerprint"])
    return artifact


def import_file(
    repo: Repository,
    data: bytes,
    name: str,
    context: UploadContext,
    same_file: SameFile = SameFile.AUTO,
    actor: str = audit.OPERATOR,
) -> Receipt:
    """Store a file and read it now."""
    return _take(repo, *_cleaned(data, name), context, same_file, actor, may_defer=False)


def accept_upload(
    repo: Repository,
    data: bytes,
    name: str,
    context: UploadContext,
    same_file: SameFile = SameFile.AUTO,
    actor: str = audit.OPERATOR,
) -> Receipt:
    """Store a file and read it if that is quick. A worker does the rest."""
    receipt = _take(repo, *_cleaned(data, name), context, same_file, actor, may_defer=True)
    queue_follow_up(repo)
    return receipt


def queue_follow_up(repo: Repository) -> None:
    """Queue the jobs that follow a changed upload, such as comparing its findings with code."""
    if repo.artifacts.filter(state=Artifact.State.PENDING).exists() or repo.amendments.exists():
        # A job of its own, because the other may be held up by the repository's remote.
        jobs.enqueue(repo, Job.Kind.READ)
    jobs.enqueue(repo, Job.Kind.SYNC if repo.source else Job.Kind.INGEST)


def _take(
    repo: Repository,
    content: bytes,
    name: str,
    context: UploadContext,
    same_file: SameFile,
    actor: str,
    may_defer: bool,
) -> Receipt:
    removal.refuse_if_removing(repo)
    copies = copies_of(repo, fingerprint_of(content), name)
    latest, correction = copies.first(), None
    if latest and (meant := upload_meant(copies, context, same_file)):
        correct = correct_soon if may_defer else correct_upload
        correction = correct(meant, meant.context.updated_by(context), actor)
        artifact = repo.artifacts.get(pk=correction.upload)
        if correction.waiting:
            return _waiting(artifact, correction, same_file)
    else:
        # Or this could be taken for a repeat of an upload that is about to go, or to change.
        refuse_if_amending(copies.filter(**context.model_dump()))
        artifact = _keep(repo, content, name, context, Artifact.Origin.UPLOAD)
    waits = may_defer and artifact.size > READ_AT_ONCE_BYTES
    is_pending = artifact.state == Artifact.State.PENDING
    receipt = (
        receipt_of(artifact) if waits and is_pending else ingest(artifact, may_wait=not may_defer)
    )

    if correction and correction.changed:
        return receipt.model_copy(
            update={
                "duplicate": False,
                "new_findings": correction.effects.findings_added,
                "correction": correction,
                "note": _note_on(artifact, correction, same_file),
            }
        )
    if receipt.duplicate and receipt.state == Artifact.State.IMPORTED:
        note = _("This file was uploaded before, so nothing changed.")
        return receipt.model_copy(update={"note": note})
    is_beside = latest and artifact.pk > latest.pk and latest.context != context
    if latest and is_beside and not _names_its_run(artifact):
        note = _(
            "Upload %(id)d (%(details)s) is the same file. This one was kept as another review. "
            "If that upload was a mistake, remove or correct it."
        ) % {"id": latest.pk, "details": latest.context.label or latest.title}
        return receipt.model_copy(update={"same_file_as": latest.pk, "note": note})
    return receipt


def _waiting(upload: Artifact, correction: Correction, same_file: SameFile) -> Receipt:
    note = _note_on(upload, correction, same_file)
    told = {"state": Artifact.State.PENDING, "correction": correction, "note": note}
    return receipt_of(upload).model_copy(update=told)


def _note_on(upload: Artifact, correction: Correction, same_file: SameFile) -> str:
    said = [_("This file was uploaded before."), outcome_of(correction)]
    if same_file == SameFile.AUTO and _may_be_two_reviews(upload, correction):
        said.append(
            _(
                "Its findings no longer count for #%(number)d. If that pull request was "
                "reviewed too, correct the upload back to it, and send this file again with "
                "same_file=keep (--same-file keep)."
            )
            % {"number": correction.before.pull_request}
        )
    return " ".join(said)


def _may_be_two_reviews(upload: Artifact, done: Correction) -> bool:
    """Whether a correction may really be the same report for a second pull request."""
    left_a_request = done.before.pull_request not in (None, done.after.pull_request)
    moves_findings = upload.findings if done.waiting else done.effects.findings_changed
    return left_a_request and moves_findings > 0 and not _names_its_run(upload)


def _names_its_run(upload: Artifact) -> bool:
    """Whether the file has a run ID, which makes it one review however often it is sent."""
    return upload.runs.exclude(key="").exists()
