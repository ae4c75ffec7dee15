"""A spot check, the findings that it was drawn from, and those that were drawn."""

from enum import StrEnum

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviews.domain.findings.taxonomy import Category
from reviews.domain.outcomes.verdicts import Outcome, outcome_of
from reviews.models.columns import choices
from reviews.models.history.findings import Finding
from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped, among

ROUND = 30
# All of these are drawn at once, so that later rounds come from the same findings as the first.
MOST_PICKS = 10 * ROUND


class Answer(StrEnum):
    """What a person can say about a finding in a spot check."""

    ACCEPTED = "accepted"
    FALSE_POSITIVE = "false_positive"
    WONT_FIX = "wont_fix"
    IGNORED = "ignored"
    # The finding is right, and nothing shows what became of it. Without this answer, only the
    # wrong ones among such findings could be answered, and false positives would be overestimated.
    VALID = "valid"
    CANT_TELL = "cant_tell"

    @property
    def outcome(self) -> Outcome | None:
        return outcome_of(self)


class SpotCheck(Scoped):
    """A random sample of one reviewer's findings, or of one category's, for a person to check."""

    reviewer = models.CharField(max_length=200, blank=True)
    category = models.CharField(max_length=20, choices=choices(Category), blank=True)
    kind = models.CharField(max_length=8)
    period = models.CharField(max_length=8, blank=True)
    # The picks up to this number are in the sample. The rest wait for a further round.
    last_number = models.PositiveIntegerField()
    actor = models.CharField(max_length=200)
    drawn_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-drawn_at", "-id"]

    def __str__(self) -> str:
        return self.reviewer or self.category

    def get_absolute_url(self) -> str:
        return reverse("spot_check", args=[self.pk])

    @classmethod
    def visible_if(cls, row: str, ids: str) -> str:
        """Require access to all its repositories, as part of a sample reveals the rest's size."""
        return (
            f"NOT EXISTS (SELECT 1 FROM reviews_spotpopulation part WHERE part.spot_check_id = "
            f"{row}.id AND NOT {among('part.repo_id', ids)}) AND EXISTS "
            f"(SELECT 1 FROM reviews_spotpick drawn WHERE drawn.spot_check_id = {row}.id)"
        )

    @property
    def sample(self) -> "models.QuerySet[SpotPick]":
        return self.picks.filter(number__lte=self.last_number)


class SpotPopulation(Scoped):
    """The counts of findings that one repository had when the sample was drawn, even if zero."""

    spot_check = models.ForeignKey(SpotCheck, models.CASCADE, related_name="populations")
    repo = models.ForeignKey(Repository, models.CASCADE, related_name="spot_populations")
    # How many findings had each outcome.
    outcomes = models.JSONField(default=dict)
    # For each pull request among the newest findings: how many were accepted, and how many it had.
    requests = models.JSONField(default=list)

    owners = ("spot_check",)

    def __str__(self) -> str:
        return f"{self.repo_id} in {self.spot_check_id}"


class SpotPick(Scoped):
    """One finding of the sample, with its answer. The picks are numbered in random order."""

    spot_check = models.ForeignKey(SpotCheck, models.CASCADE, related_name="picks", db_index=False)
    number = models.PositiveIntegerField()
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="spot_picks")
    # When it was drawn: its pull request, its verdict, and what that would be without manual
    # verdicts.
    request = models.TextField()
    outcome = models.CharField(max_length=16, choices=choices(Outcome))
    inferred = models.CharField(max_length=16, choices=choices(Outcome))

    answer = models.CharField(max_length=16, choices=choices(Answer), blank=True)
    # Who answered or, until then, who was last sent to it; and when.
    actor = models.CharField(max_length=200, blank=True)
    touched_at = models.DateTimeField(null=True, blank=True)
    # The key of the manual verdict that the answer made, if it made one.
    verdict_key = models.CharField(max_length=255, blank=True)

    owners = ("spot_check",)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["spot_check", "number"], name="pick_once")]

    def __str__(self) -> str:
        return f"{self.number} of {self.spot_check_id}"

    def get_absolute_url(self) -> str:
        return reverse("spot_check-pick", args=[self.spot_check_id, self.number])

    @property
    def state(self) -> str:
        """A form sends this back, to say which answer the person had seen."""
        return f"{self.answer}:{self.actor}" if self.answer else ""
