"""Make the stored commits equal to those on the branches that are read."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.utils import timezone

from reviews.domain.dates import believed
from reviews.domain.limits import MAX_PATH_BYTES
from reviews.domain.progress import Progress
from reviews.domain.redaction import redact
from reviews.formats.commit_message import merged_request, read_message, stated_verdicts
from reviews.gateways.git import log
from reviews.gateways.git.process import GitError
from reviews.models import Commit, Rename, Repository, Run, Subject
from reviews.models.bulk import chunks, insert
from reviews.models.columns import week_of
from reviews.services.batches import in_batches
from reviews.services.changes import announce
from reviews.services.cursors import advance
from reviews.services.history.committed_files import CommittedFiles

BATCH = 2000


def sync_commits(repo: Repository, clone: Path, tips: list[str], progress: Progress) -> None:
    same_globs = repo.cursors.get("globs") == repo.globs
    if same_globs and repo.cursors.get("tips") == tips:
        return
    new, gone = _difference(repo, clone, tips, read_all=not same_globs)
    # Until this sync ends, the stored commits match no set of tips.
    advance(repo, tips=None)
    if not repo.commits.exists():
        advance(repo, globs=repo.globs)

    in_batches(gone, partial(_forget, repo))
    in_batches(_rows(repo, clone, new, progress), partial(_store, repo))
    advance(repo, tips=tips, globs=repo.globs)


def _forget(repo: Repository, shas: list[str]) -> None:
    for some in chunks(shas):
        repo.commits.filter(sha__in=some).delete()
    announce(repo.pk, Subject.COMMIT, shas)


def _store(repo: Repository, rows: list[dict[str, Any]]) -> None:
    insert(Commit, rows)
    announce(repo.pk, Subject.COMMIT, (row["sha"] for row in rows))


def _rows(
    repo: Repository, clone: Path, shas: list[str], progress: Progress
) -> Iterator[dict[str, Any]]:
    """Yield a row for each commit, storing its files and renames first, as it is read only once."""
    files = CommittedFiles(repo, clone)
    misdated = dict(repo.misdated.values_list("sha", "seen_at"))
    for number, batch in enumerate(chunks(_entries(clone, shas), BATCH)):
        progress("Reading commits", number * BATCH, len(shas))
        now = timezone.now()
        for entry in batch:
            if entry.sha in misdated or entry.committed_at > now:
                entry.committed_at = misdated.get(entry.sha) or date_of(repo, entry)
        files.collect(batch)
        _add_renames(repo, batch)
        yield from (_row(repo, entry) for entry in batch)


def date_of(repo: Repository, commit: Commit | log.LogEntry) -> datetime:
    """Return the commit's date. A future date is replaced by when it was first seen here."""
    if believed(commit.committed_at, timezone.now()) == commit.committed_at:
        return commit.committed_at
    return repo.misdated.get_or_create(sha=commit.sha)[0].seen_at


def _difference(
    repo: Repository, clone: Path, tips: list[str], read_all: bool
) -> tuple[list[str], list[str]]:
    """The commits to read, oldest first, and those to forget."""
    if (earlier := repo.cursors.get("tips")) and tips and not read_all:
        # A new clone may lack the earlier tips.
        with suppress(GitError):
            return log.shas(clone, tips, earlier), log.shas(clone, earlier, tips)
    wanted = log.shas(clone, tips) if tips else []
    stored = set(repo.commits.values_list("sha", flat=True))
    new = wanted if read_all else [sha for sha in wanted if sha not in stored]
    return new, sorted(stored.difference(wanted))


def _entries(clone: Path, shas: list[str]) -> Iterator[log.LogEntry]:
    done = 0
    try:
        for entry in log.entries(clone, shas):
            done += 1
            yield entry
    except GitError:
        # A partial clone lacks the contents that inexact renames are found by.
        yield from log.entries(clone, shas[done:], similar_renames=False)


def _row(repo: Repository, entry: log.LogEntry) -> dict[str, Any]:
    message = read_message(redact(entry.message))
    return {
        "repo_id": repo.pk,
        "sha": entry.sha,
        "author": entry.author,
        "author_email": entry.author_email,
        "committed_at": entry.committed_at,
        "week": week_of(entry.committed_at),
        "subject": message.subject,
        "body": message.body,
        "files": [change.path for change in entry.changes],
        "trailers": message.trailers,
        "review_status": message.review_status,
        "review_note": message.review_note,
        "approvals": message.approvals,
        "issue_keys": message.issue_keys,
        "pull_request": merged_request(message),
        "states_verdict": any(stated_verdicts(message.trailers)),
    }


def _add_renames(repo: Repository, batch: list[log.LogEntry]) -> None:
    moves = {(c.old_path, c.path) for entry in batch for c in entry.changes if c.old_path}
    moves = {move for move in moves if max(len(p.encode()) for p in move) <= MAX_PATH_BYTES}
    renames = ({"repo_id": repo.pk, "old_path": old, "new_path": new} for old, new in moves)
    in_batches(renames, partial(insert, Rename))
    runs: set[str] = set()
    for paths in chunks(new for _, new in moves):
        runs.update(repo.runs.filter(occurrences__path__in=paths).values_list("pk", flat=True))
    in_batches(runs, _mark_stale)


def _mark_stale(runs: list[str]) -> None:
    for some in chunks(runs):
        Run.objects.filter(pk__in=some).update(stale=True)
