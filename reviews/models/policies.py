"""The tables for policies: versions, drafts and publications.

A row with no repository belongs to the base policy.
"""

from django.db import models
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class PolicyVersion(Scoped):
    """A saved state of a whole policy, including what it inherits. Its text never changes."""

    repo = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="policies")
    number = models.PositiveIntegerField()
    text = models.TextField()
    author = models.CharField(max_length=200)
    note = models.TextField(blank=True)
    # The base policy's version, and the repository's own values, from which the text was computed.
    base = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # The values that this policy sets itself and does not inherit. It is JSON, kept as text because
    # PostgreSQL would reorder it. When it is empty, they are the values in which the text differs
    # from the base policy.
    own = models.TextField(blank=True, default="")
    # The file as it was committed, for an edit made in the repository.
    source_text = models.TextField(blank=True)
    # The `Tuning.conflict` that saving this version ended. Undoing the version opens it again.
    ended_conflict = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # When it reached the default branch.
    live_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(Coalesce("repo", 0), "number", name="version_once")]

    def __str__(self) -> str:
        return f"v{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])


class Tuning(Scoped):
    """The changeable state of one policy: its draft, its targets, and which version is live."""

    repo = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="+")

    # The draft as it was last stored, or empty when there is none. It need not be valid. Read it
    # with `open_draft`, which brings in the versions and the base that were saved since.
    draft = models.TextField(blank=True)
    # The JSON of a `StoredDraft`. When it is empty, the draft is `draft`, begun from the version
    # `draft_parent`, and its own values are those that differ from `draft_base`.
    draft_state = models.TextField(blank=True, default="")
    draft_parent = models.ForeignKey(PolicyVersion, models.SET_NULL, null=True, related_name="+")
    draft_base = models.ForeignKey(PolicyVersion, models.SET_NULL, null=True, related_name="+")
    # The `StoredDraft` that was discarded last, so that this can be undone.
    discarded = models.TextField(blank=True, default="")
    draft_author = models.CharField(max_length=200, blank=True)
    # Rises with each change to the draft.
    revision = models.PositiveIntegerField(default=0)
    # The last version of the base policy that was tried on this repository, even if it failed.
    base_tried = models.ForeignKey(PolicyVersion, models.SET_NULL, null=True, related_name="+")
    # A sentence that says why the repository does not follow that version. Empty when it does.
    base_problem = models.TextField(blank=True, default="")

    targets = models.JSONField(default=list)
    push_to_default = models.BooleanField(default=False)

    # What the default branch and our own branch were last seen to hold.
    live = models.ForeignKey(PolicyVersion, models.SET_NULL, null=True, related_name="+")
    proposed = models.ForeignKey(PolicyVersion, models.SET_NULL, null=True, related_name="+")
    read_tip = models.CharField(max_length=64, blank=True)
    # The version number for each git blob that the policy file has had.
    blobs = models.JSONField(default=dict)
    # A dumped `queries.policy.drift.Drift`: how the default branch differs from the live version.
    outdated = models.JSONField(null=True)
    # Why the file in the repository cannot be read.
    problem = models.TextField(blank=True)
    # `keys` that an edit there and our version `ours` both changed from the version `start`, whose
    # text is `ancestor`. `earlier` is a conflict that was still open when this one arose.
    conflict = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(Coalesce("repo", 0), name="tuning_once")]

    def __str__(self) -> str:
        return str(self.repo or "team")


class Publication(Scoped):
    """One request to publish a version, and its result."""

    class State(models.TextChoices):
        PENDING = "pending"
        PUSHED = "pushed"
        FAILED = "failed"

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="publications")
    version = models.ForeignKey(PolicyVersion, models.CASCADE, related_name="publications")
    targets = models.JSONField(default=list)
    to_default = models.BooleanField(default=False)
    # A digest of the changes that the person previewed, if any. No other changes are pushed.
    shown = models.CharField(max_length=32, blank=True)
    actor = models.CharField(max_length=200)
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    branch = models.CharField(max_length=255, blank=True)
    commit = models.CharField(max_length=64, blank=True)
    # False when the branch had all of it already. Null when that is not known.
    committed = models.BooleanField(null=True)
    url = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.version} {self.state}"
