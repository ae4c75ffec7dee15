"""Remove an upload, or correct what it says was reviewed. The caller syncs afterwards."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils.translation import gettext as _
from filelock import Timeout

from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import Correction, Effects
from reviews.domain.progress import Progress, silent
from reviews.models import Amendment, Artifact, AuditEntry, Repository
from reviews.services import audit, removal
from reviews.services.collect.amend.carrying import TooLong, carry_out, finish_amendments
from reviews.services.collect.amend.plan import (
    CORRECTED,
    AmendmentPlan,
    current_upload,
    foreseen,
    numbered,
)
from reviews.services.collect.amend.rereading import runs_of, with_their_fellows
from reviews.services.collect.amend.threads import dumps_of
from reviews.services.collect.plans.files import half_read
from reviews.services.collect.plans.staging import staged_in
from reviews.services.jobs import REBUILDING
from reviews.services.locks import findings_lock, import_lock, lock_rows

# A web request parses no more than this. Anything larger is left to a worker.
REREAD_AT_ONCE_BYTES = 1024 * 1024
# Long enough for the job that follows an upload to end, and too short to wait for a remote.
PATIENCE_SECONDS = 1.0


def preview_removal(upload: Artifact) -> Effects:
    """What `remove_upload` would do now. This only reads, and waits for no lock."""
    asked = _asking(upload, None, audit.OPERATOR)
    if waiting := amendment_of(upload):
        raise UserError(state_of(waiting))
    return AmendmentPlan(asked).done.effects


def remove_upload(
    upload: Artifact, actor: str = audit.OPERATOR, progress: Progress = silent
) -> Effects:
    """Delete the file and everything that came only from it. This waits for a sync or an import."""
    return _amend(_asking(upload, None, actor), progress).effects


def correct_upload(
    upload: Artifact, changes: Mapping[str, object], actor: str, progress: Progress = silent
) -> Correction:
    """Change some of the `UploadContext` fields, and read the file again.

    If the same file was also uploaded with the right details, the two become the earlier one.
    This waits for a sync or an import.
    """
    return _amend(_asking(upload, changes, actor), progress)


def remove_soon(upload: Artifact, actor: str) -> Effects | None:
    """Remove the upload if that is quick. None means that it is left to the job that follows."""
    done = _amend_soon(_asking(upload, None, actor))
    return None if done.waiting else done.effects


def correct_soon(upload: Artifact, changes: Mapping[str, object], actor: str) -> Correction:
    """Correct the upload if that is quick. Otherwise it is `waiting` for the job that follows."""
    return _amend_soon(_asking(upload, changes, actor))


def amendment_of(upload: Artifact) -> Amendment | None:
    return Amendment.objects.defer("reach").filter(upload=upload).first()


def state_of(waiting: Amendment) -> str:
    if waiting.changes is None:
        return _("Upload %d is being removed in the background.") % waiting.upload_id
    return _("Upload %d is being corrected in the background.") % waiting.upload_id


def refuse_if_amending(copies: QuerySet[Artifact], but: Amendment | None = None) -> None:
    """Refuse if a copy of the file is being amended. Copies affect each other, so one at a time."""
    for waiting in Amendment.objects.defer("reach").filter(upload__in=copies.values("pk")):
        if not (but and (but.upload_id, but.changes) == (waiting.upload_id, waiting.changes)):
            raise UserError(f"{state_of(waiting)} {_('Try again once that is finished.')}")


def corrections_of(upload: Artifact) -> QuerySet[AuditEntry]:
    """What the audit log says of changes to this upload's details, newest first."""
    logged = AuditEntry.objects.filter(repo=upload.repo_id, action=CORRECTED)
    return logged.filter(detail__startswith=numbered(upload))


def outcome_of(done: Correction) -> str:
    """A sentence or two about a correction that changes the upload."""
    change = " → ".join(said.label or _("no details") for said in (done.before, done.after))
    effects, about = done.effects, {"id": done.upload, "change": change}
    if done.waiting:
        return _("Upload %(id)d is being corrected in the background: %(change)s.") % about
    said = [_("Upload %(id)d was corrected: %(change)s.") % about]
    if done.joined:
        said.append(_("It was merged with a copy of the file that already had these details."))
    moved = effects.findings_changed or effects.findings_added or effects.findings_merged
    if effects.findings_kept and not moved:
        said.append(
            _(
                "Its findings look the same, because they had these details already or another "
                "file overrides them."
            )
        )
    return " ".join(said)


def _asking(upload: Artifact, changes: Mapping[str, object] | None, actor: str) -> Amendment:
    removal.refuse_if_removing(upload.repo)
    wanted = None if changes is None else dict(changes)
    return Amendment(repo=upload.repo, upload_id=upload.pk, actor=actor, changes=wanted)


def _changes_nothing(asked: Amendment, done: Correction) -> bool:
    return asked.changes is not None and not done.changed


def _amend(asked: Amendment, progress: Progress) -> Correction:
    repo = asked.repo
    with findings_lock(repo), import_lock(repo):
        repo.refresh_from_db(fields=["cursors"])
        if REBUILDING in repo.cursors:
            raise UserError(_("A rebuild of this repository was stopped. Sync it first."))
        finish_amendments(repo, progress)
        done = foreseen(current_upload(repo, asked.upload_id), asked)
        return done if _changes_nothing(asked, done) else carry_out(asked, progress)


def _amend_soon(asked: Amendment) -> Correction:
    repo = asked.repo
    upload, done = _checked(asked)
    if _changes_nothing(asked, done) and not amendment_of(upload):
        return done
    if _is_small(upload):
        with suppress(Timeout, TooLong), _locks_if_free(repo):
            if _is_settled(repo):
                done = foreseen(current_upload(repo, upload.pk), asked)
                return done if _changes_nothing(asked, done) else carry_out(asked, may_last=False)
    with transaction.atomic():
        lock_rows(repo)
        upload, done = _checked(asked)
        wanted = {"repo": repo, "actor": asked.actor, "changes": asked.changes}
        Amendment.objects.defer("reach").get_or_create(upload=upload, defaults=wanted)
    return done.model_copy(update={"waiting": True})


def _checked(asked: Amendment) -> tuple[Artifact, Correction]:
    """Check the amendment now, so that the user sees an error that a worker would meet later."""
    upload = current_upload(asked.repo, asked.upload_id)
    refuse_if_amending(asked.repo.artifacts.filter(fingerprint=upload.fingerprint), but=asked)
    return upload, foreseen(upload, asked)


def _is_small(upload: Artifact) -> bool:
    """Whether the files to parse again are small enough to handle within a web request."""
    files = upload.repo.artifacts.filter(pk__in=with_their_fellows([upload.pk]))
    if upload.state == Artifact.State.IMPORTED and not runs_of([upload.pk]).exists():
        files = dumps_of(upload.repo)
    return (files.aggregate(bytes=Sum("size"))["bytes"] or 0) <= REREAD_AT_ONCE_BYTES


def _is_settled(repo: Repository) -> bool:
    """Whether no rebuild, amendment or large import has to finish first."""
    repo.refresh_from_db(fields=["cursors"])
    unfinished = repo.amendments, half_read(repo), staged_in(repo)
    return REBUILDING not in repo.cursors and not any(rows.exists() for rows in unfinished)


@contextmanager
def _locks_if_free(repo: Repository) -> Iterator[None]:
    """The `findings_lock` and the `import_lock`, or filelock's `Timeout` after a moment."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(findings_lock(repo, may_wait=False))
                break
            except Timeout:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        held.enter_context(import_lock(repo, may_wait=False))
        yield
