"""One file as it was reviewed and as it was merged, and which edits between them are real.

Moving lines and reformatting them are not edits, and neither is what the base branch did to them.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from reviews.domain.line_diff import BoundedMatcher, Differ, Edit, signed_lines
from reviews.domain.outcomes.code.layout import Essence, essence, spelling

MAX_DIFF_LINES = 80
CONTEXT_LINES = 2
# A diff may cut the rewrapping of one statement into this many edits.
MAX_PIECES = 8


class Versions:
    """The two versions of a file, with the base branch's two versions."""

    def __init__(
        self,
        before: str,
        after: str,
        base_before: str = "",
        base_after: str = "",
        differ: Differ | None = None,
        is_excerpt: bool = False,
    ) -> None:
        """Prepare the comparison. `differ` is the fallback for files that are too hard for difflib.

        With `is_excerpt`, `before` is only some consecutive lines of the reviewed file.
        """
        self.differ, self.is_excerpt = differ, is_excerpt
        self.before, self.after = before.split("\n"), after.split("\n")
        self.reviewed, self.merged = Essence(before), Essence(after)
        self.old, self.new = self.reviewed.lines, self.merged.lines
        self.old_text, self.new_text = self.reviewed.text, self.merged.text
        was, now = (Counter(map(spelling, text.split("\n"))) for text in (base_before, base_after))
        self.base_removed, self.base_added = was - now, now - was

    @cached_property
    def edits(self) -> list[Edit]:
        """The places where the two versions differ by more than formatting."""
        return self._compare(self.old, self.new)

    @cached_property
    def spelled(self) -> tuple[list[str], list[str]]:
        return [*map(spelling, self.before)], [*map(spelling, self.after)]

    @cached_property
    def differences(self) -> list[Edit]:
        """The places where the `spelling` differs, whoever changed it and however harmlessly."""
        pieces, edits, at = self._compare(*self.spelled), [], 0
        while at < len(pieces):
            joined = [span(pieces[at], last) for last in pieces[at : at + MAX_PIECES]]
            more = next((n for n, edit in enumerate(joined) if self.has_one_essence(edit)), 0)
            edits.append(joined[more])
            at += 1 + more
        return edits

    def _compare(self, old: Sequence[str], new: Sequence[str]) -> list[Edit]:
        start, shorter = 0, min(len(old), len(new))
        while start < shorter and old[start] == new[start]:
            start += 1
        end = 0
        while end < shorter - start and old[-1 - end] == new[-1 - end]:
            end += 1
        old, new = (lines[start : len(lines) - end] for lines in (old, new))
        # Without its junk heuristic difflib is more exact, but slower.
        matcher = BoundedMatcher(old, new, autojunk=len(old) > 1000)
        edits = matcher.edits()
        if matcher.gave_up and self.differ:
            edits = self.differ(old, new)
        return [Edit(*(range(start + s.start, start + s.stop) for s in edit)) for edit in edits]

    @cached_property
    def authored(self) -> dict[Edit, tuple[list[int], list[int]]]:
        """The author's real edits in order, each with the lines that it removed and added."""
        old, new = self.spelled
        was, now = Counter(old), Counter(new)
        gone, fresh = was - now, now - was
        authored = {}
        for edit in self.differences:
            if self.is_excerpt and (edit.old.start == 0 or edit.old.stop == len(old)):
                continue
            removed = [n for n in edit.old if old[n] in gone and self.author_removed(n)]
            added = [n for n in edit.new if new[n] in fresh and self.author_added(n)]
            if (removed or added) and not self.is_reformatting(edit):
                authored[edit] = removed, added
        return authored

    def author_removed(self, line: int) -> bool:
        return bool(self.old[line]) and self.spelled[0][line] not in self.base_removed

    def author_added(self, line: int) -> bool:
        return bool(self.new[line]) and self.spelled[1][line] not in self.base_added

    def is_reformatting(self, edit: Edit, lines: range | None = None) -> bool:
        """Whether the edit changes only formatting, in `lines` or, by default, in all its old
        lines.
        """
        if not self.has_one_essence(edit):
            return False
        lines, starts = lines or edit.old, self.reviewed.starts
        start, length = starts[lines.start], starts[lines.stop] - starts[lines.start]
        shift = self.merged.starts[edit.new.start] - starts[edit.old.start]
        was = self.reviewed.punctuation(start, length)
        return was == self.merged.punctuation(start + shift, length)

    def has_one_essence(self, edit: Edit) -> bool:
        return self.reviewed.of(edit.old) == self.merged.of(edit.new)

    def has_verbatim(self, lines: slice) -> bool:
        """Whether the merged file has exactly these lines, with the same spaces and punctuation."""
        return "\n".join(["", *self.before[lines], ""]) in f"\n{self.merged.source}\n"

    def locate(self, code: str) -> range:
        """Find the lines of this code in the reviewed file. Empty unless it occurs exactly once."""
        found = self.reviewed.find(wanted) if (wanted := essence(code)) else None
        return found[0] if found and len(found) == 1 else range(0)

    def show(self, edits: Iterable[Edit]) -> str:
        """Format these edits as a diff, in the order given, up to `MAX_DIFF_LINES`."""
        lines: list[str] = []
        for edit in dict.fromkeys(edits):
            if len(lines) >= MAX_DIFF_LINES:
                break
            above = self.before[max(0, edit.old.start - CONTEXT_LINES) : edit.old.start]
            old, new = edit.old.start + 1 - len(above), edit.new.start + 1 - len(above)
            sizes = len(above) + len(edit.old), len(above) + len(edit.new)
            lines.append(f"@@ -{old},{sizes[0]} +{new},{sizes[1]} @@")
            lines += (f" {text}" for text in above)
            # An edit that was joined from pieces has unchanged lines between them.
            lines += signed_lines(
                [self.before[line] for line in edit.old[: MAX_DIFF_LINES // 2]],
                [self.after[line] for line in edit.new[: MAX_DIFF_LINES // 2]],
            )
        return "\n".join(line[:300] for line in lines[:MAX_DIFF_LINES])

    def follow(self, line: int) -> int:
        """Give a reviewed line's position in the merged file.

        An edited line maps to the start of the lines that replaced it.
        """
        shift = 0
        for edit in self.edits:
            if edit.old.start >= line:
                break
            if line - 1 in edit.old:
                return edit.new.start + 1
            shift = edit.new.stop - edit.old.stop
        return line + shift


def span(first: Edit, last: Edit) -> Edit:
    return Edit(range(first.old.start, last.old.stop), range(first.new.start, last.new.stop))


def around(edits: Sequence[Edit], lines: range, more: int = 0) -> Sequence[Edit]:
    """Select the sorted edits that touch these lines, and `more` further edits on each side."""
    low = bisect_left(edits, lines.start, key=lambda edit: edit.old.stop)
    high = bisect_right(edits, lines.stop, key=lambda edit: edit.old.start)
    return edits[max(0, low - more) : high + more]


def distance(edit: Edit, lines: range) -> int:
    """Count the lines between the edit and these lines."""
    return max(0, edit.old.start - lines.stop, lines.start - edit.old.stop)


def overlaps(edit: Edit, lines: range) -> bool:
    """Whether the edit changes any of these lines. An insertion must fall between two of them."""
    if not edit.old:
        return lines.start < edit.old.start < lines.stop
    return edit.old.start < lines.stop and lines.start < edit.old.stop
