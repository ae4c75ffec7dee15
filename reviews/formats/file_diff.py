"""The difference between two texts of a file, as a patch that `git apply` takes."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviews.domain.line_diff import BoundedMatcher


class Side(NamedTuple):
    """The old or the new version of a file."""

    text: str
    mode: str


def lines_of(text: str) -> list[str]:
    """Split a text into lines that keep their endings. As in git, only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def patch(path: str, old: Side | None, new: Side | None) -> str:
    """The diff from `old` to `new`. Pass None for a side on which the file does not exist."""
    names = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    head = [f"diff --git {' '.join(names)}\n"]
    if old and new:
        head += [f"old mode {old.mode}\nnew mode {new.mode}\n"] if old.mode != new.mode else []
    elif only := old or new:
        head.append(f"{'deleted' if old else 'new'} file mode {only.mode}\n")
    before, after = (lines_of(side.text if side else "") for side in (old, new))
    labels = names[0] if old else "/dev/null", names[1] if new else "/dev/null"
    if hunks := list(_hunks(before, after)):
        head += f"--- {labels[0]}\n", f"+++ {labels[1]}\n"
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in (*head, *hunks)
    )


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    for group in BoundedMatcher(before, after).get_grouped_opcodes():
        _, old_start, _, new_start, _ = group[0]
        _, _, old_stop, _, new_stop = group[-1]
        yield f"@@ -{_span(old_start, old_stop)} +{_span(new_start, new_stop)} @@\n"
        for tag, old_from, old_to, new_from, new_to in group:
            if tag == "equal":
                yield from (f" {line}" for line in before[old_from:old_to])
            else:
                yield from (f"-{line}" for line in before[old_from:old_to])
                yield from (f"+{line}" for line in after[new_from:new_to])


def _span(start: int, stop: int) -> str:
    size = stop - start
    return str(stop) if size == 1 else f"{start + bool(size)},{size}"


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if re.search(r'[\s"\\]', name) else name
