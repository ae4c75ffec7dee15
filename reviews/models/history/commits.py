"""Commits, renames and git notes. All of these can be rebuilt from the git source."""

from django.db import models

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class Commit(Scoped):
    """A commit on a synced branch, with what its message says about its review."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="commits", db_index=False)
    sha = models.CharField(max_length=64)
    author = models.TextField()
    author_email = models.TextField()
    committed_at = models.DateTimeField()
    week = models.DateField()
    subject = models.TextField()
    # The message after its subject, trailers included.
    body = models.TextField(blank=True)
    # Changed paths. A merge has none.
    files = models.JSONField(default=list)
    # [key, value] pairs, in order.
    trailers = models.JSONField(default=list)
    # Lower case, such as `approved` or `pending`. Empty when the commit states none.
    review_status = models.CharField(max_length=40, blank=True)
    review_note = models.TextField(blank=True)
    # The people whom the message names as having approved or reviewed it.
    approvals = models.JSONField(default=list)
    issue_keys = models.JSONField(default=list)
    # The pull request that its message says it merged.
    pull_request = models.PositiveIntegerField(null=True, blank=True)
    states_verdict = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "sha"], name="commit_once")]
        indexes = [
            models.Index(fields=["repo", "committed_at"]),
            models.Index(fields=["committed_at"]),
            models.Index(
                fields=["repo", "pull_request"],
                condition=models.Q(pull_request__isnull=False),
                name="commit_merging",
            ),
            models.Index(
                fields=["repo"], condition=models.Q(states_verdict=True), name="commit_verdict"
            ),
        ]

    def __str__(self) -> str:
        return self.sha[:10]


class Rename(Scoped):
    """A file moved. Findings follow it."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="renames", db_index=False)
    old_path = models.TextField()
    new_path = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repo", "old_path", "new_path"], name="rename_once")
        ]
        indexes = [models.Index(fields=["repo", "new_path"])]

    def __str__(self) -> str:
        return f"{self.old_path} → {self.new_path}"


class Note(Scoped):
    """A git note on a commit, or one entry of a git-appraise review."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="notes", db_index=False)
    # Not a foreign key: a review's commit is often on a branch that is not read.
    sha = models.CharField(max_length=64)
    ref = models.TextField()
    blob = models.CharField(max_length=64)
    author = models.TextField(blank=True)
    created_at = models.DateTimeField(null=True, blank=True)
    body = models.TextField(blank=True)
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True, blank=True)
    # `approved` or `rejected` when the note gives a verdict on the commit.
    review_status = models.CharField(max_length=40, blank=True)

    class Meta:
        indexes = [models.Index(fields=["repo", "sha"])]

    def __str__(self) -> str:
        return f"{self.ref} on {self.sha[:10]}"
