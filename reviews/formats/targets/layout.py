"""Remember a team's formatting of the lines that publishing changed, so that it can be restored.

Removing our values restores a file's meaning, and usually its exact text. This module records the
remaining differences, such as a `[ ]` that would come back as `[]`.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from reviews.domain.fields import Count, Record
from reviews.domain.line_diff import BoundedMatcher
from reviews.formats.file_diff import lines_of

# Each respelling costs a pass over the file. Beyond these limits, a file keeps its meaning but may
# not get its own spelling back.
MAX_RESPELLINGS = 30
MAX_RESPELLED_LINES = 200


class Respelling(NamedTuple):
    """Some lines as ocr-web would write them, and as the team wrote them."""

    ours: str
    theirs: str
    occurrence: Count
    """How often the same lines come earlier in the file."""


class Layout(Record):
    """The edits that restore a settings file's original formatting when its target is removed."""

    lines: tuple[Respelling, ...] = ()
    added_final_newline: bool = False

    @classmethod
    def between(cls, ours: str, theirs: str) -> "Layout":
        """Record how to restore the team's formatting of a text that we reformatted."""
        old, new, found = _ended(ours), _ended(theirs), list[Respelling]()
        for tag, a, b, c, d in BoundedMatcher(old, new).get_opcodes():
            if tag == "equal" or len(found) == MAX_RESPELLINGS or b - a > MAX_RESPELLED_LINES:
                continue
            if a == b and a:
                a, c = a - 1, c - 1
            earlier = sum(start < a for start in _places(old, old[a:b]))
            found.append(Respelling("".join(old[a:b]), "".join(new[c:d]), earlier))
        added = _is_ended(ours) and not _is_ended(theirs)
        return cls(lines=tuple(found), added_final_newline=added)

    def restore(self, text: str, is_same: Callable[[str], bool]) -> str:
        """Restore the team's formatting.

        People may have edited the file since, so an edit is applied only if `is_same` says that the
        meaning stays the same.
        """
        lines, edits = _ended(text), []
        is_ended = _is_ended(text) and not self.added_final_newline
        for ours, theirs, occurrence in self.lines[:MAX_RESPELLINGS]:
            if len(wanted := lines_of(ours)) > MAX_RESPELLED_LINES:
                continue
            for start in islice(_places(lines, wanted), occurrence, occurrence + 1):
                edits.append((start, start + len(wanted), theirs))

        def applied(chosen: Sequence[tuple[int, int, str]]) -> str:
            edited = list(lines)
            for start, end, theirs in sorted(chosen, reverse=True):
                edited[start:end] = [theirs]
            return "".join(edited) if is_ended else "".join(edited).removesuffix("\n")

        if is_same(restored := applied(edits)):
            return restored
        restored = applied([edit for edit in edits if is_same(applied([edit]))])
        return restored if is_same(restored) else text


def _is_ended(text: str) -> bool:
    return text[-1:] in ("", "\n")


def _ended(text: str) -> list[str]:
    return lines_of(text if _is_ended(text) else text + "\n")


def _places(lines: list[str], wanted: list[str]) -> Iterator[int]:
    return (n for n in range(len(lines) + 1) if lines[n : n + len(wanted)] == wanted)
