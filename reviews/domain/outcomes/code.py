"""Whether flagged lines were edited, from the file before and after.

Moving lines and reformatting them are not edits, and neither is what the base branch did to them.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from reviews.domain.line_diff import BoundedMatcher, Differ, Edit
from reviews.domain.outcomes.verdicts import Outcome

MAX_DIFF_LINES = 80
CONTEXT_LINES = 2
# Shorter code, such as a lone `return`, is everywhere, so finding it again proves nothing.
DISTINCTIVE_CHARS = 12
# Nor does code with more copies than this in one file, or whose copies are this long together.
MAX_COPIES = 1000
MAX_COMPARED_CHARS = 10_000_000

# What formatters add, remove or swap.
_LAYOUT = str.maketrans({"'": '"', "`": '"', **dict.fromkeys(",;()\\")})


def essence(text: str) -> str:
    return "".join(text.split()).translate(_LAYOUT)


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    reason: str
    diff: str = ""


class FileChange:
    """One file as it was reviewed and as it was merged, with the base branch's two versions."""

    def __init__(
        self,
        before: str,
        after: str,
        base_before: str = "",
        base_after: str = "",
        differ: Differ | None = None,
    ) -> None:
        """`differ` takes over a comparison that is too much for difflib."""
        self.differ = differ
        self.before, self.after = before.split("\n"), after.split("\n")
        self.old, self.new = [*map(essence, self.before)], [*map(essence, self.after)]
        self.old_text, self.new_text = "".join(self.old), "".join(self.new)
        was, now = (Counter(map(essence, text.split("\n"))) for text in (base_before, base_after))
        self.base_removed, self.base_added = was - now, now - was

    @cached_property
    def edits(self) -> list[Edit]:
        start, shorter = 0, min(len(self.old), len(self.new))
        while start < shorter and self.old[start] == self.new[start]:
            start += 1
        end = 0
        while end < shorter - start and self.old[-1 - end] == self.new[-1 - end]:
            end += 1
        old, new = (lines[start : len(lines) - end] for lines in (self.old, self.new))
        # Without its junk heuristic difflib is more exact, but slower.
        matcher = BoundedMatcher(old, new, autojunk=len(old) > 1000)
        edits = matcher.edits()
        if matcher.gave_up and self.differ:
            edits = self.differ(old, new)
        return [Edit(*(range(start + s.start, start + s.stop) for s in edit)) for edit in edits]

    @cached_property
    def _ends(self) -> tuple[set[int], set[int]]:
        return _line_ends(self.old), _line_ends(self.new)

    def judge(
        self, first: int, last: int, replacement: str, moved_away: Callable[[str], bool]
    ) -> Judgement | None:
        """None when git cannot say. `moved_away` looks for an essence in the other files."""
        flagged = range(first - 1, min(last, len(self.old)))
        code = "".join(self.old[flagged.start : flagged.stop])
        low = bisect_left(self.edits, flagged.start, key=lambda edit: edit.old.stop)
        high = bisect_right(self.edits, flagged.stop, key=lambda edit: edit.old.start)
        near = self.edits[low:high]
        if self._took(replacement, near):
            return Judgement(Outcome.ACCEPTED, "The suggestion was applied.", self._diff(near))
        if not code:
            return None
        touching = [edit for edit in near if _overlaps(edit.old, flagged)]
        if not touching:
            return Judgement(Outcome.IGNORED, "The flagged lines were merged unchanged.")
        if self._survives(code, flagged, touching) or (len(code) > 30 and moved_away(code)):
            reason = "The flagged lines were only moved or reformatted."
            return Judgement(Outcome.IGNORED, reason, self._diff(touching))
        if not any(self._is_authors(edit, flagged) for edit in touching):
            return None
        return Judgement(Outcome.ACCEPTED, "The flagged lines were edited.", self._diff(touching))

    def _took(self, replacement: str, near: Sequence[Edit]) -> bool:
        wanted = essence(replacement)
        is_new = bool(wanted) and self.new_text.count(wanted) > self.old_text.count(wanted)
        added = (self.new[line] for edit in near for line in edit.new)
        return is_new and any(
            text and text in wanted and text not in self.base_added for text in added
        )

    def _survives(self, code: str, flagged: range, touching: Sequence[Edit]) -> bool:
        # A line that gained a tail still holds its old text, so look for whole lines only.
        if len(code) >= DISTINCTIVE_CHARS:
            kept = _runs(self.new_text, self._ends[1], code)
            had = _runs(self.old_text, self._ends[0], code) if kept else None
            if kept and had and kept >= had:
                return True
        old = range(touching[0].old.start, touching[-1].old.stop)
        new = range(touching[0].new.start, touching[-1].new.stop)
        was, now = "".join(self.old[old.start : old.stop]), "".join(self.new[new.start : new.stop])
        is_joined = len(new) < len(old) and len(code) >= DISTINCTIVE_CHARS and code in now
        return was == now or is_joined

    def _is_authors(self, edit: Edit, flagged: range) -> bool:
        both = slice(max(edit.old.start, flagged.start), min(edit.old.stop, flagged.stop))
        removed = list(filter(None, self.old[both]))
        if removed:
            return any(text not in self.base_removed for text in removed)
        return any(self.new[line] and self.new[line] not in self.base_added for line in edit.new)

    def _diff(self, edits: Sequence[Edit]) -> str:
        lines = []
        for edit in edits[:MAX_DIFF_LINES]:
            above = self.before[max(0, edit.old.start - CONTEXT_LINES) : edit.old.start]
            old, new = edit.old.start + 1 - len(above), edit.new.start + 1 - len(above)
            sizes = len(above) + len(edit.old), len(above) + len(edit.new)
            lines.append(f"@@ -{old},{sizes[0]} +{new},{sizes[1]} @@")
            lines += (f" {text}" for text in above)
            lines += (f"-{self.before[line]}" for line in edit.old[: MAX_DIFF_LINES // 2])
            lines += (f"+{self.after[line]}" for line in edit.new[: MAX_DIFF_LINES // 2])
        return "\n".join(line[:300] for line in lines[:MAX_DIFF_LINES])

    def follow(self, line: int) -> int:
        """Where a line is afterwards. One that was edited goes to the start of what replaced it."""
        shift = 0
        for edit in self.edits:
            if edit.old.start >= line:
                break
            if line - 1 in edit.old:
                return edit.new.start + 1
            shift = edit.new.stop - edit.old.stop
        return line + shift


def _overlaps(old: range, flagged: range) -> bool:
    """Lines that are inserted count only between two flagged lines."""
    if not old:
        return flagged.start < old.start < flagged.stop
    return old.start < flagged.stop and flagged.start < old.stop


def _line_ends(lines: Sequence[str]) -> set[int]:
    return {0, *accumulate(map(len, lines))}


def _runs(text: str, ends: set[int], code: str) -> int | None:
    """How many runs of whole lines spell this code. None when it is too common to count."""
    count, at = 0, -1
    for _ in range(min(MAX_COPIES, 2 + MAX_COMPARED_CHARS // len(code))):
        if (at := text.find(code, at + 1)) < 0:
            return count
        count += at in ends and at + len(code) in ends
    return None


def hunk_sides(hunk: str) -> tuple[list[str], list[str]]:
    """A diff hunk's lines in the new file, and those of them that the change did not add."""
    lines = [line for line in hunk.split("\n") if not re.match(r"@@|-|\\", line)]
    return [line[1:] for line in lines], [line[1:] for line in lines if line[:1] != "+"]
