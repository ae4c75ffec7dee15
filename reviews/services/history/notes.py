"""Make the stored notes equal to the source's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from django.db.models import F
from django.utils import timezone

from reviews.domain.dates import believed
from reviews.domain.fields import storable
from reviews.domain.findings.uploads import SHA
from reviews.domain.limits import MAX_SOURCE_BYTES
from reviews.domain.progress import Progress
from reviews.domain.redaction import redact
from reviews.formats.commit_message import read_message
from reviews.formats.git_notes import NoteEntry, read_note
from reviews.gateways.git import objects
from reviews.gateways.git.clone import NOTES, refs
from reviews.models import Note, Repository, Subject
from reviews.models.bulk import chunks, insert
from reviews.services.batches import in_batches
from reviews.services.changes import announce
from reviews.services.cursors import advance

NOTES_AT_ONCE = 5000


class _Changed(NamedTuple):
    """A commit's note under one ref, as it is now."""

    sha: str
    rows: list[dict[str, Any]]
    replaces: bool
    sets_status: bool


def sync_notes(repo: Repository, clone: Path, progress: Progress) -> None:
    now, before = refs(clone, NOTES), repo.cursors.get("notes", {})
    for ref in sorted(now.keys() | before.keys()):
        if now.get(ref) != before.get(ref):
            progress("Reading notes")
            in_batches(_changes(repo, clone, ref, now.get(ref)), partial(_store, repo, ref))
    advance(repo, notes=now)
    # A note may arrive before the commit that it is about.
    voted = repo.notes.exclude(review_status="").values("sha")
    unmarked = repo.commits.filter(review_status="", sha__in=voted)
    in_batches(list(unmarked.values_list("sha", flat=True)), partial(_apply_statuses, repo))


def _changes(repo: Repository, clone: Path, ref: str, tip: str | None) -> Iterator[_Changed]:
    tree = objects.tree(clone, tip) if tip else {}
    # A large notes tree spreads each SHA over folders.
    wanted = {
        sha: blob for path, blob in tree.items() if SHA.fullmatch(sha := path.replace("/", ""))
    }
    stored = dict(repo.notes.filter(ref=ref).values_list("sha", "blob"))
    changed = [sha for sha in wanted.keys() | stored.keys() if wanted.get(sha) != stored.get(sha)]
    for shas in chunks(sorted(changed), NOTES_AT_ONCE):
        texts = _texts(clone, (wanted[sha] for sha in shas if sha in wanted))
        rows = {
            sha: [
                _row(repo, sha, ref, wanted[sha], entry)
                for entry in read_note(ref, texts.get(wanted.get(sha, ""), ""))
            ]
            for sha in shas
        }
        voting = (s for s in shas if s in stored or any(row["review_status"] for row in rows[s]))
        silent = set(_stating_no_status(repo, voting))
        yield from (_Changed(sha, rows[sha], sha in stored, sha in silent) for sha in shas)


def _texts(clone: Path, blobs: Iterable[str]) -> dict[str, str]:
    found = objects.look_up(clone, blobs, "blob")
    small = (blob for blob in found.values() if blob.size <= MAX_SOURCE_BYTES)
    return {
        blob: redact(storable(data.decode(errors="replace")))
        for blob, data in objects.contents(clone, small)
    }


def _row(repo: Repository, sha: str, ref: str, blob: str, entry: NoteEntry) -> dict[str, Any]:
    at = entry.created_at and believed(entry.created_at, timezone.now())
    return {
        "repo_id": repo.pk,
        "sha": sha,
        "ref": ref,
        "blob": blob,
        **vars(entry),
        "created_at": at,
    }


def _stating_no_status(repo: Repository, shas: Iterable[str]) -> Iterator[str]:
    for some in chunks(shas):
        commits = repo.commits.filter(sha__in=some).values_list("sha", "subject", "body")
        for sha, subject, body in commits:
            if not read_message(f"{subject}\n\n{body}").review_status:
                yield sha


def _store(repo: Repository, ref: str, changes: list[_Changed]) -> None:
    for some in chunks(change.sha for change in changes if change.replaces):
        repo.notes.filter(ref=ref, sha__in=some).delete()
    insert(Note, (row for change in changes for row in change.rows))
    announce(repo.pk, Subject.NOTE, (change.sha for change in changes))
    _apply_statuses(repo, [change.sha for change in changes if change.sets_status])


def _apply_statuses(repo: Repository, shas: list[str]) -> None:
    """Give commits whose messages state no review status the status of their latest note."""
    for some in chunks(shas):
        votes = repo.notes.filter(sha__in=some).exclude(review_status="")
        in_order = votes.order_by(F("created_at").asc(nulls_first=True), "ref", "id")
        latest = dict(in_order.values_list("sha", "review_status"))
        moved = defaultdict(list)
        for sha, status in repo.commits.filter(sha__in=some).values_list("sha", "review_status"):
            if status != latest.get(sha, ""):
                moved[latest.get(sha, "")].append(sha)
        for status, alike in moved.items():
            repo.commits.filter(sha__in=alike).update(review_status=status)
        announce(repo.pk, Subject.COMMIT, chain.from_iterable(moved.values()))
