"""The table of webhook deliveries. A delivery only says what to fetch, so its body is not kept."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.models.connections import Connection
from reviews.scoping.rows import Scoped


class WebhookEvent(Scoped):
    """One delivery. If several repositories read its project, each has a row."""

    class Work(models.TextChoices):
        REQUEST = "request", _("read the pull request")
        CODE = "code", _("fetch the commits")
        ARTIFACTS = "artifacts", _("read CI artifacts")
        ORGANISATION = "organisation", _("look for new repositories")
        NONE = "none", _("nothing to do")

    class State(models.TextChoices):
        WAITING = "waiting", _("waiting")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="events")
    repo = models.ForeignKey(
        "reviews.Repository", models.CASCADE, null=True, blank=True, related_name="events"
    )
    # The forge's id for the delivery, or else a hash of its body.
    delivery = models.CharField(max_length=200)
    # In the forge's own words, such as `pull_request` and `opened`.
    kind = models.CharField(max_length=100, blank=True)
    action = models.CharField(max_length=100, blank=True)
    project = models.CharField(max_length=500, blank=True)
    number = models.PositiveIntegerField(null=True, blank=True)
    received_at = models.DateTimeField(default=timezone.now)

    work = models.CharField(max_length=12, choices=Work)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["connection", "delivery", "repo"], name="webhook_once"),
            models.UniqueConstraint(
                fields=["connection", "delivery"],
                condition=models.Q(repo=None),
                name="stray_webhook_once",
            ),
        ]
        indexes = [
            models.Index(fields=["state", "repo"], name="events_waiting"),
            models.Index(fields=["connection", "project", "received_at"], name="events_by_project"),
        ]

    def __str__(self) -> str:
        return " ".join(filter(None, [self.kind, self.action]))
