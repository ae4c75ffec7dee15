"""Queue moderation's passes. Nothing here calls a forge."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from reviews.models import Job, Repository
from reviews.moderation.models import Act, ModeratedReviewer, Moderation
from reviews.services import jobs

RETRY_AFTER = timedelta(minutes=5)
UNFINISHED = Act.State.FOLDING, Act.State.UNDOING


def queue_pass(repo: Repository) -> None:
    """Queue a moderation job, unless the repository has never used moderation."""
    if Moderation.objects.filter(repo=repo).exists():
        jobs.enqueue(repo, Job.Kind.MODERATE, lane=Job.Lane.QUICK)


def schedule_leftovers() -> None:
    """Queue a retry of each pass that failed or was cut short, such as by a rate limit."""
    now = timezone.now()
    is_unfinished = Q(repo__in=Act.objects.filter(state__in=UNFINISHED).values("repo"))
    has_failed = ~Q(error="") & Q(repo__in=ModeratedReviewer.objects.values("repo"))
    due = Moderation.objects.filter(is_unfinished | has_failed, repo__removing_since=None)
    due = due.exclude(passed_at__range=(now - RETRY_AFTER, now + RETRY_AFTER))
    working = Job.objects.filter(kind=Job.Kind.MODERATE, finished_at=None).values("repo")
    for row in due.exclude(repo__in=working).exclude(repo__forge__blocked_until__gt=now):
        queue_pass(row.repo)
