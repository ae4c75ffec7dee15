"""Removals and corrections of uploads that have been asked for, and are not finished."""

from django.db import models

from reviews.models.sources import Artifact, Repository
from reviews.scoping.rows import Scoped


class Amendment(Scoped):
    """A pending removal or correction of an upload. The row is deleted when the work is done."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="amendments")
    upload = models.OneToOneField(Artifact, models.CASCADE, related_name="amendment")
    actor = models.CharField(max_length=200)
    # The `UploadContext` fields to correct. Null removes the upload.
    changes = models.JSONField(null=True, blank=True)
    # While this is set, the repository's other files wait to be read.
    begun = models.BooleanField(default=False)
    # A dumped `services.collect.amend.replay.Reach`, from the first change to the history on.
    reach = models.JSONField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{'removal' if self.changes is None else 'correction'} of upload {self.upload_id}"
