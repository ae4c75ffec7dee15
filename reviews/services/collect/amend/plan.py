"""Work out all that removing or correcting an upload does. Making a plan only reads."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import Correction, UploadContext, upload_key
from reviews.models import Amendment, Artifact, Repository
from reviews.services import audit
from reviews.services.collect.amend.replay import Reach, Replay
from reviews.services.collect.amend.reports import ReportReplay
from reviews.services.collect.amend.threads import ThreadReplay
from reviews.services.cursors import forget

CORRECTED = "upload.correct"


def current_upload(repo: Repository, pk: int) -> Artifact:
    current = repo.artifacts.defer("compressed").filter(pk=pk).first()
    if current is None:
        raise UserError(_("This upload has been removed already."))
    if current.origin != Artifact.Origin.UPLOAD:
        raise UserError(_("Only an upload can be changed. This file came from git or the forge."))
    return current


def foreseen(upload: Artifact, asked: Amendment) -> Correction:
    """The upload's details before and after, with no counts."""
    after = UploadContext.from_values({**upload.context.model_dump(), **(asked.changes or {})})
    return Correction(upload=upload.pk, before=upload.context, after=after)


def numbered(upload: Artifact) -> str:
    return f"upload {upload.pk}, "


class AmendmentPlan:
    """All the changes that removing or correcting one upload needs.

    For an amendment that was interrupted, it holds only the changes that remain.
    """

    def __init__(self, asked: Amendment) -> None:
        self.asked, self.repo = asked, asked.repo
        self.upload = current_upload(self.repo, asked.upload_id)
        self.done = foreseen(self.upload, asked)
        self._is_resumed = asked.reach is not None
        self._kept: Artifact | None = None
        if self._is_resumed:
            reach = Reach.model_validate(asked.reach)
            changed = list(self.repo.artifacts.filter(pk__in=reach.changed))
            has_runs = bool(reach.files)
        else:
            gone = [self.upload] if asked.changes is None else self._correct()
            changed = [one for one in [self._kept, *gone] if one and was_read(one)]
            reach = Reach(changed=[one.pk for one in changed], gone=[one.pk for one in gone])
            has_runs = any(one.runs.exists() for one in changed)
        kind = ReportReplay if has_runs else ThreadReplay
        self.replay = kind(self.repo, changed, reach, asked.actor) if changed else Replay(reach)
        self.done = self.done.model_copy(update={"effects": self.replay.effects})

    def _correct(self) -> Sequence[Artifact]:
        """Apply the correction in memory. Return the uploads that become duplicates and are
        deleted.
        """
        details = self.done.after.model_dump()
        copies = self.repo.artifacts.filter(
            fingerprint=self.upload.fingerprint, name=self.upload.name, origin=self.upload.origin
        )
        twins = copies.filter(**details).exclude(pk=self.upload.pk)
        first, *extra = sorted([self.upload, *twins], key=lambda one: (not was_read(one), one.pk))
        self._kept = kept = self.repo.artifacts.get(pk=first.pk)
        for name, value in details.items():
            setattr(kept, name, value)
        kept.key = upload_key(kept.content, kept.name, self.done.after)
        self.done = self.done.model_copy(update={"upload": kept.pk, "joined": bool(extra)})
        return extra

    def begin(self) -> None:
        """Call this in the first transaction, after which there is no way back."""
        if not self._is_resumed:
            action, said = "upload.remove", str(self.done.effects)
            if self._kept:
                action, said = CORRECTED, str(self.done)
                for pk in self.replay.reach.gone:
                    Artifact.objects.filter(pk=pk).update(key=f"replaced:{pk}")
                self._kept.save(update_fields=["key", *UploadContext.model_fields])
            about = f"{numbered(self.upload)}{self.upload.title}: {said}"
            audit.log(self.asked.actor, action, about, self.repo)
            # The next sync looks at the findings afresh.
            self.repo.refresh_from_db(fields=["cursors"])
            forget(self.repo, "code", "versions")
        self.replay.begin()

    def finish(self) -> None:
        Amendment.objects.filter(upload=self.upload).delete()
        self.repo.artifacts.filter(pk__in=self.replay.reach.gone).only("pk").delete()


def was_read(upload: Artifact) -> bool:
    """Whether any of the upload has been imported. A pending file then already has a format."""
    is_half_read = upload.state == Artifact.State.PENDING and bool(upload.format)
    return upload.state == Artifact.State.IMPORTED or is_half_read
