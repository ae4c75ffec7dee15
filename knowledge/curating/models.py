"""The tables for maintainers' edits to guides, and for guides that were published."""

from django.db import models
from django.utils import timezone

from reviews.models import Repository
from reviews.scoping.rows import Scoped


class GuideEdit(Scoped):
    """One edit to a guide: a hidden entry, a rewording, or the order of a section.

    A later change retires the row and adds another, so that the change can be undone.
    """

    class Kind(models.TextChoices):
        HIDE = "hide"
        REWORD = "reword"
        ORDER = "order"

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    # The folder whose guide was being edited. The edit applies in every guide that shows the entry.
    folder = models.TextField(blank=True)
    section = models.CharField(max_length=40)
    kind = models.CharField(max_length=10, choices=Kind)
    # Dumped `matching.Anchor`s: one entry, or for an order, those that come first.
    anchors = models.JSONField(default=list)
    # When the anchors last took in the findings that had joined their entries.
    followed_at = models.DateTimeField(default=timezone.now)

    # The entry's own wording when the edit was made, and for a rewording, the new wording.
    original_title = models.TextField(blank=True)
    original_text = models.TextField(blank=True)
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)

    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    retired_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title or self.original_title or self.section


class GuidePublication(Scoped):
    """One attempt to publish a guide.

    It stores the text that the maintainer previewed, and exactly that text is pushed.
    """

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    folder = models.TextField(blank=True)
    path = models.TextField()
    text = models.TextField()
    # The digest of people's own text at that path, if the maintainer agreed to replace it.
    replaces = models.CharField(max_length=64, blank=True)
    actor = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    error = models.TextField(blank=True)
    # Empty when the default branch had this file already.
    branch = models.TextField(blank=True)
    commit = models.CharField(max_length=64, blank=True)
    committed = models.BooleanField(default=False)
    url = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.path
