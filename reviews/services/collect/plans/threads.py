"""Plan the comments, findings and evidence that a dump of review threads adds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from reviews.domain.findings.threads import CommentRecord, Discussion
from reviews.formats.parsing import Problems
from reviews.models import Artifact, Comment, Finding, StagedFinding
from reviews.models.bulk import chunks
from reviews.queries.threads import thread_from
from reviews.services.collect import discussions
from reviews.services.collect.plans.plan import Busy, Plan, Work
from reviews.services.collect.plans.staging import Staging
from reviews.services.collect.postings.grouping import regroup, unsettled
from reviews.services.collect.postings.reading import Said, finding_id_of, said_in
from reviews.services.collect.postings.writing import add_threads, write_threads


@dataclass(slots=True)
class _Thread:
    id: str
    stored: dict[str, Comment]
    """Its comments as they were read, by `source_id`."""
    changed: list[Comment] = field(default_factory=list)
    said: Said | None = None
    """None when it cannot be read ahead, such as a reply with no first comment or a bad record."""


class ThreadPlan(Plan):
    """The plan for importing pull request comments, with their findings and evidence.

    Threads are independent of each other, so a thread that changes after planning is just read
    again.
    """

    def __init__(self, artifact: Artifact, discussion: Discussion) -> None:
        self.repo, self.artifact, self.requests = artifact.repo, artifact, discussion.requests
        self.problems, self.new = Problems(), 0
        self._firsts = {c.thread_id for c in discussion.comments if c.opens_finding}
        self._given: dict[str, list[CommentRecord]] = defaultdict(list)
        for comment in discussions.comments_in(artifact, discussion):
            self._given[comment.thread_id].append(comment)
        self.size = sum(map(len, self._given.values())) + len(self.requests)
        self._threads_of = Counter(
            id for comments in self._given.values() for id in {c.source_id for c in comments}
        )
        self._known = sorted(self._given)

    @property
    def found(self) -> int:
        """Count the findings that the file raises. Call this after the plan is written."""
        postings = self.repo.postings.values_list("finding", flat=True)
        return len(
            {id for ids in chunks(self._firsts) for id in postings.filter(thread_id__in=ids)}
        )

    @contextmanager
    def guarded(self, staging: Staging | None) -> Iterator[None]:
        if staging is None and self._given and StagedFinding.objects.exists():
            for ids in chunks(finding_id_of(self.repo, id) for id in self._given):
                if StagedFinding.objects.filter(id__in=ids).exists():
                    raise Busy
        yield

    def additions(self, staging: Staging | None) -> list[Work]:
        if staging is None:
            return []
        ids, self._known = self._known, []
        return [Work(self._new_among(ids), partial(self._add, staging))]

    def updates(self, staging: Staging | None) -> list[Work]:
        changed = (thread for thread in self._planned(sorted(self._known)) if thread.changed)
        requests = partial(discussions.store_requests, self.artifact)
        # Hidden threads were added one by one, though some of them may repeat others.
        numbers = {comment.pull_request for thread in self._given.values() for comment in thread}
        repeats = Work(unsettled(self.repo, numbers if staging else ()), self._regroup)
        return [repeats, Work(changed, self._update), Work(self.requests, requests)]

    def _regroup(self, pull_requests: list[int | None]) -> None:
        self.new += regroup(self.repo, pull_requests)

    def _new_among(self, ids: Sequence[str]) -> Iterator[_Thread]:
        """Yield the threads that are entirely new, and leave the others for `updates`."""
        for some in chunks(ids):
            known = self._with_a_finding(some)
            self._known += known
            for thread in self._planned([id for id in some if id not in known]):
                if thread.said and not thread.stored:
                    yield thread
                else:
                    self._known.append(thread.id)

    def _planned(self, ids: Sequence[str]) -> Iterator[_Thread]:
        for some in chunks(ids, 200):
            threads = [_Thread(id, stored) for id, stored in self._stored(some).items()]
            whole = {}
            for thread in threads:
                given = (
                    discussions.dated(c, self.artifact.received_at) for c in self._given[thread.id]
                )
                thread.changed = discussions.changed_comments(
                    self.repo, thread.stored.values(), given
                )
                comments = (thread.stored | {c.source_id: c for c in thread.changed}).values()
                stays = all(
                    c.thread_id == thread.id and self._threads_of[c.source_id] <= 1
                    for c in (*thread.stored.values(), *thread.changed)
                )
                if thread.changed and stays and (read := thread_from(list(comments))):
                    whole[thread.id] = read
            said = said_in(self.repo, whole, Problems())
            for thread in threads:
                thread.said = said.get(thread.id)
            yield from threads

    def _stored(self, ids: Sequence[str]) -> dict[str, dict[str, Comment]]:
        """For each thread, its stored comments and those that the file puts into it."""
        stored: dict[str, dict[str, Comment]] = {id: {} for id in ids}
        for some in chunks(ids):
            for comment in self.repo.comments.filter(thread_id__in=some):
                stored[comment.thread_id][comment.source_id] = comment
        elsewhere = {
            comment.source_id: id
            for id in ids
            for comment in self._given[id]
            if comment.source_id not in stored[id]
        }
        for some in chunks(elsewhere):
            for comment in self.repo.comments.filter(source_id__in=some):
                stored[elsewhere[comment.source_id]][comment.source_id] = comment
        return stored

    def _with_a_finding(self, thread_ids: Sequence[str]) -> set[str]:
        threads = {finding_id_of(self.repo, id): id for id in thread_ids}
        found = Finding.objects.values_list("id", flat=True)
        own = {threads[id] for ids in chunks(threads) for id in found.filter(id__in=ids)}
        postings = self.repo.postings.values_list("thread_id", flat=True)
        return own.union(*(postings.filter(thread_id__in=ids) for ids in chunks(thread_ids)))

    def _add(self, staging: Staging, batch: list[_Thread]) -> None:
        current, others = self._split(batch)
        self._known += (thread.id for thread in others)
        staging.hide([said.row["id"] for said in current.values()])
        _save_comments(batch, current)
        add_threads(self.repo, current.values())
        self.new += len(current)

    def _update(self, batch: list[_Thread]) -> None:
        current, others = self._split(batch)
        _save_comments(batch, current)
        self.new += write_threads(self.repo, current)
        given = (comment for thread in others for comment in self._given[thread.id])
        changed = discussions.store_comments(self.artifact, given)
        self.new += discussions.read_threads(self.repo, changed, self.problems)

    def _split(self, batch: list[_Thread]) -> tuple[dict[str, Said], list[_Thread]]:
        """Split a batch into threads whose plan is still valid, and those to read again."""
        now = self._stored([thread.id for thread in batch])
        current = {
            thread.id: thread.said
            for thread in batch
            if thread.said and _contents(thread.stored) == _contents(now[thread.id])
        }
        return current, [thread for thread in batch if thread.id not in current]


def _save_comments(batch: list[_Thread], current: dict[str, Said]) -> None:
    discussions.save_comments(c for thread in batch if thread.id in current for c in thread.changed)


def _contents(comments: dict[str, Comment]) -> dict[str, object]:
    return {source_id: comment.data for source_id, comment in comments.items()}
