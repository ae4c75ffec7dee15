"""The tables that count recent questions and cache their answers for an hour."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from reviews.models import Repository
from reviews.scoping.rows import Scoped

KEPT_FOR = timedelta(hours=1)


class Question(models.Model):
    """One call to the model, which counts towards the rate limits.

    The row belongs to no repository, so text from the history is kept in `Consulted` instead.
    """

    class State(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered"
        NO_ANSWER = "no_answer"
        UNCHECKED = "unchecked"
        FAILED = "failed"

    account = models.CharField(max_length=200)
    # Two hashes. `key` covers who asked what in which scope, and finds a cached answer. `sent`
    # covers the model and its whole input, and shows whether that answer is still current.
    key = models.CharField(max_length=64, db_index=True)
    sent = models.CharField(max_length=64)
    model = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    error = models.TextField(blank=True)
    dropped = models.PositiveIntegerField(default=0)
    source_count = models.PositiveIntegerField()
    asked_at = models.DateTimeField(default=timezone.now)
    # When the call ended. While it runs, this is the deadline after which it counts as failed.
    ends_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.account} at {self.asked_at}"

    @property
    def is_running(self) -> bool:
        return self.state == self.State.WAITING and timezone.now() < self.ends_at


class Consulted(Scoped):
    """One search result that the model was given, with the checked claims that cite it."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="consulted")
    # A pattern belongs to no repository.
    repo = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="+")
    source = models.JSONField()
    claims = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.source.get("title"))
