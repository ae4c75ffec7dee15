"""The tables for connections to forges, Jira, Sentry and alert webhooks."""

from typing import TYPE_CHECKING

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.domain.connections import is_atlassian_gateway
from reviews.forges.registry import FORGES
from reviews.scoping.rows import Scoped

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def kinds() -> list[tuple[str, "StrOrPromise"]]:
    """Return each kind of connection with its label. As a callable, it needs no migration."""
    forges = [(spec.kind, spec.label) for spec in FORGES.values()]
    return [*forges, *(pair for pair in Connection.Kind.choices if pair[0] not in FORGES)]


class Connection(models.Model):
    """The URL, encrypted credentials and recent status of one outside service."""

    class Kind(models.TextChoices):
        GITHUB = "github", "GitHub"
        GITLAB = "gitlab", "GitLab"
        GITEA = "gitea", "Gitea"
        JIRA = "jira", "Jira"
        SENTRY = "sentry", "Sentry"
        ALERTS = "alerts", _("Admin alerts")

    kind = models.CharField(max_length=10, choices=kinds)
    name = models.CharField(max_length=200, unique=True)
    base_url = models.TextField()
    sealed_secret = models.TextField(blank=True)
    sealed_webhook_secret = models.TextField(blank=True)
    # What else its kind needs; see `domain.connections`. Never a secret.
    options = models.JSONField(default=dict, blank=True)
    last_success_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)
    last_error_at = models.DateTimeField(null=True, blank=True)
    # The service asked not to be called before this.
    blocked_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["kind", "name"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_blocked(self) -> bool:
        return bool(self.blocked_until and self.blocked_until > timezone.now())

    @property
    def is_failing(self) -> bool:
        failed, worked = self.last_error_at, self.last_success_at
        is_latest = bool(failed and (not worked or failed > worked))
        return is_latest or (bool(self.pk) and self.faults.exists())

    @property
    def link_url(self) -> str:
        """The URL to use in links for people. It is empty if only Jira's API URL is known."""
        own = "" if is_atlassian_gateway(self.base_url) else self.base_url
        return self.options.get("site_url") or own


class ForgeFault(Scoped):
    """A forge's latest failure for one repository. The connection may still work for others."""

    class Part(models.TextChoices):
        THREADS = "threads", _("pull requests")
        ARTIFACTS = "artifacts", _("CI artifacts")

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="faults")
    repo = models.ForeignKey("reviews.Repository", models.CASCADE, related_name="forge_faults")
    part = models.CharField(max_length=10, choices=Part)
    error = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "part"], name="forge_fault_once")]

    def __str__(self) -> str:
        return self.error
