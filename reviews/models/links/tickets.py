"""Jira tickets, and what mentions them."""

from django.db import models

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped, among


class Ticket(Scoped):
    """A Jira ticket's summary and status, as they were last fetched."""

    key = models.CharField(primary_key=True, max_length=24)
    summary = models.TextField()
    status = models.TextField()
    read_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key

    @classmethod
    def visible_if(cls, row: str, ids: str) -> str:
        """The SQL condition that a ticket is visible: one of these repositories mentions it."""
        return (
            f'EXISTS (SELECT 1 FROM reviews_mention said WHERE said."key" = {row}."key" '
            f"AND {among('said.repo_id', ids)})"
        )


class FormerProject(models.Model):
    """A Jira project that no connection lists any more. Its tickets keep their pages and links."""

    key = models.CharField(primary_key=True, max_length=10)
    site_url = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.key


class Mention(Scoped):
    """One place where a ticket's key is written: a commit, pull request, finding or branch."""

    class Place(models.TextChoices):
        """Where the key is written, and what `ref` then holds."""

        COMMIT = "commit"  # a SHA
        REQUEST = "request"  # a number
        FINDING = "finding"  # an id
        BRANCH = "branch"  # a name
        CREATED = "created"  # the id of the finding that the ticket was created for

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="mentions", db_index=False)
    key = models.CharField(max_length=24, db_index=True)
    place = models.CharField(max_length=8, choices=Place)
    ref = models.CharField(max_length=255)
    at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repo", "place", "ref", "key"], name="mention_once")
        ]

    def __str__(self) -> str:
        return f"{self.key} in {self.ref}"
