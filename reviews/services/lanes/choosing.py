"""Choose the job that a lane starts next."""

import re
from collections import Counter
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, Sum

from reviews.models import Artifact, Job
from reviews.services import jobs
from reviews.services.lanes.seats import MAX_WAITING, MAX_WAITING_FOR_ONE_HOST, Seat, Seats

# Reading this much takes seconds.
LARGE_BYTES = 4 * 1024 * 1024

_READS_FILES = Q(kind__in=[Job.Kind.READ, Job.Kind.INGEST, Job.Kind.SYNC])
_CALLS_NOBODY = Q(kind__in=[Job.Kind.READ, Job.Kind.REMOVE])
# The start of `https://host/path` or of `user@host:path`.
_HOST = re.compile(r"\w+://[^/]+/|[^/:]+:")


def seat_next(seats: Seats, passed_over: Collection[int]) -> Seat | None:
    """Give a slot to the lane's next job, if there is one.

    Uploads go first, then the oldest job.
    """
    pending = Artifact.objects.filter(repo=OuterRef("repo"), state=Artifact.State.PENDING)
    large = pending.values("repo").annotate(bytes=Sum("size")).filter(bytes__gt=LARGE_BYTES)
    wanted = jobs.runnable().filter(_within_reach(seats), lane=seats.lane)
    wanted = wanted.exclude(pk__in=passed_over).select_related("repo")
    sized = wanted.annotate(is_large=Q(_READS_FILES, Exists(large)))
    if not seats.has_room_for_large():
        sized = sized.filter(is_large=False)
    job = sized.filter(kind=Job.Kind.READ).first() or sized.first()
    return seats.take(job, job.is_large) if job else None  # type: ignore[attr-defined]


def _within_reach(seats: Seats) -> Q:
    """Return a filter that excludes jobs for hosts which already keep too many jobs waiting."""
    repos = [seat.repo for seat in seats.waiting()]
    if len(repos) >= MAX_WAITING:
        return _CALLS_NOBODY
    hosts = [Q(repo__forge=repo.forge_id) for repo in repos if repo.forge_id]
    for repo in repos:
        if git_host := _HOST.match(repo.source):
            hosts.append(Q(repo__source__startswith=git_host.group()))
    allowed = Q()
    for host, count in Counter(hosts).items():
        if count >= MAX_WAITING_FOR_ONE_HOST:
            allowed &= ~host | _CALLS_NOBODY
    return allowed
