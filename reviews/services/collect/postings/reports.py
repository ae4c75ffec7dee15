"""Keep each finding of a report linked to the comment that posted it."""

from collections.abc import Collection, Iterable

from django.db.models import Q

from reviews.models import Repository, Run
from reviews.models.bulk import chunks
from reviews.services.collect.postings.describing import describe
from reviews.services.collect.postings.grouping import postings_of, regroup


def requests_about(repo: Repository, runs: Iterable[Run]) -> set[int | None]:
    """The pull requests whose threads may be the posted form of these runs' findings."""
    numbers: set[int | None] = set()
    for some in chunks(runs, 200):
        near = Q(pull_request__in={run.pull_request for run in some if run.pull_request})
        near |= Q(commit__in={run.commit for run in some if run.commit and not run.pull_request})
        numbers.update(repo.postings.filter(near).values_list("pull_request", flat=True).distinct())
    return numbers


def rejoin(repo: Repository, pull_requests: Collection[int | None]) -> int:
    """Regroup these pull requests after a report changed. Return the change in findings."""
    change = regroup(repo, pull_requests)
    for numbers in chunks(pull_requests):
        both = postings_of(repo, numbers).filter(finding__occurrences__isnull=False)
        describe(repo, set(both.values_list("finding", flat=True)))
    return change
