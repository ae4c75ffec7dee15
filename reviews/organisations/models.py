"""The organisations that are followed, and the projects that have been added from them."""

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from reviews.models.connections import Connection
from reviews.organisations.choices import Access, Choices


class Organisation(models.Model):
    """An organisation or group that is followed. `Choices` explains its settings.

    Its teams are stored in `Team.organisations`.
    """

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="organisations")
    name = models.CharField(max_length=200)
    include = models.JSONField(default=list, blank=True)
    exclude = models.JSONField(default=list, blank=True)
    with_archived = models.BooleanField(default=False)
    with_forks = models.BooleanField(default=False)
    access = models.CharField(max_length=10, choices=Access, default=Access.FORGE)
    ci_artifacts = models.JSONField(default=list, blank=True)

    # When a worker next looks for new repositories.
    due_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint("connection", Lower("name"), name="organisation_once")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("connection-organisation", args=[self.connection_id], query={"org": self})

    @property
    def choices(self) -> Choices:
        return Choices(
            include=tuple(self.include),
            exclude=tuple(self.exclude),
            with_archived=self.with_archived,
            with_forks=self.with_forks,
            access=self.access,
            team_ids=tuple(self.teams.values_list("pk", flat=True)) if self.pk else (),
            ci_artifacts=tuple(self.ci_artifacts),
        )


class KnownProject(models.Model):
    """A project that has had a repository here.

    The row outlives the repository, which is how a removed one is kept from coming back. Its id
    shows when a project was renamed.
    """

    # With this, the row still applies after the forge has moved to another URL.
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="+")
    host = models.CharField(max_length=300)
    # The forge's own id, which means something on that host only.
    forge_id = models.CharField(max_length=100)
    path = models.CharField(max_length=500)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["host", "forge_id"], name="known_project_once")
        ]

    def __str__(self) -> str:
        return self.path
