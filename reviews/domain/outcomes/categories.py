"""Infer a finding's category from its words."""

import re
from collections import defaultdict
from functools import lru_cache

from reviews.domain.findings.taxonomy import Category
from reviews.domain.outcomes.lexicon import LEXICON
from reviews.domain.outcomes.stems import stem

MAX_READ_CHARS = 1500
# The opening says what the problem is; the rest says how to fix it.
OPENING_CHARS = 120
OPENING_WEIGHT = 1.5

_DEFECTS = Category.BUG, Category.NULL_SAFETY, Category.CONCURRENCY, Category.ERROR_HANDLING
_UPKEEP = Category.MAINTAINABILITY, Category.STYLE, Category.TESTS, Category.DOCUMENTATION
# Evidence is pooled by family first, so that three kinds of defect outweigh one of upkeep.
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


_TERMS = {
    _term(entry): (category, weight)
    for category, by_weight in LEXICON.items()
    for weight, entries in by_weight.items()
    for entry in entries.split()
}
_CHINESE = re.compile("|".join(sorted((t for t in _TERMS if not t.isascii()), key=len)[::-1]))
_WORD_TERMS = {term for term in _TERMS if term.isascii() and " " not in term}
_PHRASE_STARTS = {term.split()[0] for term in _TERMS if " " in term}
# Under its first word: each phrase's second word, and the phrase.
_PHRASES = {
    first: [(term.split()[1], term) for term in _TERMS if term.startswith(f"{first} ")]
    for first in _PHRASE_STARTS
}


def infer_category(message: str, path: str = "", rule: str = "") -> Category:
    text = f"{rule} {message[:MAX_READ_CHARS]}"
    text = (_CODE.sub(_keep_keywords, text) if "`" in text else text).lower()
    terms = _terms_in(text)
    opening = _terms_in(text[:OPENING_CHARS]) if terms and len(text) > OPENING_CHARS else terms
    scores: dict[Category, float] = defaultdict(float)
    for term in sorted(terms):
        category, weight = _TERMS[term]
        scores[category] += weight * (OPENING_WEIGHT if term in opening else 1)
    if path.lower().endswith((".md", ".mdx", ".rst", ".adoc")):
        scores[Category.DOCUMENTATION] += 4
    if len(scores) < 2:
        return next(iter(scores), Category.OTHER)
    family, _ = max(_FAMILIES, key=lambda f: f[1] * sum(map(scores.__getitem__, f[0])))
    return max(family, key=lambda category: scores[category] * _GENERAL.get(category, 1))


def _keep_keywords(code: re.Match[str]) -> str:
    """Names in code say nothing about the problem, but `null` does."""
    word = code[0].strip("`").lower()
    return word if word in ("null", "nil", "none", "undefined", "nullptr") else " "


def _terms_in(text: str) -> set[str]:
    words = list(map(_stem, _WORD.findall(text)))
    present = set(words)
    found = present & _WORD_TERMS
    spaced = f" {' '.join(words)} "
    for first in present & _PHRASE_STARTS:
        for second, phrase in _PHRASES[first]:
            if second in present and f" {phrase} " in spaced:
                found.add(phrase)
    return found if text.isascii() else found | set(_CHINESE.findall(text))
