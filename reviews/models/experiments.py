"""The tables for experiments, which review past changes again under two policies.

Their findings are stored apart from real findings, so they never affect a rate.
"""

from typing import NamedTuple

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from reviews.models.policies import PolicyVersion
from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class Unsaved(NamedTuple):
    """Stands in for a `PolicyVersion` when a side's policy is unsaved, as for a prompt draft."""

    text: str
    name: str
    number: None = None

    def __str__(self) -> str:
        return self.name


class Experiment(Scoped):
    """A comparison of two sides, each a policy and a mode, on the same past changes."""

    class State(models.TextChoices):
        PLANNED = "planned"
        RUNNING = "running"
        DONE = "done"
        CANCELLED = "cancelled"
        FAILED = "failed"

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="experiments")
    first = models.ForeignKey(PolicyVersion, models.CASCADE, null=True, related_name="+")
    first_mode = models.CharField(max_length=64)
    second = models.ForeignKey(PolicyVersion, models.CASCADE, null=True, related_name="+")
    second_mode = models.CharField(max_length=64)
    # With no versions, the text of the policy without a drafted prompt, and of the one with it.
    policies = models.JSONField(default=list)
    category = models.CharField(max_length=20, blank=True)
    # `requests`, `cached`, `tokens` and `price`, as worked out before it starts.
    estimate = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.PLANNED)
    error = models.TextField(blank=True)
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return " / ".join(f"{version} {mode}" for version, mode in self.sides)

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])

    @property
    def sides(self) -> list[tuple[PolicyVersion | Unsaved, str]]:
        first = self.first or Unsaved(self.policies[0], _("Present prompt"))
        second = self.second or Unsaved(self.policies[1], _("Drafted prompt"))
        return [(first, self.first_mode), (second, self.second_mode)]


class Sample(Scoped):
    """One past change in an experiment."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="samples")
    base = models.CharField(max_length=64)
    commit = models.CharField(max_length=64)
    # The ids of its findings, by the verdict that each had when the sample was drawn.
    accepted = models.JSONField(default=list)
    rejected = models.JSONField(default=list)
    # For each side: the ids `found` again, `new`, `tokens`, `ms`, an `error` and the `models` that
    # answered. Null until run.
    results = models.JSONField(null=True)
    # It failed in an earlier attempt, so it runs after the other samples.
    has_failed = models.BooleanField(default=False)

    owners = ("experiment",)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.commit[:10]

    @property
    def error(self) -> str:
        """Why a side failed, if one did."""
        return next((side["error"] for side in self.results or () if side["error"]), "")

    @property
    def is_compared(self) -> bool:
        return bool(self.results) and not self.error


class Novelty(Scoped):
    """A new finding: one that a side of an experiment raised and that no past review had.

    It has no verdict from history, so a person can give it one on the experiment's page.
    """

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="novelties")
    side = models.PositiveSmallIntegerField()
    # A dumped `domain.findings.records.Claim`.
    claim = models.JSONField()
    outcome = models.CharField(max_length=16, default="open")
    decided_by = models.CharField(max_length=200, blank=True)

    owners = ("sample",)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.claim["message"])

    @property
    def place(self) -> str:
        parts = self.claim.get("path"), self.claim.get("line_start")
        return ":".join(str(part) for part in parts if part)


class CachedReply(Scoped):
    """A model's answer to one prompt, stored so that no experiment pays for it twice."""

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="replies", db_index=False)
    key = models.CharField(max_length=32)
    # A dumped `reviewing.asking.Reply`.
    reply = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "key"], name="reply_once")]

    def __str__(self) -> str:
        return self.key
