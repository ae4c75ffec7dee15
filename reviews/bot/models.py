"""The bot's settings, reviews and posted findings. `rebuild` cannot recreate these."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.domain.findings.records import Claim
from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped

DAILY_TOKENS = 2_000_000


class Bot(Scoped):
    """The bot's settings for one repository."""

    class State(models.TextChoices):
        ON = "on", _("on")
        SHADOW = "shadow", _("shadow mode")
        OFF = "off", _("off")

    repo = models.OneToOneField(Repository, models.CASCADE, related_name="bot")
    state = models.CharField(max_length=8, choices=State, default=State.OFF)
    reviews_drafts = models.BooleanField(default=False)
    reviews_forks = models.BooleanField(default=False)
    # For one day in UTC. 0 allows no model at all.
    daily_tokens = models.PositiveIntegerField(default=DAILY_TOKENS)
    # The language of the comments. If it is empty, the model chooses.
    language = models.CharField(max_length=40, blank=True)

    # The forge URL and project that the stored pull requests belong to.
    origin = models.TextField(blank=True)
    polled_at = models.DateTimeField(null=True, blank=True)
    # Why the open pull requests could not be listed the last time.
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"bot of {self.repo_id}"

    @property
    def is_shadow(self) -> bool:
        return self.state == self.State.SHADOW


class BotRequest(Scoped):
    """The bot's state for one pull request: what it has reviewed, skipped and posted."""

    class Skip(models.TextChoices):
        EARLIER = (
            "earlier",
            _("It was open before the bot was switched on, so it waits for a push or a command."),
        )
        DRAFT = "draft", _("It is a draft.")
        FORK = "fork", _("It comes from a fork.")
        IGNORED = "ignored", _("It changes only files that the policy ignores.")
        PAUSED = "paused", _("Reviews were paused with a command.")

    repo = models.ForeignKey(
        Repository, models.CASCADE, related_name="bot_requests", db_index=False
    )
    number = models.PositiveIntegerField()
    title = models.TextField(blank=True)
    author = models.CharField(max_length=200, blank=True)
    url = models.TextField(blank=True)
    is_open = models.BooleanField(default=True)
    head = models.CharField(max_length=200, blank=True)

    # Why `head` is not reviewed.
    skip = models.CharField(max_length=8, choices=Skip, blank=True)
    is_paused = models.BooleanField(default=False)
    # A review was asked for, and has not been made yet.
    is_asked = models.BooleanField(default=False)
    # The `listing.version_of` that needs no review, because it was reviewed or skipped.
    settled = models.TextField(blank=True)
    # For each file, a hash of each changed line that has been reviewed.
    seen = models.JSONField(default=dict, blank=True)

    # The forge's time of the last change, and when the bot first saw that time.
    stamp = models.CharField(max_length=200, blank=True)
    stamped_at = models.DateTimeField(null=True, blank=True)
    visited_at = models.DateTimeField(null=True, blank=True)
    # When to retry a visit that did not finish.
    retry_at = models.DateTimeField(null=True, blank=True)
    # Why the last visit failed, and how many visits in a row have failed.
    error = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    # Set before a comment is sent, and cleared once the forge has answered.
    writing_since = models.DateTimeField(null=True, blank=True)

    # The check that was last posted: a `forges.posting.CheckState`, its text and its commit.
    check_state = models.CharField(max_length=8, blank=True)
    check_text = models.TextField(blank=True)
    check_commit = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "number"], name="bot_request_once")]

    def __str__(self) -> str:
        return f"#{self.number}"

    def last_review(self, is_shadow: bool) -> "BotRun | None":
        """The latest review that ended and was not cancelled.

        Shadow-mode reviews count only with `is_shadow`, because their findings were never posted.
        """
        if not self.pk:
            return None
        runs = self.runs.exclude(state__in=[BotRun.State.RUNNING, BotRun.State.CANCELLED])
        return (runs if is_shadow else runs.filter(is_shadow=False)).order_by("id").last()

    def raised(self, is_shadow: bool) -> list["BotFinding"]:
        """All findings raised on it. Those from shadow mode are included only with `is_shadow`."""
        if not self.pk:
            return []
        return list(
            self.findings.all() if is_shadow else self.findings.filter(run__is_shadow=False)
        )


class BotRun(Scoped):
    """One review of one commit. Its findings and trace are those of the `Run` with its key."""

    class State(models.TextChoices):
        RUNNING = "running", _("running")
        COMPLETE = "complete", _("complete")
        PARTIAL = "partial", _("partial")
        FAILED = "failed", _("failed")
        CANCELLED = "cancelled", _("cancelled")

    class Trigger(models.TextChoices):
        FIRST = "first", _("first review")
        PUSH = "push", _("push or new base")
        COMMAND = "command", _("asked for")
        RETRY = "retry", _("tried again")

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="bot_runs", db_index=False)
    # Null for a dry run, which is kept only for what it cost.
    request = models.ForeignKey(BotRequest, models.CASCADE, null=True, related_name="runs")
    number = models.PositiveIntegerField()
    key = models.CharField(max_length=32, blank=True)
    commit = models.CharField(max_length=200)
    trigger = models.CharField(max_length=8, choices=Trigger)
    is_shadow = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    mode = models.CharField(max_length=200, blank=True)
    policy_version = models.PositiveIntegerField(null=True, blank=True)
    # While it runs, and for a reviewer that gives no count, these are estimates.
    tokens = models.PositiveIntegerField(default=0)
    # Null unless each reviewer that answered has a price.
    cost = models.FloatField(null=True, blank=True)
    # For each reviewer that was asked, its last error, or "" if it answered every time.
    reviewers = models.JSONField(default=dict, blank=True)
    # Why it is partial, failed or cancelled, as sentences.
    problems = models.JSONField(default=list, blank=True)
    # A dumped `bot.records.Overview`.
    overview = models.JSONField(default=dict, blank=True)
    # When to review the same commit again, if a retry could succeed.
    retry_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["repo", "started_at"], name="bot_runs_by_time")]

    def __str__(self) -> str:
        return f"#{self.number} at {self.commit[:7]}"


class BotFinding(Scoped):
    """A finding that the bot has raised on a pull request, followed from push to push."""

    class Level(models.TextChoices):
        BLOCKING = "blocking", _("blocking")
        SHOULD_FIX = "should_fix", _("should fix")
        NIT = "nit", _("nit")

    class State(models.TextChoices):
        OPEN = "open", _("open")
        FIXED = "fixed", _("fixed")
        GONE = "gone", _("no longer in the change")
        DISMISSED = "dismissed", _("dismissed")

    class Place(models.TextChoices):
        """Where the finding is shown on the forge, or why it is not shown."""

        DUE = "due", _("waiting to be posted")
        LINE = "line", _("posted on its line")
        SUMMARY = "summary", _("listed in the summary")
        CAPPED = "capped", _("held back by the cap")
        FILTERED = "filtered", _("held back")
        SHADOW = "shadow", _("not posted, in shadow mode")

    request = models.ForeignKey(BotRequest, models.CASCADE, related_name="findings")
    run = models.ForeignKey(BotRun, models.CASCADE, related_name="findings")
    # The ID that its comment's marker and `/ocr dismiss` use.
    key = models.CharField(max_length=12)
    # The id of the `Finding`, once its run has been read.
    finding_id = models.CharField(max_length=12, blank=True, db_index=True)
    # A dumped `domain.findings.records.Claim`, without its defaults.
    data = models.JSONField()
    level = models.CharField(max_length=10, choices=Level)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    place = models.CharField(max_length=10, choices=Place)
    # The rule that holds it back.
    held_because = models.TextField(blank=True)

    # Where its code was last seen.
    commit = models.CharField(max_length=200)
    path = models.TextField()
    line_start = models.PositiveIntegerField(null=True, blank=True)
    line_end = models.PositiveIntegerField(null=True, blank=True)
    # Its lines were edited, and the new lines have not been reviewed yet.
    is_edited = models.BooleanField(default=False)
    # A keyed hash of its lines, if they hold a secret.
    secret = models.CharField(max_length=16, blank=True)

    # Who dismissed it and why, or the commit that fixed it.
    ended_by = models.CharField(max_length=200, blank=True)
    reason = models.TextField(blank=True)
    # A maintainer's verdict on the finding's page dismissed it, so undoing that reopens it.
    is_dismissed_by_verdict = models.BooleanField(default=False)
    is_dismissed_by_writer = models.BooleanField(default=False)
    ended_at = models.DateTimeField(null=True, blank=True)
    # The state and level that its posted comment shows, to tell when that needs an edit.
    shown = models.CharField(max_length=32, blank=True)
    url = models.TextField(blank=True)

    owners = ("request",)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["request", "key"], name="bot_finding_once")]

    def __str__(self) -> str:
        return self.key

    @property
    def claim(self) -> Claim:
        return Claim.model_validate(self.data)

    @property
    def is_posted(self) -> bool:
        return self.place in (self.Place.LINE, self.Place.SUMMARY)

    @property
    def is_blocking(self) -> bool:
        """Whether it fails the check. One that only a comment limit held back still does."""
        is_kept = self.state == self.State.OPEN and self.place != self.Place.FILTERED
        return is_kept and self.level == self.Level.BLOCKING

    def end(self, state: "BotFinding.State", by: str, reason: str = "") -> None:
        self.state, self.ended_by, self.reason = state, by[:200], reason
        self.ended_at, self.is_edited = timezone.now(), False

    def reopen(self) -> None:
        self.state, self.ended_by, self.reason = self.State.OPEN, "", ""
        self.ended_at = None
        self.is_dismissed_by_verdict = self.is_dismissed_by_writer = False


class BotCommand(Scoped):
    """A comment with an `/ocr` command. The row ensures that it is carried out only once."""

    request = models.ForeignKey(BotRequest, models.CASCADE, related_name="commands")
    comment_id = models.CharField(max_length=200)
    author = models.CharField(max_length=200, blank=True)
    word = models.CharField(max_length=20, blank=True)
    # What the bot says in return, if its summary does not show the result.
    answer = models.TextField(blank=True)
    is_answered = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    owners = ("request",)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["request", "comment_id"], name="bot_command_once")
        ]

    def __str__(self) -> str:
        return self.word
