"""The state of each repository, for the Sources pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from reviews.forges.registry import READERS
from reviews.models import Artifact, Job, Repository
from reviews.models.upkeep.jobs import BOT_KINDS
from reviews.queries.commits import CommitFilter
from reviews.queries.counts import REPO, counts
from reviews.queries.findings import FindingFilter

TROUBLED = Q(state=Artifact.State.FAILED) | (Q(state=Artifact.State.IMPORTED) & ~Q(problems=[]))


@dataclass(frozen=True)
class SourceState:
    """One row of the Sources page: a repository with its counts and its current job."""

    repo: Repository
    job: Job | None
    commits: int
    findings: int
    troubled_files: int


@dataclass(frozen=True)
class SourceTotals:
    """What the Sources page says about its repositories taken together."""

    findings: int
    failing: int
    """How many repositories failed their last sync."""


def totals_of(states: Sequence[SourceState]) -> SourceTotals:
    return SourceTotals(
        findings=sum(state.findings for state in states),
        failing=sum(bool(state.repo.last_error) for state in states),
    )


def files_of(repo: Repository, shown: str) -> QuerySet[Artifact]:
    """A repository's stored files, newest first, for one of the tabs on its page.

    `shown` is `forge`, `problems` or `skipped`. Any other value selects the reports. The stored
    copies of pull requests are kept apart, because one busy pull request would bury the reports.
    """
    files = repo.artifacts.defer("compressed").order_by("-id")
    is_snapshot = Q(origin=Artifact.Origin.FORGE, format__in=[one.NAME for one in READERS])
    return {
        "forge": files.filter(is_snapshot),
        "problems": files.filter(TROUBLED),
        "skipped": files.filter(state=Artifact.State.SKIPPED),
    }.get(shown, files.exclude(state=Artifact.State.SKIPPED).exclude(is_snapshot))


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
