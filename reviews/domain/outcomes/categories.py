"""Infer a finding's category from its words."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from reviews.domain.findings.taxonomy import Category
from reviews.domain.outcomes.lexicon import LEXICON
from reviews.domain.outcomes.stems import stem

MAX_READ_CHARS = 1500
# The opening says what the problem is; the rest says how to fix it.
OPENING_CHARS = 120
OPENING_WEIGHT = 1.5

_DEFECTS = Category.BUG, Category.NULL_SAFETY, Category.CONCURRENCY, Category.ERROR_HANDLING
_UPKEEP = Category.MAINTAINABILITY, Category.STYLE, Category.TESTS, Category.DOCUMENTATION
# Scores are summed by family first, so that three kinds of defect outweigh one kind of upkeep.
_FAMILIES = (
    (_DEFECTS, 1.0),
    (_UPKEEP, 1.0),
    ((Category.SECURITY,), 2.2),
    ((Category.PERFORMANCE,), 1.8),
)
_GENERAL = {Category.BUG: 0.6, Category.MAINTAINABILITY: 0.7}

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_WORD = re.compile(r"[a-z]+|\d+")
_stem = lru_cache(maxsize=50_000)(stem)


def _term(entry: str) -> str:
    return " ".join(map(_stem, entry.split("_"))) if entry.isascii() else entry


class _Vocabulary:
    """The words of `lexicon`, prepared for looking them up in a finding's text."""

    def __init__(self) -> None:
        self.terms = terms = {
            _term(entry): (category, weight)
            for category, by_weight in LEXICON.items()
            for weight, entries in by_weight.items()
            for entry in entries.split()
        }
        chinese = sorted((term for term in terms if not term.isascii()), key=len)
        self.chinese = re.compile("|".join(reversed(chinese)))
        self.words = {term for term in terms if term.isascii() and " " not in term}
        self.phrases: dict[str, list[tuple[str, str]]] = {}
        """For each first word: the second word of each phrase that starts with it, and the
        phrase."""
        for term in terms:
            if " " in term:
                first, second, *_ = term.split()
                self.phrases.setdefault(first, []).append((second, term))


# Made at first use, because most reports state their categories.
_vocabulary = cache(_Vocabulary)


def infer_category(message: str, path: str = "", rule: str = "") -> Category:
    text = f"{rule} {message[:MAX_READ_CHARS]}"
    text = (_CODE.sub(_keep_keywords, text) if "`" in text else text).lower()
    terms = _terms_in(text)
    opening = _terms_in(text[:OPENING_CHARS]) if terms and len(text) > OPENING_CHARS else terms
    scores: dict[Category, float] = defaultdict(float)
    for term in sorted(terms):
        category, weight = _vocabulary().terms[term]
        scores[category] += weight * (OPENING_WEIGHT if term in opening else 1)
    if path.lower().endswith((".md", ".mdx", ".rst", ".adoc")):
        scores[Category.DOCUMENTATION] += 4
    if len(scores) < 2:
        return next(iter(scores), Category.OTHER)
    family, _ = max(_FAMILIES, key=lambda f: f[1] * sum(map(scores.__getitem__, f[0])))
    return max(family, key=lambda category: scores[category] * _GENERAL.get(category, 1))


def _keep_keywords(code: re.Match[str]) -> str:
    """Drop a code span before categorising, unless it is a word such as `null`."""
    word = code[0].strip("`").lower()
    return word if word in ("null", "nil", "none", "undefined", "nullptr") else " "


def _terms_in(text: str) -> set[str]:
    words = list(map(_stem, _WORD.findall(text)))
    present, known = set(words), _vocabulary()
    found = present & known.words
    spaced = f" {' '.join(words)} "
    for first in known.phrases.keys() & present:
        for second, phrase in known.phrases[first]:
            if second in present and f" {phrase} " in spaced:
                found.add(phrase)
    return found if text.isascii() else found | set(known.chinese.findall(text))
