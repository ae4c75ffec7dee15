"""The list of findings that are hidden because a large import has not finished writing them."""

from django.db import models


class StagedFinding(models.Model):
    """A finding that is listed here is hidden, and is in no count.

    An import lists a new finding before it inserts it. The transaction that deletes the list adds
    the findings to the counts; see `services.rollups`.
    """

    # The finding's id. Not a foreign key, because the finding is written after this row.
    id = models.CharField(primary_key=True, max_length=12)
    artifact_id = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return self.id
