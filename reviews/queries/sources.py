"""The state of each repository, for the Sources pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q

from reviews.models import Artifact, Job, Repository
from reviews.models.upkeep.jobs import BOT_KINDS
from reviews.queries.commits import CommitFilter
from reviews.queries.counts import REPO, counts
from reviews.queries.findings import FindingFilter

TROUBLED = Q(state=Artifact.State.FAILED) | (Q(state=Artifact.State.IMPORTED) & ~Q(problems=[]))


@dataclass(frozen=True)
class SourceState:
    repo: Repository
    job: Job | None
    commits: int
    findings: int
    troubled_files: int


def job_of(repo: Repository) -> Job | None:
    """The job that works on the repository's uploads, or else the next one that will."""
    kinds = Job.Kind.READ, Job.Kind.INGEST, Job.Kind.SYNC
    active = repo.jobs.filter(kind__in=kinds, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    return min(
        active, key=lambda j: (j.state != Job.State.RUNNING, j.kind != Job.Kind.READ), default=None
    )


def states_of(repos: Sequence[Repository]) -> list[SourceState]:
    active = Job.objects.filter(repo__in=repos, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    active = active.exclude(kind__in=BOT_KINDS)
    # A running job sorts after a queued one, and so is the one shown.
    jobs = {job.repo_id: job for job in active.order_by("state")}
    commits, findings = counts(CommitFilter(), REPO), counts(FindingFilter(), REPO)
    files = Artifact.objects.filter(TROUBLED, repo__in=repos)
    troubled = dict(files.values_list("repo").annotate(Count("pk")))
    return [
        SourceState(r, jobs.get(r.pk), commits[r.name,], findings[r.name,], troubled.get(r.pk, 0))
        for r in repos
    ]
