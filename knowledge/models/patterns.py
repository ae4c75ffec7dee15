"""Problems that a regular expression can find."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviews.domain.findings.titles import title_of
from reviews.domain.policy import schema
from reviews.models import Finding

# Used in place of a repository's ID for what all repositories share, such as patterns.
TEAM = 0


class Pattern(models.Model):
    """A stored `domain.policy.schema.Pattern`, whose `id` is `key` here."""

    key = models.CharField(max_length=64, unique=True)
    regex = models.TextField()
    paths = models.JSONField(default=list)
    severity = models.CharField(max_length=10)
    category = models.CharField(max_length=20)
    message = models.TextField(blank=True)
    fix = models.TextField(blank=True)
    cwe = models.CharField(max_length=200, blank=True)
    link = models.TextField(blank=True)
    examples = models.ManyToManyField(Finding, related_name="patterns")
    # The false positives that an imported file listed, as it listed them.
    false_positives = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("pattern", args=[self.pk])

    @property
    def title(self) -> str:
        return title_of(self.message) or self.key

    @property
    def entry(self) -> schema.Data:
        """The pattern as an entry of a policy's `patterns` list."""
        values = {name: getattr(self, name) for name in schema.Pattern.model_fields}
        return {name: value for name, value in (values | {"id": self.key}).items() if value}
