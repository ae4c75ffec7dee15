"""The difference between two texts of a file, as a patch that `git apply` takes."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviews.domain.line_diff import BoundedMatcher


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
    if hunks := list(_hunks(before, after)):
        head += f"--- {labels[0]}\n", f"+++ {labels[1]}\n"
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in (*head, *hunks)
    )


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    for group in BoundedMatcher(before, after).get_grouped_opcodes():
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
        for tag, a, b, c, d in group:
            yield from ((" " if tag == "equal" else "-") + line for line in before[a:b])
            yield from (f"+{line}" for line in after[c:d] if tag != "equal")


def _span(start: int, stop: int) -> str:
    size = stop - start
    return str(stop) if size == 1 else f"{start + bool(size)},{size}"


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if re.search(r'[\s"\\]', name) else name
