"""Fetch the pull requests that changed, and then their threads."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from reviews.domain.errors import UserError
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
from reviews.services.forge import origins, unread

# A forge may show a change a little after the time that it gives it, so a change is listed again
# until a sync has seen it at this age.
OVERLAP = timedelta(minutes=2)
# A reaction changes no timestamp, so open and recent pull requests are fetched again.
RECENT = timedelta(days=14)
REPOLL_AFTER = timedelta(hours=1)
REPOLLS_PER_SYNC = 25
# After this many server errors in a row, assume that the whole forge is failing, and stop.
FAILURES_IN_A_ROW = 3

# Releases that read only inline threads used other names, so their pull requests are fetched again.
_REQUESTS, _COMMENTS = "forge_requests_from", "forge_comments_from"
_CONVERSATION = "forge_conversation_from"
_SNAPSHOT = "threads of #"
# The pull request is deleted, too large or withheld, so retrying at once would not help.
_LOST = 404, 410, 413, 451


def sync_threads(repo: Repository, progress: Progress) -> None:
    if not repo.forge:
        return
    origins.arrive(repo)
    with reading_forge(repo, ForgeFault.Part.THREADS) as forge:
        progress("Listing pull requests")
        _list_changes(repo, forge)
        marked = repo.requests.filter(needs_refresh=True).order_by("-number")
        due = list(dict.fromkeys([*marked, *_due_again(repo)]))
        lost = _refresh_each(repo, forge, due, progress)
    if lost:
        raise UserError(unread.summary(lost))


def refresh_request(repo: Repository, number: int) -> None:
    """Fetch one pull request and its comments, without listing the others.

    Call it with the repository's locks held, like a step of a sync.
    """
    if not repo.forge:
        return
    origins.arrive(repo)
    loss: ServiceError | None
    with reading_forge(repo, ForgeFault.Part.THREADS) as forge:
        try:
            request = forge.request(repo.project, number)
        except ServiceError as error:
            # If the pull request is unknown here, it may be the whole project that cannot be read.
            if error.status not in _LOST or not repo.requests.filter(number=number).exists():
                raise
            unread.note(repo, number, error)
            loss = error
        else:
            _keep(repo, [request], f"pull request #{number}")
            mark(repo, [number])
            loss = _refresh(repo, forge, repo.requests.get(number=number))
    if loss:
        raise UserError(unread.summary({number: loss}))


def mark(repo: Repository, numbers: Iterable[int]) -> None:
    """Mark these pull requests so that the next sync fetches their threads."""
    rows = [{"repo_id": repo.pk, "number": number, "needs_refresh": True} for number in numbers]
    insert(PullRequest, rows, replace_on=["repo_id", "number"])


def latest_snapshots(
    repo: Repository, formats: Iterable[str], numbers: Iterable[int | None]
) -> list[int]:
    """Return the IDs of the stored files with the latest snapshot of these pull requests."""
    stored = repo.artifacts.filter(origin=Artifact.Origin.FORGE, format__in=formats).order_by("id")
    latest = {name.partition(" at ")[0]: pk for name, pk in stored.values_list("name", "pk")}
    return [pk for number in numbers if (pk := latest.get(f"{_SNAPSHOT}{number}"))]


def _list_changes(repo: Repository, forge: Forge) -> None:
    _follow(repo, _REQUESTS, forge.requests_since(repo.project, _position(repo, _REQUESTS)))
    _follow(repo, _COMMENTS, forge.comments_since(repo.project, _position(repo, _COMMENTS)))
    # Comments from before the first listing are fetched with their pull requests.
    if since := _position(repo, _CONVERSATION) or _position(repo, _REQUESTS):
        _move(repo, _CONVERSATION, since)
        _follow(repo, _CONVERSATION, forge.conversation_since(repo.project, since))


def _position(repo: Repository, cursor: str) -> datetime | None:
    stored = repo.cursors.get(cursor)
    since = datetime.fromisoformat(stored) if stored else None
    # A position in the future would hide every change until that time came.
    return since if since and since <= timezone.now() else None


def _move(repo: Repository, cursor: str, to: datetime) -> None:
    if repo.cursors.get(cursor) != to.isoformat():
        advance(repo, **{cursor: to.isoformat()})


def _follow(repo: Repository, cursor: str, listing: Iterator[Activity]) -> None:
    settled, reached = timezone.now() - OVERLAP, None
    for page in listing:
        if page.requests:
            _keep(repo, page.requests, "pull requests")
        for numbers in chunks(page.touched):
            stored = repo.comments.filter(pull_request__in=numbers).values_list("pull_request")
            mark(repo, {*numbers} & page.commented.union(*stored))
        if page.reached:
            _move(repo, cursor, min(reached := page.reached, settled))
    # Only now is it known that no further page holds a change of that same second.
    if reached:
        _move(repo, cursor, min(reached + timedelta(seconds=1), settled))


def _due_again(repo: Repository) -> Iterable[PullRequest]:
    now = timezone.now()
    is_alive = Q(state="open") | Q(updated_at__gte=now - RECENT)
    watched = repo.requests.filter(is_alive | Q(number__in=unread.numbers(repo, now - RECENT)))
    stale = watched.filter(refreshed_at__lt=now - REPOLL_AFTER)
    return stale.order_by(F("refreshed_at").asc())[:REPOLLS_PER_SYNC]


def _refresh_each(
    repo: Repository, forge: Forge, due: Sequence[PullRequest], progress: Progress
) -> dict[int, ServiceError]:
    """Fetch each pull request's threads, going on after a failure.

    Return the errors of those that the forge refused for the first time.
    """
    lost, failure, in_a_row = {}, None, 0
    known = set(unread.numbers(repo))
    for done, request in enumerate(due):
        progress("Reading threads", done, len(due))
        try:
            if (loss := _refresh(repo, forge, request)) and request.number not in known:
                lost[request.number] = loss
            in_a_row = 0
        except ServiceError as error:
            if error.status < 500 or (in_a_row := in_a_row + 1) == FAILURES_IN_A_ROW:
                raise
            failure = ServiceError(unread.summary({request.number: error}), error.status)
    if failure:
        raise failure
    return lost


def _refresh(repo: Repository, forge: Forge, request: PullRequest) -> ServiceError | None:
    """Fetch and store one pull request's threads. Return the error if the forge refuses it."""
    row, started, loss = PullRequest.objects.filter(pk=request.pk), timezone.now(), None
    try:
        threads = forge.threads(repo.project, request.number, request.url, request.head)
    except ServiceError as error:
        if error.status not in _LOST:
            raise
        unread.note(repo, request.number, loss := error)
    else:
        threads["source_branch"] = request.branch
        if (found := digest(json.dumps(threads))) != request.digest:
            is_silent = not any(part for part in threads.values() if isinstance(part, list))
            if not is_silent or repo.comments.filter(pull_request=request.number).exists():
                # With the time in its name, a return to an earlier state is read again too.
                _keep(repo, threads, f"{_SNAPSHOT}{request.number} at {started.isoformat()}")
            row.update(digest=found)
        unread.clear(repo, request.number)
    # A webhook that came meanwhile has cleared the time, and its mark stays.
    row.filter(refreshed_at=request.refreshed_at).update(needs_refresh=False, refreshed_at=started)
    return loss


def _keep(repo: Repository, answer: object, name: str) -> None:
    data = json.dumps(answer).encode()
    ingest(store(repo, data, name, UploadContext(), Artifact.Origin.FORGE))
