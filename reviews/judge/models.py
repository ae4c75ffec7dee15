"""What the judge said about findings that people have decided."""

from django.db import models

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class JudgeCheck(Scoped):
    """The judge's answer about one finding of the sample. Every sync brings these up to date."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="checks", db_index=False)
    # Not a foreign key, because an answer about one finding must not pass to another in a merge.
    finding_id = models.CharField(max_length=12)
    model = models.CharField(max_length=200)
    # `open` where the judge abstained.
    outcome = models.CharField(max_length=16)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repo", "finding_id"], name="judge_check_once")
        ]

    def __str__(self) -> str:
        return f"{self.finding_id}: {self.outcome}"
