"""Take back the comments of a thread dump, and restore what the other dumps say about them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from reviews.domain.findings.threads import Discussion, RequestRecord
from reviews.models import Artifact, PullRequest, Repository
from reviews.models.bulk import chunks
from reviews.services.collect.amend.tally import Tally
from reviews.services.collect.discussions import (
    comments_in,
    finding_id_of,
    read_threads,
    store_comments,
    store_requests,
)
from reviews.services.collect.retention import reading_of


def replay(
    repo: Repository, changed: Sequence[Artifact], gone: Collection[int], tally: Tally
) -> None:
    """`gone` has the ids of those of the `changed` uploads that are not to be read again."""
    dumps = [reading_of(artifact).discussion for artifact in changed]
    comment_ids = {comment.source_id for dump in dumps for comment in dump.comments}
    listed_whole = repo.comments.filter(pull_request__in=[dump.complete_for for dump in dumps])
    comment_ids.update(listed_whole.values_list("source_id", flat=True))
    numbers = {request.number for dump in dumps for request in dump.requests}
    if not comment_ids and not numbers:
        return

    threads: set[str] = set()
    for ids in chunks(comment_ids):
        stored = repo.comments.filter(source_id__in=ids)
        threads.update(stored.values_list("thread_id", flat=True))
        tally.comments += stored.delete()[0]
    merges = _merges(repo)
    _forget_requests(repo, numbers)
    restored: set[str] = set()
    for artifact, dump in _dumps(repo, gone):
        store_requests(artifact, [r for r in dump.requests if r.number in numbers])
        comments = [c for c in comments_in(artifact, dump) if c.source_id in comment_ids]
        threads |= store_comments(artifact, comments)
        restored.update(comment.source_id for comment in comments)
    tally.comments -= len(restored)

    tally.watch(finding_id_of(repo, thread) for thread in threads)
    ended = threads & (comment_ids - restored)
    read_threads(repo, threads - ended)
    tally.delete({finding_id_of(repo, thread) for thread in ended})
    tally.weigh_again({finding_id_of(repo, thread): None for thread in threads - ended})
    tally.requests_changed({number for number, *_ in merges ^ _merges(repo)})


def _merges(repo: Repository) -> set[tuple[Any, ...]]:
    return set(repo.requests.values_list("number", "state", "head", "merge_commit", "merged_at"))


def _dumps(repo: Repository, gone: Collection[int]) -> Iterator[tuple[Artifact, Discussion]]:
    """No table says which file a comment came from, so every file with no run is read."""
    stored = repo.artifacts.filter(state=Artifact.State.IMPORTED, runs=None, size__gt=0)
    for pk in list(stored.exclude(pk__in=gone).order_by("id").values_list("pk", flat=True)):
        artifact = repo.artifacts.get(pk=pk)
        yield artifact, reading_of(artifact).discussion


def _forget_requests(repo: Repository, numbers: Collection[int]) -> None:
    """A row that also holds a forge's progress stays, emptied."""
    fields = RequestRecord.model_fields.keys() - {"number"}
    blank = {name: getattr(PullRequest(), name) for name in fields}
    for some in chunks(numbers):
        stored = repo.requests.filter(number__in=some)
        stored.filter(needs_refresh=False, refreshed_at=None).delete()
        stored.update(**blank)
