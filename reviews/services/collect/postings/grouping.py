"""Assign each posting to its finding, by the rules in `domain.findings.repeats`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviews.domain.findings.identity import alias_key
from reviews.domain.findings.repeats import Raised, Reported, grouped, join_reports
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.threads import THREADLESS_KEYS, key_in_thread, thread_in_key
from reviews.domain.outcomes.verdicts import Basis
from reviews.formats.bots.known import is_pipeline
from reviews.formats.parsing import Problems
from reviews.models import (
    Evidence,
    FindingKey,
    Occurrence,
    Posting,
    Repository,
    StagedFinding,
)
from reviews.models.bulk import chunks, insert
from reviews.moderation.counting import follow_threads
from reviews.queries.threads import threads_of
from reviews.services.collect.merge import absorb
from reviews.services.collect.postings.describing import describe, reported_among
from reviews.services.collect.postings.reading import finding_id_of, said_in
from reviews.services.collect.summary import save_findings
from reviews.services.jobs import REBUILDING, REREADING
from reviews.services.verdicts import code, evidence

# The most paths that are put into one query.
_FEW_PATHS = 500


def regroup(
    repo: Repository, pull_requests: Iterable[int | None], paths: Collection[str] = ()
) -> int:
    """Merge or split the findings of these pull requests. Call it inside a transaction.

    Returns the change in the number of findings. `paths` may name the only files whose postings
    have changed.
    """
    numbers = set(pull_requests)
    # Halfway through a rebuild, threads and runs are missing. Its last step regroups them all.
    rebuilt = Repository.objects.filter(pk=repo.pk, cursors__has_any_keys=[REBUILDING, REREADING])
    if not numbers or rebuilt.exists():
        return 0
    narrowed = Q(path__in=paths) if 0 < len(paths) <= _FEW_PATHS else Q()
    postings = (postings_of(repo, some).filter(narrowed) for some in chunks(numbers, 200))
    return sum(_carry_out(repo, _moves(repo, some)) for some in postings)


def unsettled(repo: Repository, pull_requests: Iterable[int | None]) -> Iterator[int | None]:
    """The pull requests that `regroup` would change once hidden rows are revealed. Only reads."""
    for some in chunks(set(pull_requests), 200):
        yield from {move.pull_request for move in _moves(repo, _of_requests(repo, some))}


class _Move(NamedTuple):
    thread_id: str
    pull_request: int | None
    now: str
    to: str


def _moves(repo: Repository, postings: QuerySet[Posting]) -> list[_Move]:
    """Work out which finding each posting belongs to. One finding's threads stay in order."""
    now, raised = _stored(postings)
    groups = grouped(raised)
    join_reports(groups, _reported(repo, raised), is_pipeline)
    return [
        _Move(one.thread_id, one.pull_request, now[one.thread_id], id)
        for group in groups
        for id in [group.reported or finding_id_of(repo, group.members[0].thread_id)]
        for one in group.members
        if id != now[one.thread_id]
    ]


def _stored(postings: QuerySet[Posting]) -> tuple[dict[str, str], list[Raised]]:
    """Return the finding that each thread belongs to now, and what each one raises.

    The query's rows are freed on return, which matters when there are 100,000 of them.
    """
    now, raised = {}, []
    for finding, *values in postings.values_list("finding", *Raised._fields):
        one = Raised._make(values)
        now[one.thread_id] = finding
        raised.append(one)
    return now, raised


def _carry_out(repo: Repository, moves: Sequence[_Move]) -> int:
    moved = {move.thread_id: move.to for move in moves}
    if not moved:
        return 0
    added = _add_findings(repo, [t for t, id in moved.items() if id == finding_id_of(repo, t)])
    _move(repo, moved)
    moderated = follow_threads(repo, moved)
    _bring_verdicts_along(moves)
    # The first of a finding's threads says which finding takes over its verdicts and links.
    left = {move.now: move.to for move in reversed(moves)}
    orphans = _orphans_among(left)
    _keep_evidence_apart(orphans)
    absorb(repo, {id: left[id] for id in orphans})
    describe(repo, {*moved.values(), *left}.difference(orphans))
    evidence.settle(moderated)
    return added - len(orphans)


def postings_of(repo: Repository, numbers: Collection[int | None]) -> QuerySet[Posting]:
    """Select these pull requests' postings, except those that a large import has staged."""
    return _of_requests(repo, numbers).exclude(finding__in=StagedFinding.objects.values("id"))


def _of_requests(repo: Repository, numbers: Collection[int | None]) -> QuerySet[Posting]:
    wanted = Q(pull_request__in=[number for number in numbers if number])
    if None in numbers:
        wanted |= Q(pull_request=None)
    return repo.postings.filter(wanted)


def _reported(repo: Repository, raised: Sequence[Raised]) -> list[Reported]:
    posted = [one for one in raised if not one.by_person]
    if not posted or not repo.runs.exists():
        return []
    made = Occurrence.objects.filter(finding=OuterRef("id"), run__staged=False)
    findings = repo.findings.filter(Exists(made)).exclude(reviewer_kind=ReviewerKind.HUMAN)
    numbers = {one.pull_request for one in posted if one.pull_request}
    selections = [Q(pull_request__in=numbers)] + [
        Q(commit__in=some) for some in chunks({one.commit for one in posted if one.commit})
    ]
    paths, found = {one.path for one in posted}, {}
    # A finding borrows a pull request and a commit from its threads, so ask its run for them.
    stated = {
        f"stated_{name}": made.order_by("-rank").values(f"run__{name}")[:1]
        for name in ("pull_request", "commit")
    }
    columns = "id", "reviewer", *stated, "path", "line_start", "line_end", "message"
    for selection in selections:
        rows = findings.filter(selection).annotate(**stated).values_list(*columns)
        for one in map(Reported._make, rows):
            if one.path in paths:
                found[one.id] = one._replace(title=title_of(one.title))
    return list(found.values())


def _add_findings(repo: Repository, thread_ids: Sequence[str]) -> int:
    """Create findings for threads that were treated as repeats, and no longer are."""
    for some in chunks(thread_ids):
        said = said_in(repo, threads_of(repo, some), Problems())
        save_findings(repo, [one.row for one in said.values()])
    return len(thread_ids)


def _move(repo: Repository, moved: dict[str, str]) -> None:
    """Move threads to other findings, together with the alias of each thread's own finding ID."""
    threads = defaultdict(list)
    for thread, id in moved.items():
        threads[id].append(thread)
    for id, members in threads.items():
        for some in chunks(members):
            repo.postings.filter(thread_id__in=some).update(finding_id=id)
    own = {finding_id_of(repo, thread): id for thread, id in moved.items()}
    for keys in chunks(map(alias_key, own)):
        FindingKey.objects.filter(key__in=keys).delete()
    aliases = ({"finding_id": id, "key": alias_key(old)} for old, id in own.items() if old != id)
    insert(FindingKey, aliases)


def _bring_verdicts_along(moves: Sequence[_Move]) -> None:
    """When a merged thread is split off again, move its manual verdict with it."""
    for some in chunks(moves):
        going = {(move.now, move.thread_id): move.to for move in some}
        given = Evidence.objects.filter(finding__in={move.now for move in some}, basis=Basis.MANUAL)
        for pk, id, key in list(given.values_list("pk", "finding", "key")):
            if to := going.get((id, thread_in_key(key))):
                Evidence.objects.filter(pk=pk).update(finding_id=to)
                evidence.settle([id, to])


def _orphans_among(finding_ids: Iterable[str]) -> list[str]:
    orphans: list[str] = []
    for ids in chunks(finding_ids):
        posted = Posting.objects.filter(finding__in=ids).values_list("finding", flat=True)
        orphans += sorted(set(ids).difference(posted, reported_among(ids)))
    return orphans


def _keep_evidence_apart(finding_ids: Sequence[str]) -> None:
    """Add the thread's ID to evidence keys before a merge, so that no evidence replaces another.

    A verdict from code applied only to the old finding, so it is withdrawn.
    """
    for ids in chunks(finding_ids):
        is_own = Q(key__in=[*THREADLESS_KEYS, code.KEY]) | Q(basis=Basis.MANUAL)
        rows = Evidence.objects.filter(is_own, finding__in=ids)
        code.retract(set(rows.filter(key=code.KEY).values_list("finding", flat=True)), "git")
        for id, thread, key in set(rows.values_list("finding", "finding__source_id", "key")):
            rows.filter(finding=id, key=key).update(key=key_in_thread(key, thread))
