"""Fetch the pull requests that changed, and then their threads."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from reviews.domain.findings.identity import digest
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.progress import Progress
from reviews.forges.client import Activity, Forge
from reviews.gateways.http import ServiceError
from reviews.models import Artifact, PullRequest, Repository
from reviews.models.bulk import chunks, insert
from reviews.models.connections import ForgeFault
from reviews.services.collect.ingest import ingest
from reviews.services.collect.uploads import store
from reviews.services.connections import reading_forge
from reviews.services.cursors import advance
from reviews.services.forge import origins

# A forge may show a change a little after the time that it gives it.
OVERLAP = timedelta(minutes=2)
# Reactions move no time, so requests that are open or recent are looked at again.
RECENT = timedelta(days=14)
REPOLL_AFTER = timedelta(hours=1)
REPOLLS_PER_SYNC = 25


def sync_threads(repo: Repository, progress: Progress) -> None:
    if not repo.forge:
        return
    origins.arrive(repo)
    with reading_forge(repo, ForgeFault.Part.THREADS) as forge:
        progress("Listing pull requests")
        _follow(repo, "forge_requests", forge.requests_since)
        _follow(repo, "forge_comments", forge.comments_since)
        marked = repo.requests.filter(needs_refresh=True).order_by("-number")
        due = list(dict.fromkeys([*marked, *_due_again(repo)]))
        for done, request in enumerate(due):
            progress("Reading threads", done, len(due))
            _refresh(repo, forge, request)


def refresh_request(repo: Repository, number: int) -> None:
    """Fetch one request's state and all that was said on it, with no listing.

    Like a step of a sync, this is called with the repository's locks held.
    """
    if not repo.forge:
        return
    origins.arrive(repo)
    with reading_forge(repo, ForgeFault.Part.THREADS) as forge:
        _keep(repo, [forge.request(repo.project, number)], f"pull request #{number}")
        mark(repo, [number])
        _refresh(repo, forge, repo.requests.get(number=number))


def mark(repo: Repository, numbers: Iterable[int]) -> None:
    """Have these requests' threads fetched by the next sync."""
    rows = [{"repo_id": repo.pk, "number": number, "needs_refresh": True} for number in numbers]
    insert(PullRequest, rows, replace_on=["repo_id", "number"])


def _follow(
    repo: Repository, cursor: str, listing: Callable[[str, datetime | None], Iterator[Activity]]
) -> None:
    # A position in the future would hide every change until that time came.
    stored, started = repo.cursors.get(cursor), timezone.now()
    since = datetime.fromisoformat(stored) - OVERLAP if stored else None
    for page in listing(repo.project, since if since and since <= started else None):
        if page.requests:
            _keep(repo, page.requests, "pull requests")
        for numbers in chunks(page.touched):
            stored = repo.comments.filter(pull_request__in=numbers).values_list("pull_request")
            mark(repo, {*numbers} & page.commented.union(*stored))
        if page.reached:
            advance(repo, **{cursor: min(page.reached, started).isoformat()})


def _due_again(repo: Repository) -> Iterable[PullRequest]:
    now = timezone.now()
    alive = repo.requests.filter(Q(state="open") | Q(updated_at__gte=now - RECENT))
    stale = alive.filter(refreshed_at__lt=now - REPOLL_AFTER)
    return stale.order_by(F("refreshed_at").asc())[:REPOLLS_PER_SYNC]


def _refresh(repo: Repository, forge: Forge, request: PullRequest) -> None:
    row, started = PullRequest.objects.filter(pk=request.pk), timezone.now()
    try:
        threads = forge.threads(repo.project, request.number, request.url, request.head)
    except ServiceError as error:
        # A deleted request must not hold up the others.
        if error.status not in (404, 410):
            raise
    else:
        if (found := digest(json.dumps(threads))) != request.digest:
            # With the time in its name, a return to an earlier state is read again too.
            _keep(repo, threads, f"threads of #{request.number} at {started.isoformat()}")
            row.update(digest=found)
    # A webhook that came meanwhile has cleared the time, and its mark stays.
    row.filter(refreshed_at=request.refreshed_at).update(needs_refresh=False, refreshed_at=started)


def _keep(repo: Repository, answer: object, name: str) -> None:
    data = json.dumps(answer).encode()
    ingest(store(repo, data, name, UploadContext(), Artifact.Origin.FORGE))
