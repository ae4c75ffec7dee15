"""The code reader, which decides whether later edits did what a review comment asked for.

Start with `FileChange` here, and then read `reading`, which holds the rules. `asking` extracts what
the comment wants, `files` finds the author's real edits, `relating` scores each edit against the
comment, and `layout` lets all of them disregard formatting. `reasons` holds the sentences that
explain a verdict.
"""

import re
from collections.abc import Callable
from functools import cached_property

from reviews.domain.outcomes.code.asking import Ask, read_ask
from reviews.domain.outcomes.code.files import CONTEXT_LINES, MAX_DIFF_LINES, Versions
from reviews.domain.outcomes.code.layout import (
    DISTINCTIVE_CHARS,
    MAX_COMPARED_CHARS,
    MAX_COPIES,
    essence,
)
from reviews.domain.outcomes.code.reading import Judgement, Reading
from reviews.domain.outcomes.code.relating import EditIndex
from reviews.domain.outcomes.verdicts import Outcome

__all__ = [
    "CONTEXT_LINES",
    "DISTINCTIVE_CHARS",
    "MAX_COMPARED_CHARS",
    "MAX_COPIES",
    "MAX_DIFF_LINES",
    "FileChange",
    "Judgement",
    "essence",
    "hunk_sides",
]


class FileChange(Versions):
    """One file as it was reviewed and as it was merged. Build it once for all its comments."""

    @cached_property
    def _index(self) -> EditIndex:
        return EditIndex(self)

    def read(self, ask: Ask, flagged: range, moved_away: Callable[[str], bool]) -> Judgement | None:
        """Decide whether the edits to this file answer one comment.

        `flagged` holds the comment's lines, counted from 0. `moved_away` says whether a piece of
        code (as `layout.essence` gives it) has appeared in another file. The outcome is `open` when
        the reader is unsure, and the result is None when the edits give no evidence.
        """
        # Lines past the end are a reviewer's mistake, which leaves a comment on the whole file.
        flagged = range(flagged.start, min(flagged.stop, len(self.old))) or range(0)
        return Reading(self._index, ask, flagged, moved_away).judgement()

    def judge(
        self, first: int, last: int, replacement: str, moved_away: Callable[[str], bool]
    ) -> Judgement | None:
        """Judge a finding from its lines and suggested code, without its text. None if unsure."""
        found = self.read(read_ask("", replacement), range(first - 1, last), moved_away)
        is_blank = not any(self.old[first - 1 : last])
        if not found or found.outcome == Outcome.OPEN:
            return None
        return None if is_blank and found.outcome == Outcome.IGNORED else found


def hunk_sides(hunk: str) -> tuple[list[str], list[str]]:
    """A diff hunk's lines in the new file, and those of them that the change did not add."""
    lines = [line for line in hunk.split("\n") if not re.match(r"@@|-|\\", line)]
    return [line[1:] for line in lines], [line[1:] for line in lines if line[:1] != "+"]
