"""Score how closely each edit of a file is related to a review comment."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import fsum, sqrt

from reviews.domain.line_diff import Edit
from reviews.domain.outcomes.code.asking import Ask, terms_in
from reviews.domain.outcomes.code.files import Versions, around
from reviews.domain.outcomes.code.layout import DISTINCTIVE_CHARS, essence, spelling

# A term that is in more edits than this does not identify any of them.
MAX_EDITS_OF_A_TERM = 12
NEAREST_EDITS = 8
# A long edit or a long comment shares words by chance, so beyond these sizes the score is reduced.
TERMS_OF_AN_EDIT, TERMS_OF_A_COMMENT = 25, 50
NAME_WEIGHT = 2
# Most pairs of Chinese characters are not words.
PAIR_WEIGHT = 0.4
QUOTE_WEIGHT = 2
MAX_FROM_SUBJECT = 1
# Looking for quoted code costs the length of the edit for each quotation.
MAX_SEARCHED_CHARS = 20_000


@dataclass(frozen=True)
class Relation:
    """How strongly one edit relates to a comment, judged by the terms that they share."""

    edit: Edit
    score: float
    """A plain word that the edit brings to the file, or takes out of it, is worth 1."""
    terms: tuple[str, ...]
    """The shared terms, most telling first."""


@dataclass(frozen=True)
class _Content:
    """The terms and the text of one edit."""

    changed: set[str]
    """The terms that the edit added or removed."""
    kept: set[str]
    """The other terms on its lines."""
    removed: str
    added: str


class EditIndex:
    """An index of a file's edits by their terms.

    It is built once for each file, so that each comment is compared only with likely edits.
    """

    def __init__(self, file: Versions) -> None:
        self.file, self.edits = file, list(file.authored)
        self._contents: dict[Edit, _Content] = {}
        self._by_term: dict[str, list[Edit]] = defaultdict(list)
        self._by_line: dict[str, Edit] = {}
        self._old_lines = set(file.spelled[0])
        for edit, (removed, added) in file.authored.items():
            was = Counter(term for line in removed for term in terms_in(file.before[line]))
            now = Counter(term for line in added for term in terms_in(file.after[line]))
            changed = {term for term in was | now if was[term] != now[term]}
            texts = "".join(file.old[n] for n in removed), "".join(file.new[n] for n in added)
            searched = (text[:MAX_SEARCHED_CHARS] for text in texts)
            self._contents[edit] = _Content(changed, {*was} - changed, *searched)
            for term in {*was, *now}:
                self._by_term[term].append(edit)
            self._by_line |= {file.spelled[1][line]: edit for line in added}

    @cached_property
    def _lasting(self) -> Counter[str]:
        """How often each term is in the file both before and after."""
        versions = self.file.before, self.file.after
        was, now = (Counter(terms_in("\n".join(lines))) for lines in versions)
        return was & now

    def taking(self, ask: Ask) -> list[Edit]:
        """Find the edits that apply a suggested code block: at least half of its new lines."""
        for block in ask.suggested:
            new = [spelling(line) for line in self._new_among(block)]
            new = [line for line in new if len(line) >= DISTINCTIVE_CHARS]
            taken = [self._by_line[line] for line in new if line in self._by_line]
            if taken and 2 * len(taken) >= len(new):
                return taken
        return []

    def _new_among(self, lines: Iterable[str]) -> list[str]:
        return [line for line in lines if spelling(line) not in self._old_lines]

    def proposed(self, ask: Ask) -> set[str]:
        """Return the terms of the comment's suggested lines that are not in the reviewed file."""
        lines = (line for block in ask.suggested for line in self._new_among(block))
        return set(terms_in("\n".join(lines)))

    def relations(self, ask: Ask, flagged: range, is_kept: bool) -> list[Relation]:
        """Score the edits that are nearest to the flagged lines, or share a rare term with the
        comment.

        If the flagged code `is_kept`, terms of that code count for little in an edit.
        """
        if not self.edits:
            return []
        terms = [*self.proposed(ask), *ask.words]
        weights = {term: 1 if term.isascii() else PAIR_WEIGHT for term in terms}
        weights |= dict.fromkeys(ask.names, NAME_WEIGHT)
        kept = "\n".join(self.file.before[flagged.start : flagged.stop]) if is_kept else ""
        subject, code = set(terms_in(kept)), essence(kept)
        quoted = [quote for quote in ask.quoted if quote not in code]
        sharing = (self._by_term.get(term, ()) for term in sorted(weights))
        rare = (edit for edits in sharing if len(edits) <= MAX_EDITS_OF_A_TERM for edit in edits)
        edits = dict.fromkeys([*around(self.edits, flagged, NEAREST_EDITS), *rare])
        return [self._relate(edit, weights, subject, quoted) for edit in edits]

    def _relate(
        self, edit: Edit, weights: dict[str, float], subject: set[str], quoted: Iterable[str]
    ) -> Relation:
        content = self._contents[edit]
        shared = {
            term: weights[term] * share / sqrt(1 + self._lasting[term])
            for terms, share in ((content.changed, 1), (content.kept, 0.5))
            for term in weights.keys() & terms
        }
        on_subject = fsum(shared[term] for term in subject & shared.keys())
        score = fsum(shared.values()) - max(0, on_subject - MAX_FROM_SUBJECT)
        score /= sqrt(max(1, len(content.changed) / TERMS_OF_AN_EDIT))
        score /= sqrt(max(1, len(weights) / TERMS_OF_A_COMMENT))
        is_quoted = any((code in content.removed) != (code in content.added) for code in quoted)
        terms = sorted(shared, key=lambda term: (-shared[term], term))
        return Relation(edit, score + QUOTE_WEIGHT * is_quoted, tuple(terms))
