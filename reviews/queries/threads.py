"""Read stored comments as threads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reviews.domain.findings.repeats import Raised, turn_of
from reviews.domain.findings.threads import POSTS
from reviews.domain.outcomes.threads import Thread
from reviews.formats.bots.comment import visible_text
from reviews.models import Comment, Finding, Posting, Repository
from reviews.models.bulk import chunks


def threads_of(repo: Repository, thread_ids: Iterable[str]) -> dict[str, Thread]:
    return {id: thread for (_, id), thread in threads_in([repo.pk], thread_ids).items()}


def threads_in(repo_ids: Iterable[int], thread_ids: Iterable[str]) -> dict[tuple[int, str], Thread]:
    """Load threads, by repository and ID. Deleted replies are left out.

    A thread whose first comment is not stored is left out too.
    """
    grouped: dict[tuple[int, str], list[Comment]] = defaultdict(list)
    for comment in Comment.objects.filter(repo__in=repo_ids, thread_id__in=thread_ids):
        grouped[comment.repo_id, comment.thread_id].append(comment)
    return {key: thread for key, comments in grouped.items() if (thread := thread_from(comments))}


def thread_from(comments: Sequence[Comment]) -> Thread | None:
    """Build a `Thread` from its stored comments. None for a post, or if the first is missing."""
    first = next((c for c in comments if c.source_id == c.thread_id), None)
    if first is None or first.kind in POSTS:
        return None
    others = [comment.record for comment in comments if comment is not first]
    others.sort(
        key=lambda r: (
            r.created_at.timestamp() if r.created_at else 0,
            r.position,
            len(r.source_id),
            r.source_id,
        )
    )
    replies = [
        reply.model_copy(update={"body": visible_text(reply.body)})
        for reply in others
        if not reply.deleted
    ]
    return Thread(first.record, replies, first.seen_at)


def all_threads_of(finding: Finding) -> list[Thread]:
    """Every thread, review-body entry or annotation that raised a finding, the main one first."""
    return _threads_by_finding([finding]).get(finding.id, [])


def discussions_of(findings: Iterable[Finding]) -> dict[str, Thread]:
    """For each finding that was posted, its first thread with the replies of all of them."""
    return {
        id: replace(threads[0], replies=[reply for one in threads for reply in one.replies])
        for id, threads in _threads_by_finding(findings).items()
    }


def thread_of(finding: Finding) -> Thread | None:
    return discussions_of([finding]).get(finding.id)


def _threads_by_finding(findings: Iterable[Finding]) -> dict[str, list[Thread]]:
    found: dict[str, list[Thread]] = defaultdict(list)
    for some in chunks(finding for finding in findings if finding.source_id):
        # A finding from an earlier release has no postings until its next sync.
        owners = {(finding.repo_id, finding.source_id): finding.id for finding in some}
        postings = Posting.objects.filter(finding__in=[finding.id for finding in some])
        rows = postings.values_list("repo", "finding", *Raised._fields)
        for repo, id, thread_id, *_ in sorted(rows, key=lambda row: turn_of(Raised(*row[2:]))):
            owners[repo, thread_id] = id
        repos, threads = {repo for repo, _ in owners}, dict[tuple[int, str], Thread]()
        for thread_ids in chunks({thread_id for _, thread_id in owners}):
            threads |= threads_in(repos, thread_ids)
        for key, id in owners.items():
            if thread := threads.get(key):
                found[id].append(replace(thread, replies=[r for r in thread.replies if r.body]))
    return found
