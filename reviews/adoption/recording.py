"""The step of a sync that records each change to the reviewers' files on the default branch."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.utils import timezone

from reviews.adoption.models import ConfigChange
from reviews.adoption.texts import teams_part
from reviews.domain.findings.identity import digest
from reviews.domain.limits import MAX_NAME_CHARS, MAX_PATH_BYTES, MAX_SOURCE_BYTES
from reviews.domain.policy.schema import PATH
from reviews.domain.progress import Progress
from reviews.domain.redaction import redact
from reviews.formats.team_files.registry import PATHSPECS, target_at
from reviews.gateways.git import file_history, graph, objects
from reviews.gateways.git.file_history import File, Step
from reviews.gateways.git.log import time_of
from reviews.models import Repository
from reviews.models.bulk import chunks, insert
from reviews.queries.clones import existing_clone
from reviews.services.batches import delete_in_batches, in_batches
from reviews.services.cursors import advance, forget

Kind = ConfigChange.Kind
MAX_SUBJECT_CHARS = 500
# The tip that was read, and a digest of what else the rows depend on.
_CURSOR = "config_changes"


def record_config_changes(repo: Repository, progress: Progress) -> None:
    """Record new changes to config files, after `read_source`. If git fails, nothing changes."""
    if not (clone := existing_clone(repo)) or "default_tip" not in repo.cursors:
        return
    tip, cut_off = repo.cursors["default_tip"] or "", file_history.cut_off_at(clone)
    terms = digest(PATHSPECS, cut_off)
    since, earlier_terms = repo.cursors.get(_CURSOR, ("", ""))
    if (since, earlier_terms) == (tip, terms):
        return
    progress("Reading reviewers' files")
    if not (since and tip and terms == earlier_terms and file_history.continues(clone, since, tip)):
        since = ""
    steps = file_history.steps(clone, PATHSPECS, tip, since) if tip else []
    _mend_dates(repo, clone, steps, tip)
    rows = list(_rows(repo, steps, _Parts(clone, steps), set(cut_off)))
    if rows or not since:
        # If this is cut short, the next sync starts over.
        forget(repo, _CURSOR)
        _store(repo, rows, is_whole=not since)
    advance(repo, **{_CURSOR: [tip, terms]})


def _store(repo: Repository, rows: list[dict[str, Any]], is_whole: bool) -> None:
    touched: set[str] = set()
    for row in reversed(rows):
        row["is_current"] = bool(row["blob"]) and row["path"] not in touched
        touched |= {row["path"], row["old_path"]}
    if is_whole:
        delete_in_batches(repo.config_changes.all())
    for paths in () if is_whole else chunks(touched):
        repo.config_changes.filter(is_current=True, path__in=paths).update(is_current=False)
    in_batches(rows, partial(insert, ConfigChange))


def _mend_dates(repo: Repository, clone: Path, steps: list[Step], tip: str) -> None:
    """Correct commits that are dated in the future.

    Each gets the date of the next commit, or the time when it was first synced if that is earlier.
    """
    seen = dict(repo.misdated.values_list("sha", "seen_at")) if steps else {}
    if not (misdated := {step.sha: step for step in steps if step.sha in seen}):
        return
    next_date = timezone.now()
    for seconds, sha in reversed(graph.mainline(clone, tip)):
        if sha in misdated:
            misdated[sha].committed_at = min(seen[sha], next_date)
        elif sha not in seen:
            next_date = time_of(str(seconds))


class _Parts:
    """Compares files by the part that the team wrote, so that our publications are not changes."""

    def __init__(self, clone: Path, steps: list[Step]) -> None:
        # Only a commit with the policy file on either side of it can hold something of ours.
        sides = {f"{step.sha}{parent}:{PATH}": step.sha for step in steps for parent in ("", "^")}
        published = {sides[name] for name in objects.look_up(clone, sides, "blob")}
        changes = (change for step in steps if step.sha in published for change in step.changes)
        paths = {file.blob: file.path for change in changes for file in change if file}
        found = objects.look_up(clone, paths, "blob").values()
        self._digests: dict[str, str] = {}
        for sha, data in objects.contents(clone, (b for b in found if b.size <= MAX_SOURCE_BYTES)):
            whole = data.decode(errors="replace")
            part = teams_part(paths[sha], whole)
            is_all_ours = "ocr-web" in whole and not part.strip()
            self._digests[sha] = "" if is_all_ours else digest(part.strip())

    def of(self, file: File | None) -> File | None:
        """None for a file that holds nothing of the team's."""
        if not file or not target_at(file.path) or len(file.path.encode()) > MAX_PATH_BYTES:
            return None
        return file if self._digests.get(file.blob, file.blob) else None

    def are_alike(self, old: File, new: File) -> bool:
        one, other = (self._digests.get(file.blob, file.blob) for file in (old, new))
        return (old.is_link, one) == (new.is_link, other)


def _rows(
    repo: Repository, steps: list[Step], parts: _Parts, cut_off: set[str]
) -> Iterator[dict[str, Any]]:
    for step in steps:
        about = {
            "repo_id": repo.pk,
            "commit": step.sha,
            "at": step.committed_at,
            "author": step.author[:MAX_NAME_CHARS],
            "subject": redact(step.subject)[:MAX_SUBJECT_CHARS],
        }
        for old, new in (map(parts.of, change) for change in step.changes):
            if old and new and target_at(old.path) == target_at(new.path):
                if old.path != new.path:
                    yield about | _row(Kind.RENAMED, new, old.path)
                elif not parts.are_alike(old, new):
                    yield about | _row(Kind.CHANGED, new)
                continue
            if old:
                yield about | _row(Kind.DELETED, File(old.path, "", False))
            if new:
                yield about | _row(Kind.PRESENT if step.sha in cut_off else Kind.ADDED, new)


def _row(kind: str, file: File, old_path: str = "") -> dict[str, Any]:
    return file._asdict() | {"kind": kind, "target": target_at(file.path), "old_path": old_path}
