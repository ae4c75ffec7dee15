"""Remove an upload, or correct what it says was reviewed. The caller syncs afterwards."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import Correction, Effects, UploadContext, upload_key
from reviews.models import Artifact, AuditEntry
from reviews.services import audit
from reviews.services.clones import repository_lock
from reviews.services.collect.amend import reports, threads
from reviews.services.collect.amend.tally import Tally
from reviews.services.collect.ingest import ingest
from reviews.services.collect.plans.files import half_read
from reviews.services.collect.plans.staging import discard_staged
from reviews.services.cursors import forget
from reviews.services.locks import import_lock, lock_rows

_CORRECTED = "upload.correct"


def preview_removal(upload: Artifact) -> Effects:
    """What `remove_upload` would do. It is done and rolled back, so the counts are exact.

    They depend on reading the other files of its runs and threads again, which takes writes. So
    this lasts as long as the removal, and other writers wait for it.
    """
    with _alone(upload), transaction.atomic():
        effects = _replay([_locked(upload)], [upload.pk], audit.OPERATOR)
        transaction.set_rollback(True)
    return effects


def remove_upload(upload: Artifact, actor: str = audit.OPERATOR) -> Effects:
    """Delete the file with all that it alone contributed."""
    with _amending(upload) as current:
        effects = _replay([current], [upload.pk], actor)
        audit.log(actor, "upload.remove", f"{_named(current)}: {effects}", upload.repo)
    return effects


def correct_upload(upload: Artifact, changes: Mapping[str, object], actor: str) -> Correction:
    """Change some of the `UploadContext` fields, and read the file again.

    If the same file was also uploaded with the right details, the two become the earlier one.
    """
    with _amending(upload) as current:
        before = current.context
        after = UploadContext.from_values({**before.model_dump(), **changes})
        if after == before:
            return Correction(upload=current.pk, before=before, after=after)
        copies = upload.repo.artifacts.filter(fingerprint=current.fingerprint, name=current.name)
        twins = copies.filter(origin=Artifact.Origin.UPLOAD, **after.model_dump())
        kept, *extra = sorted([current, *twins], key=_read_first)
        for twin in extra:
            Artifact.objects.filter(pk=twin.pk).update(key=f"replaced:{twin.pk}")
        key = upload_key(kept.content, kept.name, after)
        Artifact.objects.filter(pk=kept.pk).update(key=key, **after.model_dump())
        kept.refresh_from_db(fields=list(UploadContext.model_fields))
        effects = _replay([kept, *extra], [twin.pk for twin in extra], actor)
        done = Correction(
            upload=kept.pk, before=before, after=after, effects=effects, joined=bool(extra)
        )
        audit.log(actor, _CORRECTED, f"{_named(current)}: {done}", upload.repo)
    return done


def corrections_of(upload: Artifact) -> QuerySet[AuditEntry]:
    """What the audit log says of changes to this upload's details, newest first."""
    logged = AuditEntry.objects.filter(repo=upload.repo_id, action=_CORRECTED)
    return logged.filter(detail__startswith=_numbered(upload))


def outcome_of(done: Correction) -> str:
    """A sentence or two about a correction that changed the upload."""
    effects = done.effects
    said = [_("Upload %(id)d was corrected: %(change)s.") % {"id": done.upload, "change": done}]
    if done.joined:
        said.append(_("It is now one with a copy that had these details."))
    moved = effects.findings_changed or effects.findings_added or effects.findings_merged
    if effects.findings_kept and not moved:
        said.append(
            _("Its findings look the same: they had these details already, or a file gives others.")
        )
    return " ".join(said)


@contextmanager
def _amending(upload: Artifact) -> Iterator[Artifact]:
    """No sync runs meanwhile, and the next one looks at the findings afresh."""
    repo = upload.repo
    with repository_lock(repo), _alone(upload), transaction.atomic():
        yield _locked(upload)
        repo.refresh_from_db(fields=["cursors"])
        forget(repo, "code", "versions")


@contextmanager
def _alone(upload: Artifact) -> Iterator[None]:
    """No large import runs meanwhile, and none is left half written."""
    with import_lock(upload.repo):
        discard_staged(upload.repo)
        for artifact in half_read(upload.repo).filter(pk=upload.pk):
            ingest(artifact)
        yield


def _locked(upload: Artifact) -> Artifact:
    lock_rows(upload.repo)
    current = upload.repo.artifacts.filter(pk=upload.pk).first()
    if current is None:
        raise UserError(_("This upload has been removed already."))
    if current.origin != Artifact.Origin.UPLOAD:
        raise UserError(_("Only an upload can be changed. This file came from git or the forge."))
    return current


def _replay(changed: Sequence[Artifact], gone: Collection[int], actor: str) -> Effects:
    repo = changed[0].repo
    tally = Tally(repo, actor)
    if imported := [upload for upload in changed if upload.state == Artifact.State.IMPORTED]:
        kind = reports if imported[0].runs.exists() else threads
        kind.replay(repo, imported, gone, tally)
    repo.artifacts.filter(pk__in=gone).delete()
    return tally.effects()


def _read_first(upload: Artifact) -> tuple[bool, int]:
    return upload.state != Artifact.State.IMPORTED, upload.pk


def _named(upload: Artifact) -> str:
    return _numbered(upload) + upload.title


def _numbered(upload: Artifact) -> str:
    return f"upload {upload.pk}, "
