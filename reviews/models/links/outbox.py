"""The outbox: queued calls to Jira, Sentry and alert webhooks."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.domain.errors import UserError
from reviews.models.connections import Connection
from reviews.models.history.findings import Finding
from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class Delivery(Scoped):
    """One call to another service, which a worker makes and retries.

    The row then keeps the result.
    """

    class Kind(models.TextChoices):
        TICKET_READ = "ticket_read", _("read a ticket")
        TICKET_LINK = "ticket_link", _("link a ticket")
        TICKET_MOVE = "ticket_move", _("move a ticket")
        TICKET_CREATE = "ticket_create", _("create a ticket")
        ERROR_READ = "error_read", _("look up an error")
        ERROR_ASK = "error_ask", _("look up an error for a viewer")
        ERROR_MATCH = "error_match", _("match an error")
        ERROR_LINK = "error_link", _("link an error")
        ALERT = "alert", _("send an alert")

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"
        DRY_RUN = "dry_run"

    # Empty once the connection is removed. The row stays, to say what the service was told.
    connection = models.ForeignKey(
        Connection, models.SET_NULL, null=True, related_name="deliveries"
    )
    kind = models.CharField(max_length=16, choices=Kind)
    # What the call is about, such as a ticket's key. It is unique per kind, to prevent duplicates.
    subject = models.CharField(max_length=200)
    payload = models.JSONField(default=dict)
    repo = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="+")
    finding = models.ForeignKey(Finding, models.CASCADE, null=True, related_name="deliveries")
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    # A worker claims a row by moving this into the future. If it dies, the row becomes due again.
    due_at = models.DateTimeField(default=timezone.now)
    # When a call went out that may have taken effect, though no answer said so.
    unanswered_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)
    result = models.TextField(blank=True)

    owners = ("repo", "finding")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["connection", "kind", "subject"], name="delivery_once")
        ]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.subject}"

    @property
    def recipient(self) -> Connection:
        if self.connection is None:
            raise UserError(_("The connection was removed."))
        return self.connection
