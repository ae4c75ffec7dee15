"""The table of prompt drafts."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviews.models.experiments import Experiment
from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class PromptDraft(Scoped):
    """A proposed prompt for one category. It enters the policy only when a person approves it."""

    class State(models.TextChoices):
        WRITING = "writing"
        READY = "ready"
        FAILED = "failed"

    # Never the base policy: a draft quotes replies that only this repository's readers may see.
    repo = models.ForeignKey(Repository, models.CASCADE, related_name="prompt_drafts")
    category = models.CharField(max_length=20)
    # The operator's name for the reviewer that writes it, and its model. Empty without a model.
    writer = models.CharField(max_length=64, blank=True)
    model = models.CharField(max_length=200, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    error = models.TextField(blank=True)
    # Dumped `guidance.Example`s: all that it was written from.
    examples = models.JSONField(default=list)

    # The category's prompt at the time, and the lines that were written to add to it.
    based_on = models.TextField(blank=True)
    written = models.TextField(blank=True)
    # The whole prompt that is proposed, which people may edit.
    text = models.TextField(blank=True)
    # Counts the changes to the text, so that nobody overwrites one that they have not seen.
    revision = models.PositiveIntegerField(default=0)
    edited_by = models.CharField(max_length=200, blank=True)
    # Editing the text clears both the experiment and the approval.
    experiment = models.OneToOneField(
        Experiment, models.SET_NULL, null=True, related_name="prompt_draft"
    )
    approved_by = models.CharField(max_length=200, blank=True)
    # The prompt that the approval replaced, so that it can be undone.
    replaced = models.TextField(blank=True)

    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Prompt draft {self.pk} for {self.category}"

    def get_absolute_url(self) -> str:
        return reverse("prompt_draft", args=[self.pk])
