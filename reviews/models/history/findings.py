"""Findings, how they are recognised, and the evidence for their verdicts."""

from typing import ClassVar

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviews.domain.findings.taxonomy import Category, ReviewerKind, Severity
from reviews.domain.findings.threads import Placement
from reviews.domain.findings.titles import below_title, heading_of
from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.models.columns import choices
from reviews.models.history.runs import Run
from reviews.models.sources import Repository
from reviews.scoping.rows import InScope, Scoped

# The sort order and filter columns of the list, so that an index alone can find a page.
_LISTED = ["-first_seen", "id", "outcome", "basis", "category", "severity"]
_LISTED += ["reviewer", "reviewer_kind", "suppressed", "absent"]


class _IsRevealed(models.Func):
    """SQL for "this finding is not staged".

    Both databases test the first half only once, so it costs nothing while no import is staged.
    """

    template = (
        "(NOT EXISTS (SELECT 1 FROM reviews_stagedfinding) OR NOT EXISTS "
        "(SELECT 1 FROM reviews_stagedfinding AS staged WHERE staged.id = %(expressions)s))"
    )
    output_field = models.BooleanField()


class _Revealed(InScope["Finding"]):
    """Leaves out the findings that `StagedFinding` lists."""

    def get_queryset(self) -> models.QuerySet["Finding"]:
        return super().get_queryset().filter(_IsRevealed("id"))


class Finding(Scoped):
    """One point that a reviewer raised, however many runs and comments repeated it.

    The ID never changes. The other columns summarise its occurrences and evidence. Those that
    `domain.findings.records.Claim` also has are explained there.
    """

    id = models.CharField(primary_key=True, max_length=12)
    repo = models.ForeignKey(Repository, models.CASCADE, related_name="findings", db_index=False)
    # The provider's id for the comment that first raised it.
    source_id = models.CharField(max_length=200, blank=True)
    placement = models.CharField(max_length=8, choices=choices(Placement), default="report")
    # Every comment that raised it has been deleted on the forge.
    deleted = models.BooleanField(default=False)
    # Who the source says that it came from. The next two follow from it; see `reviewers`.
    account = models.CharField(max_length=200, blank=True, default="")
    reviewer = models.CharField(max_length=200)
    reviewer_kind = models.CharField(max_length=8, choices=choices(ReviewerKind))
    model = models.CharField(max_length=200, blank=True)

    path = models.TextField(blank=True)
    # The first two folders of the path.
    directory = models.TextField(blank=True)
    line_start = models.PositiveIntegerField(null=True, blank=True)
    line_end = models.PositiveIntegerField(null=True, blank=True)
    commit = models.CharField(max_length=200, blank=True)
    branch = models.CharField(max_length=200, blank=True)
    pull_request = models.PositiveIntegerField(null=True, blank=True)
    # The pull request, else the commit, else the run. A maximum number of comments applies to each.
    change = models.CharField(max_length=200, blank=True)
    policy_version = models.PositiveIntegerField(null=True, blank=True)
    changed_lines = models.PositiveIntegerField(null=True, blank=True)

    message = models.TextField()
    # Shared by findings that say the same thing; see `domain.outcomes.gist`.
    gist = models.CharField(max_length=12, blank=True)
    code = models.TextField(blank=True)
    suggestion = models.TextField(blank=True)
    replacement = models.TextField(blank=True)
    details = models.TextField(blank=True)
    url = models.TextField(blank=True)
    sentry_event_id = models.CharField(max_length=200, blank=True)

    rule = models.CharField(max_length=200, blank=True)
    category = models.CharField(max_length=20, choices=choices(Category))
    category_stated = models.CharField(max_length=200, blank=True)
    category_inferred = models.BooleanField(default=False)
    # A maintainer's correction, and a judge's opinion. They outlive every rebuild.
    category_manual = models.CharField(max_length=20, blank=True)
    category_judged = models.CharField(max_length=20, blank=True)
    severity = models.CharField(max_length=10, choices=choices(Severity))
    severity_stated = models.CharField(max_length=200, blank=True)
    confidence = models.FloatField(null=True, blank=True)

    suppressed = models.BooleanField(default=False)
    suppressed_reason = models.TextField(blank=True)
    absent = models.BooleanField(default=False)

    outcome = models.CharField(max_length=16, choices=choices(Outcome), default="open")
    # Empty while the finding is open.
    basis = models.CharField(max_length=16, choices=choices(Basis), blank=True)
    # The deciding evidence's own words.
    reason = models.TextField(blank=True)
    # While a reviewer's own mark decides, what the other evidence says. Null if it says nothing.
    unmarked_outcome = models.CharField(max_length=16, null=True, blank=True)  # noqa: DJ001
    # Someone answered, and no rule could tell what the answer means.
    unread_reply = models.BooleanField(default=False)
    # False while git, or the judge, may still have something to say.
    code_checked = models.BooleanField(default=True)
    judge_asked = models.BooleanField(default=False)

    times_seen = models.PositiveIntegerField(default=1)
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()
    week = models.DateField()
    # The rank of the occurrence that describes it. Null for a thread, or until `summarise` runs.
    rank = models.CharField(max_length=100, null=True, blank=True)  # noqa: DJ001

    objects: ClassVar[InScope["Finding"]] = _Revealed()
    with_staged: ClassVar[models.Manager["Finding"]] = InScope()

    class Meta:
        indexes = [
            models.Index(fields=["repo", *_LISTED, "path"], name="finding_list_of_repo"),
            models.Index(fields=[*_LISTED, "week", "rule", "repo"], name="finding_list"),
            models.Index(
                fields=["-unread_reply", *_LISTED, "repo", "deleted"],
                condition=models.Q(outcome="open"),
                name="finding_triage",
            ),
            models.Index(
                fields=["reviewer", *(name for name in _LISTED if name != "reviewer"), "repo"],
                name="finding_list_of_reviewer",
            ),
            models.Index(fields=["repo", "path"]),
            models.Index(fields=["repo", "commit"]),
            models.Index(fields=["repo", "pull_request"]),
            models.Index(
                fields=["repo", "change", "reviewer", "path", "line_start", "gist"],
                name="finding_of_request",
            ),
            models.Index(
                fields=["sentry_event_id"],
                condition=~models.Q(sentry_event_id=""),
                name="finding_event",
            ),
            models.Index(
                fields=["repo"], condition=models.Q(code_checked=False), name="finding_unchecked"
            ),
        ]

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.id])

    @property
    def title(self) -> str:
        return heading_of(self.message)

    @property
    def body(self) -> str:
        return below_title(self.message, self.title)

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line_start}" if self.anchored else self.path

    @property
    def anchored(self) -> bool:
        return bool(self.path and self.line_start)


class FindingKey(Scoped):
    """A hash that a finding is recognised by; see `domain.findings.identity`.

    Findings with equal claims, which the code calls twins, share a key.
    """

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="keys")
    key = models.CharField(max_length=34)

    owners = ("finding",)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "finding"], name="finding_key_once")]

    def __str__(self) -> str:
        return self.key


class Occurrence(Scoped):
    """One time that a run reported a finding."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="occurrences", db_index=False)
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="occurrences")
    # Tells the claims of one run apart, so that a report and its trace add each once.
    key = models.CharField(max_length=32)
    # A dumped `domain.findings.records.Claim`, without its defaults.
    claim = models.JSONField()
    # The claim's path relative to the repository, and its code from git where it quotes none.
    path = models.TextField(blank=True)
    code = models.TextField(blank=True)
    # The occurrence with the highest rank describes its finding; see `domain.findings.ranks`.
    rank = models.CharField(max_length=100)
    suppressed = models.BooleanField(default=False)
    absent = models.BooleanField(default=False)

    owners = ("finding",)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="occurrence_once")]

    def __str__(self) -> str:
        return f"{self.finding_id} in {self.run_id}"


class Evidence(Scoped):
    """One fact that supports a verdict, such as a reply or a change to the code.

    Rows are only ever added. For each key the newest row applies, unless it is a retraction.
    """

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="evidence")
    # Identifies what the evidence came from, such as a reply, a trailer or a person's click.
    key = models.CharField(max_length=255)
    basis = models.CharField(max_length=16, choices=choices(Basis))
    outcome = models.CharField(max_length=16, choices=choices(Outcome))
    retraction = models.BooleanField(default=False)
    actor = models.CharField(max_length=200, blank=True)
    reason = models.TextField(blank=True)
    url = models.TextField(blank=True)
    # For `code` evidence, the change that decided it. Branches get rewritten, so it is kept.
    diff = models.TextField(blank=True)
    # What inferred it, with its version, and how sure that was.
    reader = models.CharField(max_length=40, blank=True, default="")
    confidence = models.FloatField(null=True, blank=True)
    event_at = models.DateTimeField()
    recorded_at = models.DateTimeField(default=timezone.now)

    owners = ("finding",)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.outcome} by {self.basis}"
