"""Make the stored notes equal to the source's."""

from collections.abc import Iterable
from pathlib import Path

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from reviews.domain.dates import believed
from reviews.domain.fields import storable
from reviews.domain.findings.uploads import SHA
from reviews.domain.limits import MAX_SOURCE_BYTES
from reviews.domain.progress import Progress
from reviews.domain.redaction import redact
from reviews.formats.commit_message import read_message
from reviews.formats.git_notes import read_note
from reviews.gateways.git import objects
from reviews.gateways.git.clone import NOTES, refs
from reviews.models import Note, Repository, Subject
from reviews.models.bulk import chunks, insert
from reviews.services.changes import announce
from reviews.services.cursors import advance


def sync_notes(repo: Repository, clone: Path, progress: Progress) -> None:
    now, before = refs(clone, NOTES), repo.cursors.get("notes", {})
    for ref in sorted(now.keys() | before.keys()):
        if now.get(ref) != before.get(ref):
            progress("Reading notes")
            _sync_ref(repo, clone, ref, now.get(ref))
    advance(repo, notes=now)
    # A note may arrive before the commit that it is about.
    voted = repo.notes.exclude(review_status="").values("sha")
    unmarked = repo.commits.filter(review_status="", sha__in=voted)
    _apply_statuses(repo, list(unmarked.values_list("sha", flat=True)))


def _sync_ref(repo: Repository, clone: Path, ref: str, tip: str | None) -> None:
    tree = objects.tree(clone, tip) if tip else {}
    # A large notes tree spreads each SHA over folders.
    wanted = {
        sha: blob for path, blob in tree.items() if SHA.fullmatch(sha := path.replace("/", ""))
    }
    stored = dict(repo.notes.filter(ref=ref).values_list("sha", "blob"))
    changed = [sha for sha in wanted.keys() | stored.keys() if wanted.get(sha) != stored.get(sha)]
    for shas in chunks(sorted(changed), 5000):
        found = objects.look_up(clone, (wanted[sha] for sha in shas if sha in wanted), "blob")
        small = (blob for blob in found.values() if blob.size <= MAX_SOURCE_BYTES)
        texts = {
            blob: redact(storable(data.decode(errors="replace")))
            for blob, data in objects.contents(clone, small)
        }
        rows = [
            {"repo_id": repo.pk, "sha": sha, "ref": ref, "blob": wanted[sha], **vars(entry)}
            for sha in shas
            for entry in read_note(ref, texts.get(wanted.get(sha, ""), ""))
        ]
        for row in rows:
            row["created_at"] = row["created_at"] and believed(row["created_at"], timezone.now())
        replaced = [sha for sha in shas if sha in stored]
        with transaction.atomic():
            for some in chunks(replaced):
                repo.notes.filter(ref=ref, sha__in=some).delete()
            insert(Note, rows)
            announce(repo.pk, Subject.NOTE, shas)
            _apply_statuses(repo, {*replaced, *(r["sha"] for r in rows if r["review_status"])})


def _apply_statuses(repo: Repository, shas: Iterable[str]) -> None:
    """A commit whose message states no status takes that of its latest note."""
    for some in chunks(shas):
        votes = repo.notes.filter(sha__in=some).exclude(review_status="")
        in_order = votes.order_by(F("created_at").asc(nulls_first=True), "ref", "id")
        latest = dict(in_order.values_list("sha", "review_status"))
        for commit in repo.commits.filter(sha__in=some):
            stated = read_message(f"{commit.subject}\n\n{commit.body}").review_status
            status = stated or latest.get(commit.sha, "")
            if status != commit.review_status:
                repo.commits.filter(pk=commit.pk).update(review_status=status)
