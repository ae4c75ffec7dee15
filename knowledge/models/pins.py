"""Notes that maintainers add to a guide."""

from django.db import models
from django.utils import timezone

from reviews.models import Repository
from reviews.scoping.rows import Scoped


class Pin(Scoped):
    """A maintainer's note in a guide.

    Pages call it a note, but `Note` is the model for git notes.
    """

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    # Empty for the whole repository.
    folder = models.TextField(blank=True)
    # Markdown.
    text = models.TextField()
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
