"""The audit log's table."""

from django.db import models
from django.utils import timezone

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped, among


class AuditEntry(Scoped):
    """One change, and who made it.

    `ocr_web.operations.audit_wordings` has each action's sentence.
    """

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)
    # Such as `verdict.set` or `token.revoke`.
    action = models.CharField(max_length=40)
    repo = models.ForeignKey(Repository, models.CASCADE, null=True, blank=True, related_name="+")
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"

    @classmethod
    def visible_if(cls, row: str, ids: str) -> str:
        """Hide entries that have no repository from a narrowed scope.

        They may name a deleted one.
        """
        return among(f"{row}.repo_id", ids)
