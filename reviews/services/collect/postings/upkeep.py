"""Steps of a sync that update stored threads after an upgrade, or when more is known about them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from django.db.models import Count, Exists, F, Max, OuterRef, Q

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import POSTS, CommentKind, Placement, post_id_of
from reviews.domain.outcomes.readers import REPLIES
from reviews.domain.progress import Progress
from reviews.formats.threads.posts import by_digest
from reviews.models import Artifact, Comment, Evidence, Finding, Posting, Repository, Subject
from reviews.models.bulk import chunks
from reviews.queries.clones import tracked_files
from reviews.services.batches import in_batches
from reviews.services.changes import announce
from reviews.services.collect import discussions
from reviews.services.collect.amend.threads import dumps_of
from reviews.services.collect.ingest import ingest_pending
from reviews.services.collect.postings.grouping import regroup, unsettled
from reviews.services.collect.postings.writing import read_threads, write_threads
from reviews.services.collect.retention import reading_of
from reviews.services.cursors import advance, forget
from reviews.services.jobs import REREADING, THREADS_READ
from reviews.services.locks import lock_rows
from reviews.services.rereading import read_once

_WAITING = Artifact.State.PENDING
_PATHS_SOUGHT = "paths_sought"


def read_stored_threads(repo: Repository, progress: Progress) -> None:
    """Read the stored threads again, once after an upgrade from 0.1.0 or a rebuild."""
    if repo.cursors.get(THREADS_READ) or repo.artifacts.filter(state=_WAITING).exists():
        return
    posted = Posting.objects.filter(repo=repo, thread_id=OuterRef("source_id"))
    unposted = repo.findings.filter(absent=False).exclude(source_id="").exclude(Exists(posted))
    if unposted.exists():
        progress("Reading stored threads again")
        _fill_in_columns(repo)
        for pk in _dumps_with_posts(repo):
            repo.artifacts.filter(pk=pk).update(state=_WAITING)
        ingest_pending(repo, progress)
    withdraw_lost(repo)
    if REREADING in repo.cursors:
        forget(repo, REREADING)
    threads = list(unposted.order_by("pull_request").values_list("source_id", flat=True))
    in_batches(threads, partial(read_again, repo))
    numbers = repo.postings.values_list("pull_request", flat=True).distinct()
    in_batches(unsettled(repo, numbers), partial(_regroup, repo))
    advance(repo, **{THREADS_READ: True})


def read_stored_replies(repo: Repository, progress: Progress) -> None:
    """Classify stored replies again, once for each version of the reply reader."""
    # Until then, some threads have no posting.
    if not repo.cursors.get(THREADS_READ):
        return
    replies = repo.comments.filter(thread_id=OuterRef("thread_id")).exclude(
        source_id=F("thread_id")
    )
    # A finding's threads are always read together, so checking one row is enough.
    current = Evidence.objects.filter(finding=OuterRef("finding"), reader=REPLIES)
    due = repo.postings.filter(Exists(replies)).exclude(Exists(current))

    def read(pks: list[int]) -> None:
        for some in chunks(pks):
            postings = repo.postings.filter(pk__in=some)
            read_threads(repo, postings.values_list("thread_id", flat=True))

    read_once(repo, REPLIES, due, read, progress)


def _regroup(repo: Repository, pull_requests: list[int | None]) -> None:
    lock_rows(repo)
    regroup(repo, pull_requests)


def read_again(repo: Repository, thread_ids: Sequence[str]) -> None:
    lock_rows(repo)
    read_threads(repo, thread_ids)


def _dumps_with_posts(repo: Repository) -> Iterator[int]:
    """Yield the dumps that hold posts. Earlier releases fetched no posts from a forge."""
    dumps = dumps_of(repo).exclude(origin=Artifact.Origin.FORGE)
    for pk in list(dumps.values_list("pk", flat=True)):
        with suppress(Artifact.DoesNotExist, UserError):
            if any(one.kind in POSTS for one in reading_of(dumps.get(pk=pk)).discussion.comments):
                yield pk


def _fill_in_columns(repo: Repository) -> None:
    def fill(pks: list[int]) -> None:
        lock_rows(repo)
        for some in chunks(pks):
            stored = repo.comments.filter(pk__in=some)
            discussions.save_comments(discussions.row_of(repo, one.record) for one in stored)

    in_batches(list(repo.comments.filter(author="").values_list("pk", flat=True)), fill)


def withdraw_lost(repo: Repository) -> None:
    """Stop counting the findings whose comments are no longer read as findings."""
    in_batches(_no_longer_findings(repo), partial(_withdraw, repo))


def _no_longer_findings(repo: Repository) -> list[str]:
    """List the threads that are no longer findings.

    Release 0.1.0 read a whole post as one finding, and a thread may turn out to be a reply.
    """
    firsts = Comment.objects.filter(repo=repo, source_id=F("thread_id"))
    posted = repo.findings.exclude(source_id="").filter(absent=False)
    lost: set[str] = set()
    for rows, column in (posted, "source_id"), (repo.postings.all(), "thread_id"):
        is_there = Exists(firsts.filter(source_id=OuterRef(column)))
        lost.update(rows.exclude(is_there).values_list(column, flat=True))
    unplaced = posted.filter(placement=Placement.INLINE, path="").values_list("source_id", "url")
    for some in chunks(unplaced):
        lost.update(id for id, url in some if "#pullrequestreview-" in url)
        notes = {post_id_of(CommentKind.CONVERSATION, id): id for id, _ in some}
        posts = repo.comments.filter(kind__in=POSTS, source_id__in=notes)
        lost.update(notes[post.source_id] for post in posts if not post.record.deleted)
    return sorted(lost)


def _withdraw(repo: Repository, thread_ids: list[str]) -> None:
    """Remove these threads' findings from the rates. Their pages and manual verdicts stay."""
    lock_rows(repo)
    for some in chunks(thread_ids):
        repo.comments.filter(thread_id__in=some).delete()
        write_threads(repo, {}, gone=some)
        left = repo.findings.filter(source_id__in=some, postings=None, occurrences=None)
        ids = list(left.values_list("id", flat=True))
        Finding.objects.filter(id__in=ids).update(absent=True)
        announce(repo.pk, Subject.FINDING, ids)


def find_paths(repo: Repository, progress: Progress) -> None:
    """Name the files that some entries link to by a hash alone, from git and other comments."""
    waiting = repo.postings.filter(placement=Placement.BODY, path="", line_start__isnull=False)
    if not waiting.exists() or repo.cursors.get(_PATHS_SOUGHT) == _state(repo):
        return
    entries = list(repo.comments.filter(source_id__in=waiting.values("thread_id")))
    known = repo.postings.filter(pull_request__in=waiting.values("pull_request"))
    paths = by_digest([*known.values_list("path", flat=True).distinct(), *tracked_files(repo)])
    unknown = [entry.record for entry in entries if entry.record.path_digest not in paths]
    for commit in {entry.commit for entry in unknown if entry.path_digest and entry.commit}:
        paths |= by_digest(tracked_files(repo, commit))

    def name(some: list[Comment]) -> None:
        lock_rows(repo)
        for pks in chunks(entry.pk for entry in some):
            for entry in repo.comments.filter(pk__in=pks):
                entry.data["path"] = paths[entry.data["path_digest"]]
                entry.save(update_fields=["data"])
        read_threads(repo, [entry.thread_id for entry in some])

    found = [entry for entry in entries if entry.record.path_digest in paths]
    in_batches(found, name)
    advance(repo, **{_PATHS_SOUGHT: _state(repo)})


def _state(repo: Repository) -> str:
    """A digest of what paths are looked up in.

    While it is unchanged, searching again is useless.
    """
    postings = repo.postings.aggregate(Max("id"), unnamed=Count("id", filter=Q(path="")))
    return digest(repo.cursors.get("default_tip"), postings)
