"""What the team has decided that reviews should look for, or should not raise again."""

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.domain.policy import schema
from reviews.models import Finding, Repository
from reviews.scoping.rows import Scoped


class Decision(Scoped):
    """Something that the team has agreed, with its reason and the findings that it came from."""

    class Kind(models.TextChoices):
        SETTLED = "settled", _("Settled: do not raise it again")
        LOOK_FOR = "look_for", _("Agreed: look for it in every review")
        UNDECIDED = "undecided", _("Not chosen yet")

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    title = models.CharField(max_length=200)
    # Markdown.
    reason = models.TextField(blank=True)
    # Gitignore rules. With none it covers the whole repository.
    paths = models.JSONField(default=list)
    sources = models.ManyToManyField(Finding, related_name="decisions")
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="supersedes")
    # Its id in the policy. A successor inherits it, and so replaces that entry.
    key = models.CharField(max_length=64)
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.UNDECIDED)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("decision", args=[self.pk])

    @property
    def policy_text(self) -> str:
        return f"{self.title}\n{self.reason}".strip()

    @property
    def entry(self) -> schema.Data:
        """The decision as an entry of a policy's `decisions` list."""
        text = schema.decision_text(self.policy_text, self.kind == self.Kind.LOOK_FOR)
        return {"id": self.key, "paths": self.paths, "text": text}

    @property
    def status(self) -> str:
        return "superseded" if self.superseded_by_id else self.kind
