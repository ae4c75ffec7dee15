"""Moderation's settings, and the record of what it did. `rebuild` cannot recreate these."""

import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.models.history.findings import Finding
from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped

VISIBLE_PERCENT = 10


def new_salt() -> str:
    return secrets.token_hex(16)


class Mode(models.TextChoices):
    """Whether one reviewer's comments are folded, only listed, or left alone."""

    ON = "on", _("on")
    DRY_RUN = "dry_run", _("dry run")
    OFF = "off", _("off")


class Moderation(Scoped):
    """One repository's settings, and how its last pass went."""

    repo = models.OneToOneField(Repository, models.CASCADE, related_name="moderation")
    # The share of each rule's matches that stays visible, to measure what the rule hides.
    visible_percent = models.PositiveSmallIntegerField(default=VISIBLE_PERCENT)
    # The secret for picking that share. Never show it, or a bot could predict the sample.
    salt = models.CharField(max_length=32, default=new_salt)

    passed_at = models.DateTimeField(null=True, blank=True)
    # Why the last pass did not finish.
    error = models.TextField(blank=True)
    # The forge refused the last comment that was to be folded, so nothing counts as enforced.
    is_refused = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"moderation of {self.repo_id}"


class ModeratedReviewer(Scoped):
    """A reviewer that is on, or in a dry run. One that is off has no row. Read with `Switches`."""

    repo = models.ForeignKey(
        Repository, models.CASCADE, related_name="moderated_reviewers", db_index=False
    )
    # The name that its source gives it, as `noise.bare_reviewer` spells that.
    key = models.CharField(max_length=200)
    mode = models.CharField(max_length=8, choices=Mode)
    # Its comments from before this time are not moderated. If null, all are.
    since = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "key"], name="moderated_once")]

    def __str__(self) -> str:
        return self.key


class UndoneRule(Scoped):
    """A rule that was undone as a whole. It folds nothing until it is resumed."""

    repo = models.ForeignKey(
        Repository, models.CASCADE, related_name="undone_rules", db_index=False
    )
    rule = models.TextField()
    rule_id = models.CharField(max_length=12)
    actor = models.CharField(max_length=200)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "rule_id"], name="rule_undone_once")]

    def __str__(self) -> str:
        return self.rule


class Act(Scoped):
    """What became of one comment that the live policy holds back.

    A finding that was posted several times has an act for each thread, so count findings by
    `finding`. All of them share one draw: a finding is in the sample as a whole, or not at all.
    """

    class State(models.TextChoices):
        # Folding was decided on, but is not yet complete on the forge.
        FOLDING = "folding", _("being folded")
        FOLDED = "folded", _("folded")
        WOULD_FOLD = "would_fold", _("would be folded")
        # Drawn at random, in a dry run too. It stays in this state whatever people then do.
        SAMPLE = "sample", _("left visible as the sample")
        CANNOT = "cannot", _("cannot be folded")
        LEFT_ALONE = "left_alone", _("left alone")
        # A person has undone it, and the forge has not been updated yet.
        UNDOING = "undoing", _("being undone")
        UNDONE = "undone", _("undone")

    class Why(models.TextChoices):
        """The first four go with `CANNOT`, and the others with `LEFT_ALONE`."""

        IN_BODY = "in_body", _("It is in a review's body or a check, not in a thread of its own.")
        NO_WAY = "no_way", _("This forge has no way to fold a comment.")
        PERSON = "person", _("It was posted under a person's login.")
        REFUSED = "refused", _("The connection's token may not fold it.")
        ANSWERED = "answered", _("A person has answered it.")
        REOPENED = "reopened", _("A person has reopened or unhidden it.")
        CLOSED = "closed", _("Someone else had resolved or hidden it already.")
        GONE = "gone", _("It was deleted, or its pull request was closed, before it was folded.")
        RULE_UNDONE = "rule_undone", _("Its rule had been undone.")
        UNDONE = "undone", _("An earlier comment with the same finding had been undone.")
        UNSURE = "unsure", _("Folding it was interrupted, and a person may have reopened it since.")

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="acts", db_index=False)
    # It follows the thread when findings merge or part. Null once the thread's upload is removed.
    finding = models.ForeignKey(Finding, models.SET_NULL, null=True, related_name="acts")
    thread_id = models.CharField(max_length=200)
    pull_request = models.PositiveIntegerField()
    url = models.TextField(blank=True)
    # As it was called at the time. `finding.reviewer` is what it is called now.
    reviewer = models.CharField(max_length=200)
    # The reason that `Sieve.reasons` gave, and `replay.rule_id` of that.
    rule = models.TextField()
    rule_id = models.CharField(max_length=12)
    policy_version = models.PositiveIntegerField()

    state = models.CharField(max_length=12, choices=State)
    why = models.CharField(max_length=12, choices=Why, blank=True)
    # What ocr-web itself did on the forge. They stay true after it is undone or reopened.
    minimised = models.BooleanField(default=False)
    resolved = models.BooleanField(default=False)
    # The account that resolved it for us, to tell our resolving from someone else's.
    resolver = models.CharField(max_length=200, blank=True)
    # The `FoldStep` in progress. It is set before the call, and cleared once the result is known.
    sending = models.CharField(max_length=8, blank=True)
    # Why the last try to fold or undo it failed. It is tried again.
    error = models.TextField(blank=True)

    posted_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)
    folded_at = models.DateTimeField(null=True, blank=True)
    # When the thread was last read from the forge.
    checked_at = models.DateTimeField(null=True, blank=True)
    # When it was undone, or found to be answered or reopened after it was folded.
    ended_at = models.DateTimeField(null=True, blank=True)
    undone_by = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["repo", "thread_id"], name="act_once")]
        indexes = [
            models.Index(fields=["repo", "state", "pull_request"], name="act_by_state"),
            models.Index(fields=["repo", "rule_id"], name="act_by_rule"),
        ]

    def __str__(self) -> str:
        return f"comment {self.thread_id} on #{self.pull_request}"

    @property
    def explanation(self) -> str:
        if self.why == self.Why.ANSWERED and self.can_be_undone:
            still = _("It had been folded before that, and the answer did not unfold it.")
            return f"{self.get_why_display()} {still}"
        return self.get_why_display()

    @property
    def can_be_undone(self) -> bool:
        """Whether something of ours is on the forge, or is about to be."""
        if self.state in (self.State.UNDOING, self.State.UNDONE):
            return False
        return self.state == self.State.FOLDING or self.minimised or self.resolved


UNDOABLE = ~models.Q(state__in=[Act.State.UNDOING, Act.State.UNDONE]) & (
    models.Q(state=Act.State.FOLDING) | models.Q(minimised=True) | models.Q(resolved=True)
)
"""Selects the acts that `can_be_undone`."""
