"""Read what a reply says about a finding, in English or Chinese, or abstain.

A clause that states a decision ("fixed", "false positive", "by design") is firm. An explanation
with no decision in it ("it's never called concurrently") is a rebuttal, but only a weak one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from unicodedata import normalize

from reviews.domain.outcomes import cues
from reviews.domain.outcomes.verdicts import Outcome

MAX_READ_CHARS = 4000
MAX_REASON_CHARS = 300
QUOTATION_CHARS = 25
BARE_CHARS = 50
FEW_CLAUSES = 6
# Longer explanations are as often a discussion as a refusal.
MAX_REBUTTAL_CHARS = 500

_NOT_SAID = re.compile(
    r"```.*?(?:```|\Z)|~~.*?~~|^[ \t]*(?:>|&gt;)[^\n]*", re.DOTALL | re.MULTILINE
)
_SENTENCE = re.compile(r"(?:`[^`\n]*`|[^\n.!?。！？]|[.!?](?![\s]|$))+[.!?。！？]*", re.MULTILINE)
_CLAUSE_BREAK = re.compile(r"[,;:，；：()（）\[\]|]| (?:--?|–) |—| (?=but\b)")
_SHORT = {"s": "is", "re": "are", "ve": "have", "ll": "will", "m": "am", "d": "would"}
_PLAIN = (
    (r"`(?=[a-f]*\d)[0-9a-f]{7,40}`", " sha "),
    (r"`[^`]*`", " code "),
    (r"https?://\S+/commits?/\S+|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b", " sha "),
    (r"https?://\S+", " link "),
    (r"@[\w/-]+(?:\[bot\])?|:\+1:", lambda found: " " if found[0][0] == "@" else " +1 "),
    (r"[’‘ʼ]", "'"),
    (r"\bwon'?t\b", "will not"),
    (r"\bcan'?t\b|\bcan not\b", "cannot"),
    (r"n't\b|(?<=\bdo)nt\b|(?<=\bdoes)nt\b|(?<=\bis)nt\b", " not"),
    (r"\blet'?s\b", "let us"),
    (r"'(?:s|re|ve|ll|m|d)\b", lambda found: f" {_SHORT[found[0][1:]]}"),
)
_ASKS = re.compile(
    r"(?:@\S+ )?(?:(?:can|could|would|should|shall|do|did|are) (?:you|we)|(?:should|shall|can) i"
    r"|(?:is|has|was|does) (?:this|that|it)|(?:why|how|what) (?:is|do|does|would|should|about))\b",
    re.IGNORECASE,
)
_DOUBTS = re.compile(r"\b(?:if|whether|not|thought) |不是|并非")
NAMES_A_COMMIT = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,40}\b")
_DECORATION = re.compile(r"[^\w\s+'@👍👎🙆👌-]|_")


@dataclass(frozen=True)
class Reading:
    """What one reply says about a finding: a verdict, and the sentence that states it."""

    outcome: Outcome
    sentence: str
    is_firm: bool = True
    is_outright: bool = False
    """An explicit refusal, such as "false positive" or "won't fix"."""
    is_assent: bool = False
    """The reply only agrees, and mentions no change."""
    confidence: float | None = None
    """From 0 to 1. None until the classifier has scored the reply."""


@dataclass(frozen=True)
class Clause:
    """Part of a sentence, normalised so that the patterns in `cues` can be matched against it."""

    text: str
    """The normalised text, which the patterns in `cues` are matched against."""
    sentence: str

    def affirms(self, cue: re.Pattern[str]) -> bool:
        found = cue.search(self.text)
        return bool(found and not cues.UNDOES.search(self.text, 0, found.start()))

    def says(self, cue: re.Pattern[str]) -> bool:
        found = cue.search(self.text)
        return bool(found and not _DOUBTS.search(self.text, 0, found.start()))


@dataclass(frozen=True)
class Reply:
    """The text of one reply, split into sentences and clauses."""

    said: str
    """Its text without quotations and blocks of code."""
    sentences: list[str]
    clauses: list[Clause]
    """Those of the sentences that are not questions."""

    @classmethod
    def of(cls, text: str, finding: str = "") -> Self:
        """Split a reply into sentences and clauses, less any that only quote the `finding`."""
        said = unquoted(text)
        sentences = [found[0].strip() for found in _SENTENCE.finditer(said)]
        sentences = [s for s in sentences if s and (len(s) < QUOTATION_CHARS or s not in finding)]
        clauses = [clause for s in sentences if not _is_question(s) for clause in _clauses(s)]
        return cls(said, sentences, clauses)

    @property
    def asks(self) -> bool:
        return any(map(_is_question, self.sentences))

    @cached_property
    def decisions(self) -> list[Reading | None]:
        """What each clause decides on its own."""
        return [_firm(clause) for clause in self.clauses]

    def by_the_rules(self) -> Reading | None:
        reading = _decision(self.clauses, self.decisions)
        if not reading and not self.asks and len(self.said) <= MAX_REBUTTAL_CHARS:
            reading = _rebuttal(self.clauses)
        return reading and self.with_its_explanation(reading)

    def with_its_explanation(self, reading: Reading) -> Reading:
        """Add the sentence that gives the reason to a bare verdict such as "False positive"."""
        if reading.outcome == Outcome.ACCEPTED or len(reading.sentence) > BARE_CHARS:
            return reading
        following = self.sentences[self.sentences.index(reading.sentence) + 1 :]
        if not following:
            return reading
        start = self.said.find(reading.sentence)
        end = self.said.find(following[0], start) + len(following[0])
        return replace(reading, sentence=self.said[start:end][:MAX_REASON_CHARS])


def unquoted(text: str) -> str:
    return _NOT_SAID.sub("\n", "\n".join(text[:MAX_READ_CHARS].splitlines())).strip()


def read_reply(text: str, finding: str = "") -> Reading | None:
    """Classify one reply by the rules alone. A thread's verdict also uses the classifier."""
    return Reply.of(text, finding).by_the_rules()


def _is_question(sentence: str) -> bool:
    is_marked = sentence.rstrip("!").endswith(("?", "？", "吗", "呢"))
    return is_marked or (sentence[-1].isalnum() and bool(_ASKS.match(sentence)))


def _clauses(sentence: str) -> Iterator[Clause]:
    plain = normalize("NFKC", sentence).lower()
    for pattern, replacement in _PLAIN:
        plain = re.sub(pattern, replacement, plain)
    for part in _CLAUSE_BREAK.split(plain):
        if words := " ".join(_DECORATION.sub(" ", part).split()).removeprefix("- "):
            yield Clause(words, sentence[:MAX_REASON_CHARS])


def _decision(clauses: list[Clause], firm: list[Reading | None]) -> Reading | None:
    """Combine the clauses' decisions into one for the reply.

    The first decision counts, since what follows usually explains it, unless a "but" reverses it.
    """
    is_refused = any(one and one.outcome != Outcome.ACCEPTED for one in firm)
    decided: Reading | None = None
    agreed: Reading | None = None
    turned: Clause | None = None
    for index, (clause, reading) in enumerate(zip(clauses, firm, strict=True)):
        turned = turned or (clause if cues.CONTRAST.search(clause.text) else None)
        if reading is None:
            if not agreed and not turned and clause.affirms(cues.AGREED):
                agreed = Reading(Outcome.ACCEPTED, clause.sentence, is_assent=True)
        elif reading.outcome != Outcome.ACCEPTED:
            decided = _after_refusal(decided, reading, clause)
        elif _is_hollow(clause, clauses, is_refused):
            continue
        elif decided is None or _gives_in(decided, clause, bool(turned), index):
            decided = reading
    if decided is None and agreed and turned:
        return Reading(Outcome.WONT_FIX, turned.sentence, is_firm=len(clauses) <= FEW_CLAUSES)
    if decided is None and agreed and len(clauses) <= FEW_CLAUSES:
        demurs = (clause for clause in clauses[1:] if cues.DEMURS.match(clause.text))
        if demur := next(demurs, None):
            is_terse = sum(len(clause.text) for clause in clauses) <= BARE_CHARS
            return Reading(Outcome.WONT_FIX, demur.sentence, is_firm=is_terse)
    if decided and agreed and decided.outcome == Outcome.FALSE_POSITIVE and not decided.is_outright:
        if turned:
            return replace(decided, outcome=Outcome.WONT_FIX)
        # "Right, that would fail" is about the flagged code.
        return agreed if cues.HARM.search(decided.sentence) else decided
    return decided or agreed


def _is_hollow(act: Clause, clauses: list[Clause], is_refused: bool) -> bool:
    """Whether a word such as "resolved" may refer to the thread, and not to a fix.

    A reason that follows it may then be a refusal.
    """
    if not cues.HOLLOW.search(act.text):
        return False
    if is_refused or not act.text.startswith(("resolved", "addressed")):
        return is_refused
    return 1 < len(clauses) <= FEW_CLAUSES and not any(
        cues.COURTESY.search(clause.text) for clause in clauses
    )


def _after_refusal(decided: Reading | None, refusal: Reading, clause: Clause) -> Reading:
    if decided is None:
        return refusal
    if decided.outcome != Outcome.ACCEPTED:
        return replace(decided, is_outright=decided.is_outright or refusal.is_outright)
    # A revert before a refusal undid the fix, and not the flagged code.
    is_undone = decided.sentence.lower().startswith("revert") or clause.says(cues.UNDID)
    is_bare = len(decided.sentence) <= BARE_CHARS or decided.sentence == refusal.sentence
    is_plain = refusal.is_outright or clause.says(cues.CHOSEN)
    is_denied = is_plain and is_bare and not NAMES_A_COMMIT.search(decided.sentence)
    if is_undone:
        return refusal
    return replace(refusal, is_outright=False) if is_denied else decided


def _gives_in(decided: Reading, act: Clause, turned: bool, index: int) -> bool:
    """Whether the reply argues and then makes the change anyway, which counts as acceptance."""
    if decided.outcome == Outcome.ACCEPTED:
        return False
    if cues.CONCEDES.search(act.text):
        return not (decided.is_outright and cues.BACKS_UP.search(act.text))
    if decided.is_outright:
        return act.text.startswith("fixed") or (turned and not cues.BACKS_UP.search(act.text))
    return turned or index < FEW_CLAUSES


def _firm(clause: Clause) -> Reading | None:
    def refusal(outcome: Outcome, is_outright: bool = False) -> Reading:
        return Reading(outcome, clause.sentence, is_outright=is_outright)

    if clause.affirms(cues.OBJECTED) or clause.says(cues.UNDID):
        is_harm = cues.HARM.search(clause.text)
        return refusal(Outcome.FALSE_POSITIVE if is_harm else Outcome.WONT_FIX, bool(is_harm))
    if clause.affirms(cues.ACTED) and not cues.CLOSES.search(clause.text):
        if any(map(clause.says, (cues.CHOSEN, cues.REFUSED, cues.ONLY_EXPLAINED))):
            return refusal(Outcome.WONT_FIX, is_outright=True)
        if clause.says(cues.PUT_OFF) or clause.says(cues.FILED):
            return refusal(Outcome.WONT_FIX)
        return Reading(Outcome.ACCEPTED, clause.sentence)
    if clause.says(cues.DISPUTED):
        return refusal(Outcome.FALSE_POSITIVE, clause.says(cues.WRONG))
    if clause.says(cues.DECLINED):
        return refusal(Outcome.WONT_FIX, clause.says(cues.REFUSED))
    return None


def _rebuttal(clauses: list[Clause]) -> Reading | None:
    if any(cues.UNSURE.search(clause.text) for clause in clauses):
        return None
    for cue, outcome in (
        (cues.EXPLAINED_WRONG, Outcome.FALSE_POSITIVE),
        (cues.EXPLAINED_CHOICE, Outcome.WONT_FIX),
    ):
        for clause in clauses:
            if cue.search(clause.text):
                return Reading(outcome, clause.sentence, is_firm=False)
    return None
