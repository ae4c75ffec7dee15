"""The difference between two texts of a file, as a patch that `git apply` takes."""

import json
import re
from difflib import unified_diff
from typing import NamedTuple


class Side(NamedTuple):
    text: str
    mode: str


def lines_of(text: str) -> list[str]:
    """With their ends. As in git, only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def patch(path: str, old: Side | None, new: Side | None) -> str:
    """A side is None where the file does not exist."""
    names = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    head = [f"diff --git {' '.join(names)}\n"]
    if old and new:
        head += [f"old mode {old.mode}\nnew mode {new.mode}\n"] if old.mode != new.mode else []
    elif only := old or new:
        head.append(f"{'deleted' if old else 'new'} file mode {only.mode}\n")
    before, after = (lines_of(side.text if side else "") for side in (old, new))
    labels = names[0] if old else "/dev/null", names[1] if new else "/dev/null"
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in (*head, *unified_diff(before, after, *labels))
    )


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if re.search(r'[\s"\\]', name) else name
