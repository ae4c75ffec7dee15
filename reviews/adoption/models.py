"""The tables for reviewers' config files: their changes in git, and answers to the import offer."""

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class ConfigChange(Scoped):
    """One change to a config file, on the default branch's first-parent history.

    The IDs rise in the order of the branch, which dates need not do. `rebuild` recreates the rows.
    """

    class Kind(models.TextChoices):
        ADDED = "added", _("added")
        CHANGED = "changed", _("changed")
        RENAMED = "renamed", _("renamed")
        DELETED = "deleted", _("deleted")
        # The history is shallow, so nobody knows when the file came.
        PRESENT = "present", _("already there")

    repo = models.ForeignKey(
        Repository, models.CASCADE, related_name="config_changes", db_index=False
    )
    commit = models.CharField(max_length=64)
    # When the commit reached the default branch.
    at = models.DateTimeField()
    author = models.CharField(max_length=200)
    subject = models.TextField(blank=True)
    # The publishing target whose reviewer reads the file.
    target = models.CharField(max_length=40)
    kind = models.CharField(max_length=8, choices=Kind)
    path = models.TextField()
    # Set for a rename.
    old_path = models.TextField(blank=True)
    # Empty once the file is deleted. A link's blob holds the path that it points at.
    blob = models.CharField(max_length=64, blank=True)
    is_link = models.BooleanField(default=False)
    # The branch still has the file as this change left it, apart from what we publish into it.
    is_current = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["repo", "commit", "path"], name="config_change_once")
        ]

    def __str__(self) -> str:
        return f"{self.path} {self.kind} in {self.commit[:10]}"

    def get_absolute_url(self) -> str:
        query = {"repo": self.repo.name, "reviewer": self.target, "commit": self.commit}
        return reverse("versions-files", query=query)


class OfferAnswer(Scoped):
    """Someone has adopted or dismissed the offer, so pages no longer announce it."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="offer_answers")
    is_adopted = models.BooleanField(default=False)
    actor = models.CharField(max_length=200)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo"], name="offer_answer_once")]

    def __str__(self) -> str:
        return f"{'adopted' if self.is_adopted else 'dismissed'} by {self.actor}"
