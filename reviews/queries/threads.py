"""Read stored comments as threads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reviews.domain.outcomes.threads import Thread
from reviews.formats.bots.comment import visible_text
from reviews.models import Comment, Finding, Repository


def threads_of(repo: Repository, thread_ids: Iterable[str]) -> dict[str, Thread]:
    return {id: thread for (_, id), thread in threads_in([repo.pk], thread_ids).items()}


def threads_in(repo_ids: Iterable[int], thread_ids: Iterable[str]) -> dict[tuple[int, str], Thread]:
    """Those whose first comment is known, by repository and id. Deleted replies are left out."""
    grouped: dict[tuple[int, str], list[Comment]] = defaultdict(list)
    for comment in Comment.objects.filter(repo__in=repo_ids, thread_id__in=thread_ids):
        grouped[comment.repo_id, comment.thread_id].append(comment)
    return {key: thread for key, comments in grouped.items() if (thread := thread_from(comments))}


def thread_from(comments: Sequence[Comment]) -> Thread | None:
    """The comments of one thread, in order. None when its first comment is not among them."""
    first = next((c for c in comments if c.source_id == c.thread_id), None)
    if first is None:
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


def thread_of(finding: Finding) -> Thread | None:
    found = threads_of(finding.repo, [finding.source_id]) if finding.source_id else {}
    thread = found.get(finding.source_id)
    return thread and replace(thread, replies=[reply for reply in thread.replies if reply.body])
