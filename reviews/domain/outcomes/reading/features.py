"""Turn a thread into the classifier's features. Training and prediction both use this."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log1p, sqrt
from zlib import crc32

from reviews.domain.outcomes import cues
from reviews.domain.outcomes.replies import Clause, Reading, Reply

# These bound the work for a thread, however long it is.
MAX_REPLIES = 4
MAX_CLAUSES = 24
MAX_CLAUSE_CHARS = 200

_WORD = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
# Words of a kind share a weight, so that the rare ones gain from the common ones.
_KINDS = {
    "negation": "not no never cannot nothing 不 没",
    "supposing": "would could might",
    "condition": "if when unless",
    "cause": "because since otherwise reason due why 因",
    "thanks": "thanks thank thx ty 谢",
    "promise": "will going let",
    "need": "need needs needed require requires required necessary must",
    "apology": "sorry oops whoops mistake forgot missed typo leftover oversight",
    "praise": "better cleaner nicer simpler clearer nice great good cool",
    "delay": "later follow follow-up followup future separate separately next ticket todo revisit",
    "keeping": "keep keeping kept leave leaving stay stick consistent consistency prefer",
    "history": "originally initially tried thought wanted chose",
    "advice": "suggestion suggestions suggested feedback review",
    "regret": "unfortunately afraid sadly",
    "commit": "sha commit",
    "now": "now",
    "we": "we our us",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_CUES = {
    "agreed": cues.AGREED,
    "contrast": cues.CONTRAST,
    "wrong": cues.EXPLAINED_WRONG,
    "choice": cues.EXPLAINED_CHOICE,
    "unsure": cues.UNSURE,
    "past": re.compile(r"(?:^|\b(?:i|we) (?:have |just |also )?)\w{2,20}ed\b"),
}

Vector = dict[int, float]
"""The value of each feature, by a hash of its name. The weights therefore hold no text."""


@dataclass(frozen=True)
class Answer:
    """A reply from anyone but the reviewer, and what the rules make of it."""

    index: int
    """Its place among the thread's replies."""
    reply: Reply
    reading: Reading | None


@dataclass(frozen=True)
class Exchange:
    """The replies of one thread that can give a verdict. This is the classifier's input."""

    finding_asks: bool
    """The finding is a person's question, so an explanation is just an answer and no refusal."""
    answers: Sequence[Answer]

    @property
    def ruling(self) -> Reading | None:
        """The last firm reading by the rules, or else their last."""
        readings = [answer.reading for answer in reversed(self.answers) if answer.reading]
        return max(readings, key=lambda reading: reading.is_firm, default=None)

    def giving(self, reading: Reading) -> Answer:
        return next(answer for answer in self.answers if answer.reading is reading)


def vector_of(exchange: Exchange) -> Vector:
    replies = [answer.reply for answer in exchange.answers[-MAX_REPLIES:]]
    said = [reply.clauses[:MAX_CLAUSES] for reply in replies]
    decisions = [one for reply in replies for one in reply.decisions[:MAX_CLAUSES]]
    clauses = [clause for one in said for clause in one]
    openings = [clause for one in said for clause in one[:2]]
    return {
        **wording_of(clauses),
        **_scaled((f"opens:{gram}" for gram in _word_grams(openings)), 0.7),
        **_scaled((f"last:{gram}" for gram in _word_grams(said[-1])), 0.5),
        **dict.fromkeys(map(_key, _facts(exchange, len(clauses))), 0.25),
        **_counted(_kinds(clauses), 0.3),
        **_counted((f"last:{kind}" for kind in _kinds(said[-1][:3])), 0.2),
        **_counted((f"clause:{one.outcome}" for one in decisions if one), 0.3),
    }


def wording_of(clauses: Sequence[Clause]) -> Vector:
    return _scaled(_word_grams(clauses), 1.0) | _scaled(_letter_grams(clauses), 1.0)


def _words(clause: Clause) -> list[str]:
    return _WORD.findall(clause.text[:MAX_CLAUSE_CHARS])


def _word_grams(clauses: Sequence[Clause]) -> Iterator[str]:
    for words in map(_words, clauses):
        yield from words
        yield from map(" ".join, pairwise(["^", *words, "$"]))


def _letter_grams(clauses: Sequence[Clause]) -> list[str]:
    """List each word's groups of four letters, so that its other forms and typos score alike."""
    words = {f"<{word}>" for clause in clauses for word in _words(clause)}
    return [f"#{word[at : at + 4]}" for word in words for at in range(len(word) - 3)]


def _kinds(clauses: Sequence[Clause]) -> Iterator[str]:
    for clause in clauses:
        yield from {f"kind:{_KIND_OF[word]}" for word in _words(clause) if word in _KIND_OF}
        yield from (f"cue:{name}" for name, cue in _CUES.items() if cue.search(clause.text))


def _facts(exchange: Exchange, clauses: int) -> Iterator[str]:
    ruling, last = exchange.ruling, exchange.answers[-1]
    ruled, size = _described(ruling), min(clauses, 31).bit_length()
    yield from (f"rules:{ruled}", f"rules:{ruled}:long:{size > 2}", f"size:{size}")
    if ruling:
        opens = exchange.giving(ruling).reply.said.startswith(ruling.sentence)
        yield f"rules:{ruled}:opens:{opens}"
        yield f"rules:{ruled}:ends:{last.reading is ruling}"
        yield f"rules:{ruled}:sentence:{min(len(ruling.sentence) // 40, 3)}"
    yield f"ends:{_described(last.reading)}"
    yield f"asks:{last.reply.asks}"
    yield f"answers:{min(len(exchange.answers), 3)}"
    yield f"finding:{exchange.finding_asks}"


def _described(reading: Reading | None) -> str:
    return f"{reading.outcome}:{reading.is_firm}:{reading.is_assent}" if reading else "none"


def _scaled(names: Iterable[str], length: float) -> Vector:
    """Scale features to a fixed vector length, so that a long reply is no more confident."""
    keys = set(map(_key, set(names)))
    return dict.fromkeys(keys, length / sqrt(len(keys) or 1))


def _counted(names: Iterable[str], scale: float) -> Vector:
    return {_key(name): scale * log1p(count) for name, count in Counter(names).items()}


def _key(name: str) -> int:
    return crc32(name.encode(errors="replace"))
