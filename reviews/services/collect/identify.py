"""Match a stored run's claims to findings again, for example once git has its commit."""

from collections.abc import Mapping
from functools import partial

from reviews.domain.findings.records import Claim
from reviews.domain.progress import Progress, silent
from reviews.gateways.git import objects
from reviews.models import Repository, Run
from reviews.models.bulk import chunks
from reviews.services.collect.anchor import GitView
from reviews.services.collect.plans.carrying import carry_out, write_at_once
from reviews.services.collect.plans.reports import ReportPlan
from reviews.services.collect.runs import Draft


def identify(run: Run, git: GitView, added: Mapping[str, Claim]) -> int:
    """Match all the run's claims, including `added`, to findings. Return how many are new.

    This is one transaction however large the run is, so that a caller can make it part of its own.
    """
    draft = Draft.of_stored(run)
    draft.claims = dict(added)
    return write_at_once(run.repo, ReportPlan(git, lambda: [draft])).new


def revisit(repo: Repository, progress: Progress = silent) -> None:
    """Identify again the runs that git now knows more about."""
    git = GitView(repo)
    if not git.clone:
        return
    awaiting = repo.runs.filter(commit_at=None).exclude(commit="")
    arrived = objects.look_up(git.clone, awaiting.values_list("commit", flat=True), "commit")
    for shas in chunks(arrived):
        awaiting.filter(commit__in=shas).update(stale=True)
    ids = list(repo.runs.filter(stale=True).order_by("seen_at", "id").values_list("id", flat=True))
    for done, run_id in enumerate(ids):
        progress("Matching findings to code", done, len(ids))
        identify_again(git, run_id)


def identify_again(git: GitView, run_id: str) -> None:
    """Match a stored run's claims to findings again, in batches if there are many."""
    carry_out(git.repo, partial(ReportPlan, git, partial(_drafts, git.repo, run_id)), 0)


def _drafts(repo: Repository, run_id: str) -> list[Draft]:
    """Load a stored run as a draft. The list is empty if its upload has been removed meanwhile."""
    return [Draft.of_stored(run) for run in repo.runs.filter(id=run_id)]
