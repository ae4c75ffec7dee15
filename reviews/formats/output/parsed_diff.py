"""A diff as JSON. docs/commands.md describes the fields."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from reviews.domain.redaction import MARK
from reviews.domain.review.change import ChangedFile, Hunk

_KINDS = {"+": "added", "-": "removed", " ": "context"}
_RANGES = "old_start", "old_lines", "new_start", "new_lines"


def write(files: Sequence[ChangedFile]) -> str:
    written = [_file(file) for file in files]
    totals = {kind: sum(file[kind] for file in written) for kind in ("added", "removed")}
    return json.dumps({"files": written, **totals}, indent=2, ensure_ascii=False)


def _file(file: ChangedFile) -> dict[str, Any]:
    signs = [line.sign for hunk in file.hunks for line in hunk.lines]
    return {
        "path": file.path,
        "old_path": file.old_path,
        "deleted": file.is_deleted,
        "binary": file.is_binary,
        "added": signs.count("+"),
        "removed": signs.count("-"),
        "hunks": [_hunk(hunk, file.holds_secrets) for hunk in file.hunks],
    }


def _hunk(hunk: Hunk, is_secret: bool) -> dict[str, Any]:
    ranges = dict(zip(_RANGES, map(int, re.findall(r"\d+", hunk.header)), strict=True))
    lines = list(_lines(hunk, ranges["old_start"], is_secret))
    return ranges | {"name": "" if is_secret else hunk.name, "lines": lines}


def _lines(hunk: Hunk, old: int, is_secret: bool) -> Iterator[dict[str, Any]]:
    for line in hunk.lines:
        yield {
            "kind": _KINDS[line.sign],
            "old_line": None if line.sign == "+" else old,
            "new_line": line.number or None,
            "text": MARK if is_secret else line.sendable,
        }
        old += line.sign != "+"
