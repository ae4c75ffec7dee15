"""Weekly counts, so that a page need not read a million rows to show a rate."""

from datetime import date

from django.db import models

from reviews.scoping.rows import Scoped, among

ALL_REPOSITORIES = 0
ALL_TIME = date.min


class Rollup(Scoped):
    """A precomputed count of the findings or commits that share a week, a verdict and a `key`.

    Database triggers keep the counts exact, whatever writes the rows. `cells` defines what is
    counted, and `triggers` how. On SQLite the table is created WITHOUT ROWID, so a migration that
    rebuilds it must specify that again.
    """

    class Topic(models.TextChoices):
        """The column that `key` holds. Each topic counts every row once."""

        CATEGORY = "category"
        SEVERITY = "severity"
        REVIEWER = "reviewer"
        MODEL = "model"
        RULE = "rule"
        DIRECTORY = "directory"
        PULL_REQUEST = "pull_request"
        PLACEMENT = "placement"
        VERDICT = "verdict"  # leaves `key` blank
        STATUS = "status"  # of commits, which leave the other columns blank

    pk = models.CompositePrimaryKey(
        "scope", "topic", "week", "reviewer_kind", "counted", "outcome", "basis", "key"
    )
    # A repository's id, or `ALL_REPOSITORIES`.
    scope = models.BigIntegerField()
    topic = models.CharField(max_length=16, choices=Topic)
    # Its Monday, or `ALL_TIME`.
    week = models.DateField()
    reviewer_kind = models.CharField(max_length=8)
    counted = models.BooleanField()
    outcome = models.CharField(max_length=16)
    basis = models.CharField(max_length=16)
    key = models.TextField()
    total = models.IntegerField()

    def __str__(self) -> str:
        return f"{self.week} {self.key}: {self.total}"

    @classmethod
    def visible_if(cls, row: str, ids: str) -> str:
        """Show the totals for `ALL_REPOSITORIES` only to callers who can see every repository."""
        return among(f"{row}.scope", ids)
