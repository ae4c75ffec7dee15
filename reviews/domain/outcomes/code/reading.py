"""Decide what the later edits of a file say about one comment on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reviews.domain.line_diff import Edit
from reviews.domain.outcomes.code.asking import Ask, terms_in
from reviews.domain.outcomes.code.files import around, distance, overlaps, span
from reviews.domain.outcomes.code.layout import DISTINCTIVE_CHARS, essence, spelling
from reviews.domain.outcomes.code.reasons import Reason
from reviews.domain.outcomes.code.relating import EditIndex, Relation
from reviews.domain.outcomes.verdicts import Outcome

# Less code than this turns up in other files by chance.
MIN_MOVED_CHARS = 30
# An edit of less than this share of the flagged lines must also be related to the comment. The more
# lines are flagged, the higher it must score.
LARGE_SHARE = 1 / 3
SCORE_PER_LINE, MAX_NEEDED_SCORE = 0.1, 6
# Lines count as lightly edited if this share of their words is in the first lines that replace
# them.
RETOUCHED_SHARE, MAX_RETOUCHED_LINES = 0.75, 200
# Each rule has a fixed confidence, which ranks it among the others. This is the lowest.
UNSURE = 0.5


class _Zone(NamedTuple):
    """The scores at which an edit outside the flagged lines may be the fix, and is the fix."""

    doubt: float
    fix: float


BESIDE_LINES, NEAR_LINES = 2, 30
# A comment on a line such as `}` is about the block that it closes.
MAX_CLOSER_CHARS, BLOCK_LINES = 4, 10
_BESIDE, _NEAR, _FAR, _UNPLACED = _Zone(0, 1.5), _Zone(1.2, 2.5), _Zone(2, 5), _Zone(0, 3)


@dataclass(frozen=True)
class Judgement:
    """The code reader's result for one finding: a verdict, its reason and the diff to show."""

    outcome: Outcome
    """`open` when the reader is unsure."""
    reason: str
    diff: str = ""
    confidence: float | None = None


class Reading:
    """Applies the code reader's rules to one comment and the later edits of its file.

    Call `judgement` for the result. `flagged` holds the lines that the comment is about, and is
    empty when it names none.
    """

    def __init__(
        self, index: EditIndex, ask: Ask, flagged: range, moved_away: Callable[[str], bool]
    ) -> None:
        self.index, self.file, self.ask = index, index.file, ask
        self.flagged, self.moved_away = flagged, moved_away
        self.lines = slice(flagged.start, flagged.stop)
        self.code = "".join(self.file.old[self.lines])
        self.adjoining = around(self.file.differences, flagged) if flagged else []
        self.touching = [edit for edit in self.adjoining if overlaps(edit, flagged)]

    def judgement(self) -> Judgement | None:
        """Apply the rules in order. None if only the base branch changed the lines."""
        if self._took_replacement():
            return self._accepted(0.98, Reason.APPLIED, self.adjoining)
        if self._has_left_the_file:
            return self._unfixed()
        taking = self.index.taking(self.ask)
        if any(map(self._can_be_the_fix, taking)):
            return self._accepted(0.95, Reason.ADDED, taking)
        if self._is_kept:
            return self._fixed_elsewhere() or self._unfixed()
        edits = set(filter(self._is_authors, self.touching))
        return self._edited(edits) if edits else None

    def _took_replacement(self) -> bool:
        file, wanted = self.file, essence(self.ask.replacement)
        if not wanted or not self.adjoining:
            return False
        added = (line for edit in self.adjoining for line in edit.new if file.author_added(line))
        if wanted != self.code:
            is_new = file.new_text.count(wanted) > file.old_text.count(wanted)
            return is_new and any(file.new[line] in wanted for line in added)
        # It suggests only other punctuation.
        old, new = file.spelled
        lines = {*map(spelling, self.ask.replacement.split("\n"))} - {*old[self.lines]}
        return bool(lines) and lines <= {new[line] for line in added}

    @cached_property
    def _span(self) -> Edit:
        return span(self.touching[0], self.touching[-1])

    @cached_property
    def _is_kept(self) -> bool:
        """Whether the file still holds the flagged code, even if it was moved or reformatted."""
        if not self.touching or not self.code:
            return True
        if self.file.has_one_essence(self._span):
            return self.file.is_reformatting(self._span, self._flagged_in(self._span))
        if len(self.code) < DISTINCTIVE_CHARS:
            return False
        # A line that gained a tail still holds its old text, so look for whole lines only.
        kept = self.file.merged.find(self.code)
        had = self.file.reviewed.find(self.code) if kept else None
        old, new = self._span
        is_joined = len(new) < len(old) and self.code in self.file.merged.of(new)
        return is_joined or bool(kept and had and len(kept) >= len(had))

    @cached_property
    def _has_left_the_file(self) -> bool:
        if self._is_kept or len(self.code) <= MIN_MOVED_CHARS:
            return False
        # Lines that were retouched in place have not moved, even if another file quotes them.
        return not self._is_retouched and self.moved_away(self.code)

    @cached_property
    def _flagged_terms(self) -> set[str]:
        return set(terms_in("\n".join(self.file.before[self.lines])))

    @cached_property
    def _is_retouched(self) -> bool:
        """Whether the flagged lines were only lightly edited, so most of their words remain."""
        lines = (line for edit in self.touching for line in self._flagged_in(edit))
        was = set(terms_in("\n".join(self.file.before[line] for line in lines)))
        now = terms_in("\n".join(self.file.after[n] for n in self._span.new[:MAX_RETOUCHED_LINES]))
        return len(was.intersection(now)) >= RETOUCHED_SHARE * len(was)

    @cached_property
    def _proposed(self) -> set[str]:
        """The terms that the comment's suggested code would add to the flagged lines."""
        return self.index.proposed(self.ask) - self._flagged_terms

    def _is_authors(self, edit: Edit) -> bool:
        if self.file.is_reformatting(edit):
            return False
        removed = [line for line in self._flagged_in(edit) if self.file.old[line]]
        if removed:
            return any(map(self.file.author_removed, removed))
        return any(map(self.file.author_added, edit.new))

    def _flagged_in(self, edit: Edit) -> range:
        return range(max(edit.old.start, self.flagged.start), min(edit.old.stop, self.flagged.stop))

    @cached_property
    def _relations(self) -> list[Relation]:
        """The edits that relate to the comment, with the likeliest fix first."""
        is_kept = self._is_kept or self._has_left_the_file
        return sorted(
            self.index.relations(self.ask, self.flagged, is_kept),
            key=lambda one: (-one.score / self._zone(one.edit).fix, self._distance(one.edit)),
        )

    def _distance(self, edit: Edit) -> int:
        return distance(edit, self.flagged)

    def _zone(self, edit: Edit) -> _Zone:
        if not self.flagged:
            return _UNPLACED
        lines = self._distance(edit)
        beside = BESIDE_LINES if len(self.code) > MAX_CLOSER_CHARS else BLOCK_LINES
        return _BESIDE if lines <= beside else _NEAR if lines <= NEAR_LINES else _FAR

    def _can_be_the_fix(self, edit: Edit) -> bool:
        """Whether an edit that adds the suggested code can count as the fix.

        A suggestion replaces the flagged lines. Far from them, the same code fixes another copy.
        """
        return not self.ask.replacement or self._zone(edit) is not _FAR

    def _edited(self, edits: set[Edit]) -> Judgement:
        if self._was_passed_over():
            return self._unsure(Reason.EDITED_OTHERWISE)
        on_lines = [one for one in self._relations if one.edit in edits]
        needed = min(SCORE_PER_LINE * len(self.flagged), MAX_NEEDED_SCORE)
        if sum(one.score for one in on_lines) >= needed:
            words = self._words_in_common(on_lines[0])
            reason = Reason.EDITED_IN_NAMED_CODE if words else Reason.EDITED_IN_QUOTED_CODE
            return self._accepted(0.95, reason % {"words": words}, self.touching)
        edited = sum(len(self._flagged_in(edit)) or 1 for edit in edits)
        if edited >= LARGE_SHARE * len(self.flagged) or not self.ask.words:
            return self._accepted(0.85, Reason.EDITED, self.touching)
        return self._fixed_elsewhere() or self._unsure(Reason.BARELY_EDITED)

    def _was_passed_over(self) -> bool:
        """Whether the comment suggests code, of which nothing new appeared near the lines."""
        if not self._proposed or not self.ask.words or self.ask.is_about_layout:
            return False
        near = (one for one in self._relations if self._zone(one.edit) is not _FAR)
        return self._is_retouched and all(self._proposed.isdisjoint(one.terms) for one in near)

    def _fixed_elsewhere(self) -> Judgement | None:
        for one in self._relations:
            if overlaps(one.edit, self.flagged) and not self._is_kept:
                continue
            # Where a replacement was offered and not taken, shared words alone are not enough.
            if self.ask.replacement and self.flagged and self._proposed.isdisjoint(one.terms):
                continue
            zone = self._zone(one.edit)
            if one.score >= zone.fix and self._can_be_the_fix(one.edit):
                reason = self._edited_elsewhere(one)
                return self._accepted(0.75 if zone is _FAR else 0.85, reason, [one.edit])
        return None

    def _edited_elsewhere(self, fix: Relation) -> str:
        words = self._words_in_common(fix)
        reason = Reason.ELSEWHERE_IN_NAMED_CODE if words else Reason.ELSEWHERE_IN_QUOTED_CODE
        return reason % {"line": self._line_of(fix.edit), "words": words}

    def _unfixed(self) -> Judgement:
        if not self.flagged:
            if self._relations:
                return self._unsure(Reason.NAMES_NO_LINES)
            return self._ignored(0.9, Reason.FILE_UNCHANGED)
        if self._may_be_the_layout_asked_for():
            return self._unsure(Reason.MOVED_AS_MAYBE_ASKED)
        others = [] if self._has_left_the_file else self._relations
        if doubt := next((one for one in others if one.score >= self._zone(one.edit).doubt), None):
            was_moved = bool(self.touching)
            reason = Reason.MOVED_BUT_MAYBE_FIXED if was_moved else Reason.UNCHANGED_BUT_MAYBE_FIXED
            return self._unsure(reason % {"line": self._line_of(doubt.edit)})
        if self.touching or self._relations:
            return self._ignored(0.8, Reason.MOVED if self.touching else Reason.UNCHANGED)
        if self.file.is_excerpt:
            return self._ignored(0.7, Reason.QUOTED_LINES_UNCHANGED)
        return self._ignored(0.95, Reason.UNCHANGED_WITH_THE_FILE)

    def _may_be_the_layout_asked_for(self) -> bool:
        if not self.ask.is_about_layout and essence(self.ask.replacement) != (self.code or None):
            return False
        return bool(self.touching) or not self.file.has_verbatim(self.lines)

    def _line_of(self, edit: Edit) -> int:
        """Find an edit's line in the merged file."""
        return min(edit.new.start + 1, len(self.file.new))

    def _words_in_common(self, relation: Relation) -> str:
        """List up to three words of the comment's prose that an edit also has."""
        words = dict.fromkeys(filter(None, map(self.ask.words.get, relation.terms)))
        return ", ".join([*words][:3])

    def _accepted(self, confidence: float, reason: str, edits: Iterable[Edit]) -> Judgement:
        return Judgement(Outcome.ACCEPTED, reason, self.file.show(edits), confidence)

    def _ignored(self, confidence: float, reason: str) -> Judgement:
        return Judgement(Outcome.IGNORED, reason, self._later_diff(), confidence)

    def _unsure(self, reason: str) -> Judgement:
        return Judgement(Outcome.OPEN, reason, self._later_diff(), UNSURE)

    def _later_diff(self) -> str:
        """The diff to show as evidence: edits on the lines, then likely fixes, then the nearest."""
        edits = [one.edit for one in self._relations]
        likely = [one.edit for one in self._relations if one.score >= self._zone(one.edit).doubt]
        return self.file.show([*self.touching, *likely, *sorted(edits, key=self._distance)])
