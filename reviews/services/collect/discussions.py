"""Store pull requests and comments. What they say is read in `postings`."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar

from reviews.domain.dates import UNDATED, believed
from reviews.domain.findings.accounts import Roster
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import (
    POSTS,
    CommentKind,
    CommentRecord,
    Discussion,
    RequestRecord,
    RequestState,
)
from reviews.formats.bots.known import is_plain_tool
from reviews.formats.parsing import Problems
from reviews.models import Artifact, Comment, PullRequest, Repository, Subject
from reviews.models.bulk import chunks, insert
from reviews.reviewers.roster import current_roster
from reviews.services.changes import announce
from reviews.services.collect.postings.reading import finding_id_of as finding_id_of
from reviews.services.collect.postings.writing import read_threads as read_threads

R = TypeVar("R", CommentRecord, RequestRecord)
_COLUMNS = {"source_id", "thread_id", "pull_request", "kind", "author"}


def store_discussion(
    artifact: Artifact, discussion: Discussion, problems: Problems | None = None
) -> tuple[int, int]:
    """Store a dump in the caller's transaction. Return its number of findings, and of new ones."""
    store_requests(artifact, discussion.requests)
    found = {c.thread_id for c in discussion.comments if c.opens_finding}
    changed = store_comments(artifact, comments_in(artifact, discussion))
    problems = problems or Problems()
    new = read_threads(artifact.repo, changed, problems)
    return max(0, len(found) - problems.lost), max(0, new)


def comments_in(artifact: Artifact, discussion: Discussion) -> list[CommentRecord]:
    """The file's comments, and the stored ones that it shows to have been deleted."""
    comments = [_as_uploaded(artifact, comment) for comment in discussion.comments]
    if discussion.complete_for:
        listed = {comment.source_id for comment in comments}
        stored = artifact.repo.comments.filter(pull_request=discussion.complete_for)
        unlisted = (comment.record for comment in stored if comment.source_id not in listed)
        gone = (comment for comment in unlisted if discussion.shows_deleted(comment, listed))
        comments += (comment.model_copy(update={"deleted": True}) for comment in gone)
    return comments


def _as_uploaded(artifact: Artifact, comment: CommentRecord) -> CommentRecord:
    """Fill a comment's missing pull request, author or commit from the upload's details."""
    stated: dict[str, Any] = {}
    if artifact.pull_request and not comment.pull_request:
        stated["pull_request"] = artifact.pull_request
    if artifact.reviewer and not comment.author and comment.source_id == comment.thread_id:
        stated |= {"author": artifact.reviewer, "is_bot": True}
    is_unplaced = comment.kind == CommentKind.ENTRY and not comment.commit
    if is_unplaced and artifact.origin == Artifact.Origin.UPLOAD and artifact.commit:
        stated["commit"] = artifact.commit
    return comment.model_copy(update=stated) if stated else comment


def store_comments(artifact: Artifact, comments: Iterable[CommentRecord]) -> set[str]:
    """Save new and changed comments, and return the IDs of the threads that changed."""
    changed: set[str] = set()
    for some in chunks(dated(comment, artifact.received_at) for comment in comments):
        stored = artifact.repo.comments.filter(source_id__in=[c.source_id for c in some])
        save_comments(rows := changed_comments(artifact.repo, stored, some))
        # A comment may have left the thread that it was stored in.
        before = {comment.source_id: comment.thread_id for comment in stored}
        changed.update(t for c in rows for t in (c.thread_id, before.get(c.source_id)) if t)
    return changed


def store_requests(artifact: Artifact, requests: Iterable[RequestRecord]) -> None:
    for some in chunks(dated(request, artifact.received_at) for request in requests):
        _store_requests(artifact.repo, some)


def dated(record: R, known_at: datetime) -> R:
    """The record, with any future date replaced by the time at which it was first received."""
    dates = {name: believed(at, known_at) for name, at in record if isinstance(at, datetime)}
    return record.model_copy(update=dates)


def changed_comments(
    repo: Repository, stored: Iterable[Comment], given: Iterable[CommentRecord]
) -> list[Comment]:
    """Merge the `given` comments into the `stored` ones. Return unsaved rows for the changes."""
    known = {comment.source_id: comment for comment in stored}
    changed = {}
    for record in given:
        row = known.get(record.source_id)
        before = row and row.record
        merged = _merged(before, record) if before else record
        if merged != before:
            known[record.source_id] = changed[record.source_id] = row_of(repo, merged)
    return list(changed.values())


def row_of(repo: Repository, record: CommentRecord) -> Comment:
    return Comment(
        repo_id=repo.pk,
        data=record.model_dump(mode="json", exclude_defaults=True),
        seen_at=record.created_at or record.updated_at or UNDATED,
        **record.model_dump(include=_COLUMNS),
    )


def save_comments(comments: Iterable[Comment]) -> None:
    """Insert or update comments, which must all belong to one repository."""
    given = list(comments)
    posts = [comment for comment in given if comment.kind in POSTS]
    roster = current_roster() if posts else Roster()
    for post in posts:
        post.unread = is_unread(post.record, roster)
    columns = "repo_id", "data", "seen_at", "unread", *sorted(_COLUMNS)
    rows = ({name: getattr(comment, name) for name in columns} for comment in given)
    insert(Comment, rows, replace_on=["repo_id", "source_id"])
    if posts:
        announce_requests(posts[0].repo_id, (post.pull_request for post in posts))


def announce_requests(repo_id: int, numbers: Iterable[int | None]) -> None:
    """Log these pull requests as changed. Posts with no pull request are logged under 0."""
    announce(repo_id, Subject.REQUEST, (str(number or 0) for number in numbers))


def is_unread(post: CommentRecord, roster: Roster) -> bool:
    """Whether a reviewer's post may hold findings that were not read out of it."""
    if post.deleted or not post.body.strip():
        return False
    if post.layout:
        return post.read_in_part
    if stated := roster.kind_of(post.author):
        return stated == ReviewerKind.AI
    return post.is_bot and not is_plain_tool(post.author)


def _merged(stored: CommentRecord, given: CommentRecord) -> CommentRecord:
    """Merge two versions of a comment. The later edit wins, and the other fills its gaps.

    A reaction changes no timestamp, so in a tie the version that arrived last wins.
    """
    older, newer = sorted([stored, given], key=_edited)
    fields: dict[str, Any] = older.model_dump(exclude_defaults=True)
    fields |= newer.model_dump(exclude_defaults=True)
    # A comment dated in the future is dated by its arrival, and only the first arrival counts.
    fields["created_at"] = min(filter(None, [older.created_at, newer.created_at]), default=None)
    if newer.kind == CommentKind.ENTRY:
        # An entry's id changes with its content, so a later edit of its post was not about it.
        fields["updated_at"] = older.updated_at or newer.updated_at
    if newer.kind in POSTS:
        fields |= newer.model_dump(include={"body", "layout", "marker", "read_in_part"})
    return CommentRecord(**fields | {"deleted": newer.deleted})


def _edited(record: CommentRecord | RequestRecord | PullRequest) -> float:
    return record.updated_at.timestamp() if record.updated_at else 0


def _store_requests(repo: Repository, given: Sequence[RequestRecord]) -> None:
    known = {r.number: r for r in repo.requests.filter(number__in=[r.number for r in given])}
    changed = set()
    for record in given:
        unknown = PullRequest(repo=repo, number=record.number, state="")
        request = known.setdefault(record.number, unknown)
        # A merge is final, whatever the dates say.
        was_merged, is_merged = (r.state == RequestState.MERGED for r in (request, record))
        if (is_merged, _edited(record)) >= (was_merged, _edited(request)):
            fields = record.model_dump(exclude_defaults=True)
            if request.pk and all(getattr(request, k) == value for k, value in fields.items()):
                continue
            for name, value in fields.items():
                setattr(request, name, value)
            request.save(update_fields=fields if request.pk else None)
            changed.add(record.number)
    announce_requests(repo.pk, changed)
