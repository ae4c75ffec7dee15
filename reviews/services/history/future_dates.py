"""Correct the future dates that earlier releases stored, and the verdicts that they caused."""

from collections import defaultdict
from datetime import datetime
from functools import partial

from django.db.models import F, Q
from django.utils import timezone

from reviews.domain.dates import CLOCK_SKEW
from reviews.domain.outcomes.verdicts import Basis
from reviews.domain.progress import Progress
from reviews.models import Comment, Commit, Evidence, Note, Repository, Subject
from reviews.models.bulk import chunks
from reviews.models.columns import week_of
from reviews.queries.evidence import standing_evidence
from reviews.services.batches import in_batches
from reviews.services.changes import announce
from reviews.services.collect.anchor import GitView
from reviews.services.collect.discussions import dated, read_threads
from reviews.services.collect.identify import identify_again
from reviews.services.cursors import advance, forget
from reviews.services.history.commits import date_of
from reviews.services.locks import lock_rows
from reviews.services.verdicts import code, evidence

_DONE = "dates_mended"
# The findings to read again. They are noted first, because withdrawn evidence no longer shows them.
_DOUBTED = "dates_doubted"


def mend_future_dates(repo: Repository, progress: Progress) -> None:
    """Correct stored future dates, once for each repository. New ones are corrected on arrival."""
    if repo.cursors.get(_DONE):
        return
    now, early = timezone.now(), _early_evidence(repo)
    stated = (id for id, keys in early.items() if keys != [code.KEY])
    if doubted := sorted({*repo.cursors.get(_DOUBTED, ()), *stated}):
        advance(repo, **{_DOUBTED: doubted})
    forget(repo, "code")
    in_batches(early.items(), partial(_retract_evidence, repo))
    _mend_commits(repo, now)
    _mend_runs(repo, now, doubted)
    _mend_comments(repo, now)
    for ids in chunks(doubted):
        threads = repo.findings.filter(id__in=ids).exclude(source_id="")
        in_batches(list(threads.values_list("source_id", flat=True)), partial(_read_again, repo))
    advance(repo, **{_DONE: True})
    forget(repo, _DOUBTED)


def _early_evidence(repo: Repository) -> dict[str, list[str]]:
    """Map each finding to the keys of its evidence that is dated in the future."""
    early = Evidence.objects.filter(finding__repo=repo, event_at__gt=F("recorded_at") + CLOCK_SKEW)
    keys: dict[str, list[str]] = defaultdict(list)
    for id in early.exclude(basis=Basis.MANUAL).values_list("finding", flat=True).distinct():
        for item in standing_evidence([id])[id]:
            if item.basis != Basis.MANUAL and item.event_at > item.recorded_at + CLOCK_SKEW:
                keys[id].append(item.key)
    return keys


def _retract_evidence(repo: Repository, early: list[tuple[str, list[str]]]) -> None:
    """Retract future-dated evidence, so that it is derived again with a believable date."""
    lock_rows(repo)
    code.retract([id for id, keys in early if code.KEY in keys], "git")
    for id, keys in early:
        if keys != [code.KEY]:
            evidence.record({id: []}, tuple(keys))


def _mend_commits(repo: Repository, now: datetime) -> None:
    def redate(commits: list[Commit]) -> None:
        lock_rows(repo)
        for commit in commits:
            at = date_of(repo, commit)
            repo.commits.filter(pk=commit.pk).update(committed_at=at, week=week_of(at))
        announce(repo.pk, Subject.COMMIT, [commit.sha for commit in commits])

    def redate_notes(notes: list[Note]) -> None:
        for some in chunks(notes):
            repo.notes.filter(pk__in=[note.pk for note in some]).update(created_at=now)
        announce(repo.pk, Subject.NOTE, [note.sha for note in notes])

    limit = now + CLOCK_SKEW
    in_batches(list(repo.commits.filter(committed_at__gt=limit)), redate)
    for pk in list(repo.artifacts.filter(committed_at__gt=limit).values_list("pk", flat=True)):
        repo.artifacts.filter(pk=pk).update(committed_at=F("received_at"))
    in_batches(list(repo.notes.filter(created_at__gt=limit)), redate_notes)


def _mend_runs(repo: Repository, now: datetime, doubted: list[str]) -> None:
    runs = set(repo.runs.filter(seen_at__gt=now + CLOCK_SKEW).values_list("seen_at", "id"))
    for ids in chunks(doubted):
        runs.update(repo.runs.filter(occurrences__finding__in=ids).values_list("seen_at", "id"))
    git = GitView(repo)
    for _, run_id in sorted(runs):
        identify_again(git, run_id)
        announce(repo.pk, Subject.RUN, [run_id])


def _mend_comments(repo: Repository, now: datetime) -> None:
    def redate(comments: list[Comment]) -> None:
        lock_rows(repo)
        for comment in comments:
            comment.data = dated(comment.record, now).model_dump(mode="json", exclude_defaults=True)
            stored = repo.comments.filter(pk=comment.pk)
            stored.update(data=comment.data, seen_at=min(comment.seen_at, now))
        read_threads(repo, {comment.thread_id for comment in comments})

    limit = now + CLOCK_SKEW
    for name in "merged_at", "updated_at":
        late = repo.requests.filter(**{f"{name}__gt": limit})
        for some in chunks(list(late.values_list("pk", flat=True))):
            late.filter(pk__in=some).update(**{name: now})
    ahead = Q(seen_at__gt=limit) | Q(data__updated_at__gt=limit.isoformat())
    in_batches(list(repo.comments.filter(ahead).order_by("thread_id")), redate)


def _read_again(repo: Repository, thread_ids: list[str]) -> None:
    lock_rows(repo)
    read_threads(repo, thread_ids)
