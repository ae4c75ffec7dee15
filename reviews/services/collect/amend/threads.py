"""Amend a dump of comments: undo its comments, and restore what other dumps say about them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from django.db.models import QuerySet

from reviews.domain.findings.identity import digest
from reviews.domain.findings.threads import POSTS, Discussion, RequestRecord
from reviews.formats.parsing import Problems
from reviews.models import Artifact, Comment, PullRequest, Repository
from reviews.models.bulk import chunks
from reviews.queries.threads import thread_from
from reviews.services.collect import discussions
from reviews.services.collect.amend.replay import Reach, Replay
from reviews.services.collect.amend.rereading import read_again
from reviews.services.collect.amend.tally import Tally
from reviews.services.collect.plans.plan import Work
from reviews.services.collect.postings.describing import reported_among
from reviews.services.collect.postings.reading import Said, finding_id_of, said_in
from reviews.services.collect.postings.writing import write_threads
from reviews.services.verdicts import code


def dumps_of(repo: Repository) -> QuerySet[Artifact]:
    """Parse every stored file that has no run. No table says which file a comment came from."""
    return repo.artifacts.filter(state=Artifact.State.IMPORTED, runs=None, size__gt=0)


class ThreadReplay(Replay):
    """The `Replay` for an upload that holds pull request comments."""

    def __init__(
        self, repo: Repository, changed: Sequence[Artifact], reach: Reach, actor: str
    ) -> None:
        super().__init__(reach)
        self.repo = repo
        own = {upload.pk: (upload, read_again(upload).discussion) for upload in changed}
        dumps = [dump for _, dump in own.values()]
        self.taken = {comment.source_id for dump in dumps for comment in dump.comments}
        listed_whole = repo.comments.filter(pull_request__in=[dump.complete_for for dump in dumps])
        self.taken.update(listed_whole.values_list("source_id", flat=True))
        self.requests: dict[int, list[tuple[Artifact, RequestRecord]]] = {
            request.number: [] for dump in dumps for request in dump.requests
        }
        self.restored: dict[str, Comment] = {}
        self._in_request: dict[int | None, set[str]] = defaultdict(set)
        others = dumps_of(repo).exclude(pk__in=reach.gone).order_by("id")
        for pk in list(others.values_list("pk", flat=True)) if self.taken or self.requests else ():
            if pk in own:
                self._restore(*own[pk])
            elif artifact := repo.artifacts.filter(pk=pk).first():
                self._restore(artifact, read_again(artifact).discussion)

        self.stored: dict[str, list[str]] = defaultdict(list)
        """The comments that are being undone, by the thread that they are stored in."""
        for ids in chunks(self.taken):
            stored = repo.comments.filter(source_id__in=ids)
            for thread, source_id in stored.values_list("thread_id", "source_id"):
                self.stored[thread].append(source_id)
        self.given: dict[str, list[Comment]] = defaultdict(list)
        for comment in self.restored.values():
            self.given[comment.thread_id].append(comment)
        self.threads = sorted({*reach.ids, *self.stored, *self.given})
        ended = self.taken.intersection(self.threads) - self.restored.keys()
        self.said = self._said([id for id in self.threads if id not in ended])

        self.ended, owners = ended, self._owners(self.threads)
        self.tally = Tally(set(owners.values()), actor)
        self.doomed = self._left_with_nothing(self.tally.before.keys() & {owners[t] for t in ended})
        merges = reach.merges or self._merges(self.requests)
        self.reach = reach.model_copy(update={"ids": tuple(self.threads), "merges": merges})
        self.size = len(self.taken) + len(self.requests) + len(self._of_requests(self.requests))
        self.effects = self.tally.effects(
            self.doomed,
            len(self.tally.before) - len(self.doomed),
            (said.row for said in self.said.values()),
            comments_removed=sum(map(len, self.stored.values())) - len(self.restored),
        )

    def _owners(self, thread_ids: Sequence[str]) -> dict[str, str]:
        postings = self.repo.postings.values_list("thread_id", "finding")
        owners = {id: finding_id_of(self.repo, id) for id in thread_ids}
        for ids in chunks(thread_ids):
            owners.update(postings.filter(thread_id__in=ids))
        return owners

    def _left_with_nothing(self, finding_ids: set[str]) -> set[str]:
        """Keep the findings that no other thread or report has raised."""
        for ids in chunks(sorted(finding_ids)):
            postings = self.repo.postings.filter(finding__in=ids)
            finding_ids -= reported_among(ids)
            finding_ids -= {
                id for id, t in postings.values_list("finding", "thread_id") if t not in self.ended
            }
        return finding_ids

    def _restore(self, artifact: Artifact, dump: Discussion) -> None:
        """Replay the import of this dump in memory, for the comments that are being undone."""
        if requests := [request for request in dump.requests if request.number in self.requests]:
            # The file's contents are let go, because there may be thousands of files.
            arrival = Artifact(repo=self.repo, received_at=artifact.received_at)
            for request in requests:
                self.requests[request.number].append((arrival, request))
        listed = discussions.comments_in(artifact, dump.model_copy(update={"complete_for": None}))
        given = [comment for comment in listed if comment.source_id in self.taken]
        if dump.complete_for:
            ids = {one.source_id for one in listed}
            unlisted = (
                self.restored[id].record for id in self._in_request[dump.complete_for] - ids
            )
            given += (
                one.model_copy(update={"deleted": True})
                for one in unlisted
                if one.pull_request == dump.complete_for and dump.shows_deleted(one, ids)
            )
        known = (self.restored[one.source_id] for one in given if one.source_id in self.restored)
        now = artifact.received_at
        dated = (discussions.dated(comment, now) for comment in given)
        for comment in discussions.changed_comments(self.repo, known, dated):
            self.restored[comment.source_id] = comment
            self._in_request[comment.pull_request].add(comment.source_id)

    def _said(self, thread_ids: Sequence[str]) -> dict[str, Said]:
        said: dict[str, Said] = {}
        for ids in chunks(thread_ids):
            comments = {id: list(self.given.get(id, ())) for id in ids}
            for comment in self.repo.comments.filter(thread_id__in=ids):
                if comment.source_id not in self.taken:
                    comments[comment.thread_id].append(comment)
            whole = {id: thread for id in ids if (thread := thread_from(comments[id]))}
            said |= said_in(self.repo, whole, Problems())
        return said

    def works(self) -> list[Work]:
        return [
            Work(self.threads, self._write_threads),
            Work(self.requests, self._write_requests),
            Work(self._landing_elsewhere(), lambda ids: code.retract(ids, self.tally.actor)),
        ]

    def _write_threads(self, thread_ids: list[str]) -> None:
        dropped = [id for thread in thread_ids for id in self.stored.get(thread, ())]
        for ids in chunks(dropped):
            stored = self.repo.comments.filter(source_id__in=ids)
            numbers = stored.filter(kind__in=POSTS).values_list("pull_request", flat=True)
            discussions.announce_requests(self.repo.pk, numbers)
            stored.filter(source_id__in=[id for id in ids if id not in self.restored]).delete()
        discussions.save_comments(one for id in thread_ids for one in self.given.get(id, ()))
        said = {id: self.said[id] for id in thread_ids if id in self.said}
        write_threads(self.repo, said, self.ended.intersection(thread_ids))
        self.tally.weigh_again((one.row, [one.row["commit"]]) for one in said.values())

    def _write_requests(self, numbers: list[int]) -> None:
        """Rewrite these pull requests.

        A row with a forge's sync state is emptied, and not deleted.
        """
        fields = RequestRecord.model_fields.keys() - {"number"}
        blank = {name: getattr(PullRequest(), name) for name in fields}
        for some in chunks(numbers):
            stored = self.repo.requests.filter(number__in=some)
            stored.filter(needs_refresh=False, refreshed_at=None).delete()
            stored.update(**blank)
        discussions.announce_requests(self.repo.pk, numbers)
        for arrival, request in (pair for number in numbers for pair in self.requests[number]):
            discussions.store_requests(arrival, [request])

    def _merges(self, numbers: Collection[int]) -> dict[int, str]:
        rows = self.repo.requests.values_list(
            "number", "state", "head", "merge_commit", "merged_at"
        )
        found = {row[0]: row for some in chunks(numbers) for row in rows.filter(number__in=some)}
        return {number: digest(found.get(number)) for number in numbers}

    def _landing_elsewhere(self) -> Iterator[str]:
        """The findings of pull requests that are now merged differently, or not known to be."""
        before = self.reach.merges
        yield from self._of_requests(
            [n for n, now in self._merges(before).items() if now != before[n]]
        )

    def _of_requests(self, numbers: Collection[int]) -> list[str]:
        ids = self.repo.findings.values_list("id", flat=True)
        return [id for some in chunks(numbers) for id in ids.filter(pull_request__in=some)]
