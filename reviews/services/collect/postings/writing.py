"""Store the findings and evidence of threads. Call these functions inside a transaction."""

from collections.abc import Collection, Iterable, Mapping

from django.db.models import Count

from reviews.domain.outcomes.threads import KEY_PREFIXES
from reviews.formats.parsing import Problems
from reviews.models import Finding, Posting, Repository
from reviews.models.bulk import chunks, insert
from reviews.queries.threads import threads_of
from reviews.services.collect.postings.describing import describe
from reviews.services.collect.postings.grouping import regroup
from reviews.services.collect.postings.reading import Said, said_in
from reviews.services.collect.summary import insert_findings, save_findings
from reviews.services.verdicts import evidence


def read_threads(
    repo: Repository, thread_ids: Iterable[str], problems: Problems | None = None
) -> int:
    """Make the findings and evidence of these threads anew. Returns how many are new."""
    return sum(
        write_threads(repo, said_in(repo, threads_of(repo, ids), problems or Problems()))
        for ids in chunks(sorted(thread_ids))
    )


def write_threads(repo: Repository, said: Mapping[str, Said], gone: Collection[str] = ()) -> int:
    """Store these threads, and stop counting those `gone`. Return the change in findings."""
    owners, places = {}, {(one.raised.pull_request, one.raised.path) for one in said.values()}
    for some in chunks([*said, *gone]):
        stored = repo.postings.filter(thread_id__in=some)
        for posting in stored.values_list(
            "thread_id", "finding", "pull_request", "path", named=True
        ):
            owners[posting.thread_id] = posting.finding
            places.add((posting.pull_request, posting.path))
    shared = _with_several_postings(owners.values())
    shared.update(id for t, id in owners.items() if t not in said or id != said[t].row["id"])
    alone = [one for thread, one in said.items() if owners.get(thread) not in shared]
    known = sum(
        Finding.objects.filter(id__in=ids).count() for ids in chunks(o.row["id"] for o in alone)
    )
    for some in chunks(gone):
        repo.postings.filter(thread_id__in=some).delete()
    save_findings(repo, [one.row for one in alone])
    _save_postings(repo, said.values(), owners)
    evidence.record({one.row["id"]: one.proofs for one in alone}, replacing=KEY_PREFIXES)
    describe(repo, shared)
    numbers, paths = {number for number, _ in places}, {path for _, path in places}
    return len(alone) - known + regroup(repo, numbers, paths)


def add_threads(repo: Repository, said: Collection[Said]) -> None:
    """Store new threads that are staged. Call `regroup` once they are revealed."""
    insert_findings(repo, [one.row for one in said])
    _save_postings(repo, said, {})
    evidence.record({one.row["id"]: one.proofs for one in said})


def _save_postings(repo: Repository, said: Iterable[Said], owners: Mapping[str, str]) -> None:
    rows = (
        one.raised._asdict()
        | {"repo_id": repo.pk, "finding_id": owners.get(one.raised.thread_id, one.row["id"])}
        for one in said
    )
    insert(Posting, rows, replace_on=["repo_id", "thread_id"])


def _with_several_postings(finding_ids: Iterable[str]) -> set[str]:
    counted = Posting.objects.values("finding").annotate(times=Count("id")).filter(times__gt=1)
    found = counted.values_list("finding", flat=True)
    return {id for ids in chunks(set(finding_ids)) for id in found.filter(finding__in=ids)}
