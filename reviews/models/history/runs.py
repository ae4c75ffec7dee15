"""Runs and their traces. They can be rebuilt from the stored files, which are `Artifact` rows."""

from typing import ClassVar

from django.db import models
from django.urls import reverse

from reviews.domain.findings.records import EventKind, RunStatus
from reviews.models.columns import choices
from reviews.models.sources import Artifact, Repository
from reviews.scoping.rows import InScope, Scoped


class _Revealed(InScope["Run"]):
    def get_queryset(self) -> models.QuerySet["Run"]:
        return super().get_queryset().filter(staged=False)


class Run(Scoped):
    """One execution of a reviewer. `domain.findings.records.RunRecord` explains the columns."""

    id = models.CharField(primary_key=True, max_length=12)
    repo = models.ForeignKey(Repository, models.CASCADE, related_name="runs", db_index=False)
    artifacts = models.ManyToManyField(Artifact, related_name="runs")
    key = models.CharField(max_length=200, blank=True)
    parent_key = models.CharField(max_length=200, blank=True)
    # A hash of what the run found, which joins a report that has no key to its trace.
    signature = models.CharField(max_length=32)

    tool = models.CharField(max_length=200)
    # The reviewer that the upload named, if any.
    reviewer = models.CharField(max_length=200, blank=True)
    model = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=12, choices=choices(RunStatus))
    summary = models.TextField(blank=True)
    warnings = models.JSONField(default=list)

    commit = models.CharField(max_length=200, blank=True)
    branch = models.CharField(max_length=200, blank=True)
    pull_request = models.PositiveIntegerField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    # `started_at`, or when the file arrived if nothing dates the run.
    seen_at = models.DateTimeField()
    duration_ms = models.PositiveIntegerField(null=True, blank=True)
    tokens_in = models.PositiveIntegerField(null=True, blank=True)
    tokens_out = models.PositiveIntegerField(null=True, blank=True)
    mode = models.CharField(max_length=200, blank=True)
    policy_version = models.PositiveIntegerField(null=True, blank=True)
    changed_lines = models.PositiveIntegerField(null=True, blank=True)

    # False when `commit` is merely the one that added the report.
    commit_stated = models.BooleanField(default=False)
    # Null while git does not have the commit, so each sync looks again.
    commit_at = models.DateTimeField(null=True, blank=True)
    # Git now has more information, so its claims must be matched to findings again.
    stale = models.BooleanField(default=False)
    # Its file is still being imported; see `services.collect.plans.staging`.
    staged = models.BooleanField(default=False)

    objects: ClassVar[InScope["Run"]] = _Revealed()
    with_staged: ClassVar[models.Manager["Run"]] = InScope()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["repo", "key"], condition=~models.Q(key=""), name="run_once"
            )
        ]
        indexes = [
            models.Index(fields=["repo", "signature"]),
            models.Index(fields=["repo", "key"]),
            models.Index(fields=["repo", "seen_at"]),
            models.Index(fields=["repo", "pull_request", "commit"], name="run_of_request"),
            models.Index(fields=["-seen_at", "id"]),
            models.Index(fields=["repo"], condition=models.Q(staged=True), name="run_staged"),
        ]

    def __str__(self) -> str:
        return f"{self.tool} {self.id}"


class TraceEvent(Scoped):
    """A stored `domain.findings.records.Event`."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="events", db_index=False)
    key = models.CharField(max_length=200)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=12, choices=choices(EventKind))
    at = models.DateTimeField(null=True, blank=True)
    title = models.TextField(blank=True)
    subject = models.TextField(blank=True)
    model = models.CharField(max_length=200, blank=True)
    body = models.TextField(blank=True)
    result = models.TextField(blank=True)
    tokens_in = models.PositiveIntegerField(null=True, blank=True)
    tokens_out = models.PositiveIntegerField(null=True, blank=True)
    duration_ms = models.PositiveIntegerField(null=True, blank=True)

    owners = ("run",)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="event_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.run_id], query={"step": self.key}, fragment="step")
