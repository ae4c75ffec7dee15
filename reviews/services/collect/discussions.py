"""Store pull requests and comments. A thread's first comment becomes a finding."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from reviews.domain.dates import believed
from reviews.domain.findings.identity import short_id
from reviews.domain.findings.threads import CommentRecord, Discussion, RequestRecord, RequestState
from reviews.domain.outcomes.threads import KEY_PREFIXES, Thread, proofs
from reviews.domain.outcomes.verdicts import Proof
from reviews.domain.policy.noise import change_of
from reviews.formats.bots.comment import read_comment
from reviews.formats.parsing import Problems
from reviews.models import Artifact, Comment, Finding, PullRequest, Repository
from reviews.models.bulk import chunks, insert
from reviews.queries.threads import threads_of
from reviews.services.collect.summary import finding_row, save_findings
from reviews.services.verdicts import evidence

R = TypeVar("R", CommentRecord, RequestRecord)


def finding_id_of(repo: Repository, thread_id: str) -> str:
    return short_id(repo.name, "comment", thread_id)


def store_discussion(
    artifact: Artifact, discussion: Discussion, problems: Problems | None = None
) -> tuple[int, int]:
    """Store a dump inside the caller's transaction. Gives its findings, and how many are new."""
    store_requests(artifact, discussion.requests)
    found = {c.thread_id for c in discussion.comments if c.source_id == c.thread_id}
    changed = store_comments(artifact, comments_in(artifact, discussion))
    problems = problems or Problems()
    new = read_threads(artifact.repo, changed, problems)
    return max(0, len(found) - problems.lost), new


def comments_in(artifact: Artifact, discussion: Discussion) -> list[CommentRecord]:
    """The file's comments, and the stored ones that it shows to have been deleted."""
    comments = [
        comment.model_copy(update={"pull_request": artifact.pull_request})
        if artifact.pull_request and not comment.pull_request
        else comment
        for comment in discussion.comments
    ]
    if discussion.complete_for:
        listed = {comment.source_id for comment in comments}
        stored = artifact.repo.comments.filter(pull_request=discussion.complete_for)
        gone = (comment.record for comment in stored if comment.source_id not in listed)
        comments += (comment.model_copy(update={"deleted": True}) for comment in gone)
    return comments


def store_comments(artifact: Artifact, comments: Iterable[CommentRecord]) -> set[str]:
    """Returns the threads that changed."""
    changed: set[str] = set()
    for some in chunks(dated(comment, artifact.received_at) for comment in comments):
        stored = artifact.repo.comments.filter(source_id__in=[c.source_id for c in some])
        save_comments(rows := changed_comments(artifact.repo, stored, some, artifact.received_at))
        changed.update(comment.thread_id for comment in rows)
    return changed


def store_requests(artifact: Artifact, requests: Iterable[RequestRecord]) -> None:
    for some in chunks(dated(request, artifact.received_at) for request in requests):
        _store_requests(artifact.repo, some)


def dated(record: R, known_at: datetime) -> R:
    """The record with no date later than the moment when we heard of it."""
    dates = {name: believed(at, known_at) for name, at in record if isinstance(at, datetime)}
    return record.model_copy(update=dates)


class Said(NamedTuple):
    """What a thread says: its finding's row, and the evidence for its verdict."""

    row: dict[str, Any]
    proofs: list[Proof]


def read_threads(
    repo: Repository, thread_ids: Iterable[str], problems: Problems | None = None
) -> int:
    """Make the findings and evidence of these threads anew. Returns how many are new."""
    new = 0
    for ids in chunks(sorted(thread_ids)):
        said = said_in(repo, threads_of(repo, ids), problems or Problems()).values()
        given = {one.row["id"]: one.proofs for one in said}
        new += len(given) - Finding.objects.filter(id__in=given).count()
        save_findings(repo, [one.row for one in said])
        evidence.record(given, replacing=KEY_PREFIXES)
    return new


def said_in(repo: Repository, threads: Mapping[str, Thread], problems: Problems) -> dict[str, Said]:
    """By thread id, leaving out those that cannot be read. Writes nothing."""
    keys = [t.opinion_key(reply) for t in threads.values() for reply in t.replies]
    opinions = {
        opinion.key: (opinion.model, opinion.answer)
        for some in chunks(keys)
        for opinion in repo.opinions.filter(key__in=some).exclude(answer="")
    }
    found = {}
    for thread_id, thread in threads.items():
        with problems.guard(f"comment {thread.first.source_id}"):
            id, first, said = (
                finding_id_of(repo, thread_id),
                thread.first,
                read_comment(thread.first),
            )
            row = finding_row(said.claim, thread.opened_at, thread.opened_at)
            row |= first.model_dump(include={"source_id", "commit", "pull_request"})
            row |= {"id": id, "change": change_of(first.pull_request, first.commit, id)}
            found[thread_id] = Said(row, proofs(replace(thread, mark=said.mark), opinions))
    return found


def changed_comments(
    repo: Repository, stored: Iterable[Comment], given: Iterable[CommentRecord], now: datetime
) -> list[Comment]:
    """The unsaved rows of those of the `given` comments that add to the `stored` ones."""
    known = {comment.source_id: comment for comment in stored}
    changed = {}
    for record in given:
        row = known.get(record.source_id)
        before = row and row.record
        merged = _merged(before, record) if before else record
        if merged != before:
            known[record.source_id] = changed[record.source_id] = Comment(
                repo_id=repo.pk,
                data=merged.model_dump(mode="json", exclude_defaults=True),
                seen_at=merged.created_at or (row.seen_at if row else now),
                **merged.model_dump(include={"source_id", "thread_id", "pull_request"}),
            )
    return list(changed.values())


def save_comments(comments: Iterable[Comment]) -> None:
    columns = "repo_id", "source_id", "thread_id", "pull_request", "data", "seen_at"
    rows = ({name: getattr(comment, name) for name in columns} for comment in comments)
    insert(Comment, rows, replace_on=["repo_id", "source_id"])


def _merged(stored: CommentRecord, given: CommentRecord) -> CommentRecord:
    """The later edit wins, and the other fills its gaps.

    A reaction moves no time, so between equals the one that arrived last wins.
    """
    older, newer = sorted([stored, given], key=_edited)
    fields: dict[str, Any] = older.model_dump(exclude_defaults=True)
    fields |= newer.model_dump(exclude_defaults=True)
    # A comment dated in the future is dated by its arrival, and only the first arrival counts.
    fields["created_at"] = min(filter(None, [older.created_at, newer.created_at]), default=None)
    return CommentRecord(**fields | {"deleted": newer.deleted})


def _edited(record: CommentRecord | RequestRecord | PullRequest) -> float:
    return record.updated_at.timestamp() if record.updated_at else 0


def _store_requests(repo: Repository, given: Sequence[RequestRecord]) -> None:
    known = {r.number: r for r in repo.requests.filter(number__in=[r.number for r in given])}
    for record in given:
        request = known.setdefault(record.number, PullRequest(repo=repo, number=record.number))
        # A merge is final, whatever the dates say.
        was_merged, is_merged = (r.state == RequestState.MERGED for r in (request, record))
        if (is_merged, _edited(record)) >= (was_merged, _edited(request)):
            fields = record.model_dump(exclude_defaults=True)
            for name, value in fields.items():
                setattr(request, name, value)
            request.save(update_fields=fields if request.pk else None)
