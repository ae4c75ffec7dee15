"""Mend what was stored while dates in the future were still taken at their word."""

from collections import defaultdict
from datetime import datetime

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from reviews.domain.dates import CLOCK_SKEW
from reviews.domain.outcomes.verdicts import Basis
from reviews.domain.progress import Progress
from reviews.models import Evidence, Repository, Subject
from reviews.models.columns import week_of
from reviews.queries.evidence import standing_evidence
from reviews.services.changes import announce
from reviews.services.collect.anchor import GitView
from reviews.services.collect.discussions import dated, read_threads
from reviews.services.collect.identify import identify
from reviews.services.cursors import advance, forget
from reviews.services.history.commits import date_of
from reviews.services.locks import lock_rows
from reviews.services.verdicts import code, evidence

_DONE = "dates_mended"


def mend_future_dates(repo: Repository, progress: Progress) -> None:
    """Runs once for each repository, since such dates are now corrected as they arrive."""
    if repo.cursors.get(_DONE):
        return
    now = timezone.now()
    with transaction.atomic():
        lock_rows(repo)
        doubted = _retract_evidence(repo)
        _mend_commits(repo, now)
        git = GitView(repo)
        runs = repo.runs.filter(
            Q(seen_at__gt=now + CLOCK_SKEW) | Q(occurrences__finding__in=doubted)
        )
        for run in runs.distinct().order_by("seen_at", "id"):
            identify(run, git, {})
            announce(repo.pk, Subject.RUN, [run.id])
        threads = repo.findings.filter(id__in=doubted).exclude(source_id="")
        read_threads(
            repo, {*_mend_comments(repo, now), *threads.values_list("source_id", flat=True)}
        )
        forget(repo, "code")
        advance(repo, **{_DONE: True})


def _retract_evidence(repo: Repository) -> list[str]:
    """Withdraw evidence of events that had not happened yet. Gives the findings to read again.

    What the code showed is compared anew, and what people said comes back with a believable date.
    """
    early = Evidence.objects.filter(finding__repo=repo, event_at__gt=F("recorded_at") + CLOCK_SKEW)
    keys: dict[str, list[str]] = defaultdict(list)
    for id in early.exclude(basis=Basis.MANUAL).values_list("finding", flat=True).distinct():
        for item in standing_evidence([id])[id]:
            if item.basis != Basis.MANUAL and item.event_at > item.recorded_at + CLOCK_SKEW:
                keys[id].append(item.key)
    code.retract([id for id in keys if code.KEY in keys[id]], "git")
    stated = [id for id in keys if keys[id] != [code.KEY]]
    for id in stated:
        evidence.record({id: []}, tuple(keys[id]))
    return stated


def _mend_commits(repo: Repository, now: datetime) -> None:
    limit = now + CLOCK_SKEW
    for commit in repo.commits.filter(committed_at__gt=limit):
        at = date_of(repo, commit)
        repo.commits.filter(pk=commit.pk).update(committed_at=at, week=week_of(at))
        announce(repo.pk, Subject.COMMIT, [commit.sha])
    repo.artifacts.filter(committed_at__gt=limit).update(committed_at=F("received_at"))
    notes = repo.notes.filter(created_at__gt=limit)
    announce(repo.pk, Subject.NOTE, notes.values_list("sha", flat=True))
    notes.update(created_at=now)


def _mend_comments(repo: Repository, now: datetime) -> set[str]:
    """Gives the threads that changed."""
    limit, threads = now + CLOCK_SKEW, set()
    for name in "merged_at", "updated_at":
        repo.requests.filter(**{f"{name}__gt": limit}).update(**{name: now})
    ahead = Q(seen_at__gt=limit) | Q(data__updated_at__gt=limit.isoformat())
    for comment in repo.comments.filter(ahead):
        comment.data = dated(comment.record, now).model_dump(mode="json", exclude_defaults=True)
        comment.seen_at = min(comment.seen_at, now)
        comment.save(update_fields=["data", "seen_at"])
        threads.add(comment.thread_id)
    return threads
