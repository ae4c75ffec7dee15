"""The queue of background jobs. This table is the queue, and Celery only wakes the workers."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reviews.models.sources import Repository
from reviews.scoping.rows import Scoped


class Job(Scoped):
    """One piece of background work for one repository, with its state and progress."""

    class Kind(models.TextChoices):
        SYNC = "sync", _("sync")
        READ = "read", _("read uploads")
        REMOVE = "remove", _("removal")
        INGEST = "ingest", _("import")
        PUBLISH = "publish", _("publish")
        GUIDE = "guide", _("publish the guide")
        EXPERIMENT = "experiment", _("experiment")
        DRAFT = "draft", _("draft a prompt")
        FOLLOW = "follow", _("follow the team's base")
        WEBHOOK = "webhook", _("webhook events")
        POLL = "poll", _("look for pull requests to review")
        REVIEW = "review", _("review a pull request")
        MODERATE = "moderate", _("fold comments that the policy holds back")

    class Lane(models.TextChoices):
        """The queue that a job waits in. Each has its own slots, so long jobs do not block quick
        ones.
        """

        QUICK = "quick", _("quick")
        REVIEW = "review", _("review")
        BULK = "bulk", _("bulk")

    class State(models.TextChoices):
        QUEUED = "queued", _("queued")
        RUNNING = "running", _("running")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")

    repo = models.ForeignKey(Repository, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=12, choices=Kind)
    # What in the repository the job is about, such as a pull request. Empty for all of it.
    subject = models.CharField(max_length=200, blank=True, default="")
    lane = models.CharField(max_length=10, choices=Lane, default=Lane.QUICK)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveIntegerField(default=0)
    # A running job whose lease has run out lost its worker, and is run again.
    leased_until = models.DateTimeField(null=True, blank=True)

    step = models.CharField(max_length=200, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["repo", "kind", "subject"],
                condition=models.Q(state="queued"),
                name="job_queued_once",
            )
        ]
        indexes = [models.Index(fields=["state"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.repo_id}"


# These jobs may run every minute, and do not import a repository's history.
BOT_KINDS = Job.Kind.POLL, Job.Kind.REVIEW, Job.Kind.MODERATE


class Heartbeat(models.Model):
    """The one row that records when the scheduler last ran. The Health page reads it."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.at.isoformat()
