"""Edits and publications as JSON, for the API and the command."""

from typing import Any

from knowledge.curating.applying import Entry, Review
from knowledge.curating.models import GuideEdit, GuidePublication
from knowledge.curating.publishing import Preview, outcome_of

Json = dict[str, Any]


def edits_json(seen: Review) -> Json:
    entries = [entry for sheet in seen.sheets for entry in sheet.entries]
    return {
        "entries": [_entry(entry) for entry in entries if entry.hides or entry.rewording],
        "reordered": [sheet.section.key for sheet in seen.sheets if sheet.order],
        "unused": [_edit(edit) for edit in seen.unused],
        "other_folders": seen.other_folders,
    }


def _entry(entry: Entry) -> Json:
    return {
        "section": entry.section,
        "key": entry.source.key,
        "original": {"title": entry.source.title, "text": entry.source.text},
        "hidden": bool(entry.hides),
        "rewording": entry.rewording and _edit(entry.rewording),
        "outdated": entry.is_outdated,
        "revision": entry.revision,
    }


def _edit(edit: GuideEdit) -> Json:
    fields = "id", "kind", "section", "title", "text", "original_title", "author", "created_at"
    return {name: getattr(edit, name) for name in fields}


def preview_json(seen: Preview) -> Json:
    return {
        "file": seen.path,
        "branch": seen.branch,
        "markdown": seen.text,
        "diff": seen.diff,
        "found": seen.found,
        "warning": seen.warning,
        "notes": seen.notes,
        "digest": seen.digest,
    }


def publication_json(done: GuidePublication) -> Json:
    fields = "state", "error", "branch", "commit", "committed", "url", "actor", "created_at"
    return {"file": done.path, "outcome": outcome_of(done)} | {n: getattr(done, n) for n in fields}
