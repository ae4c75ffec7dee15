"""Apply a new version of the base policy to the repositories, one repository at a time.

Background jobs do this, but nothing has to wait for them. Code that reads or changes a repository's
policy calls `reach` first, which does the job's work if it has not run yet.
"""

from django.db import IntegrityError
from django.db.models import Q
from django.utils import timezone

from reviews.domain.progress import Progress, silent
from reviews.models import Job, Repository
from reviews.queries.policy.following import waiting
from reviews.services import jobs
from reviews.services.policy.change import up_to_date


def reach(repo: Repository | None, progress: Progress = silent) -> None:
    """Bring one repository up to date with the base policy. Writes nothing if it already is."""
    if repo:
        up_to_date(repo)


def reach_all(progress: Progress = silent) -> None:
    repos = list(waiting())
    for done, repo in enumerate(repos):
        progress("Applying the base policy", done, len(repos))
        try:
            reach(repo)
        except IntegrityError:
            if Repository.objects.filter(pk=repo.pk).exists():
                raise


def enqueue_waiting() -> None:
    jobs.enqueue_each(waiting().only("pk").order_by(), Job.Kind.FOLLOW)


def schedule_leftovers() -> None:
    """Queue a job for each repository that a failed job or an interrupted command left behind."""
    now = timezone.now()
    is_fresh = Q(finished_at__range=(now - jobs.RETRY_AFTER, now + jobs.RETRY_AFTER))
    recent = Job.objects.filter(Q(finished_at=None) | is_fresh, kind=Job.Kind.FOLLOW)
    busy = recent.exclude(state=Job.State.DONE).values("repo")
    if left := list(waiting().exclude(pk__in=busy)):
        jobs.enqueue_each(left, Job.Kind.FOLLOW)
