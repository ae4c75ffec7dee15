"""Suggest a spelling ("Did you mean") for query words that no document contains."""

import re

from whoosh.support.levenshtein import damerau_levenshtein

from knowledge.queries.index import IndexInScope, reading_index
from knowledge.queries.results import results_for
from knowledge.search.analyzer import tokens
from knowledge.search.query import Words

MAX_WORDS = 8
_PLAIN_WORD = re.compile(r'(?<![^\s"(])[A-Za-z][a-z]{3,29}(?![^\s")?,])')
_WORD_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def respelled(text: str) -> str:
    """Return the query with unknown words corrected, or "" if there is nothing to correct."""
    if len(text.split()) > MAX_WORDS:
        return ""
    index = reading_index()
    meant = _PLAIN_WORD.sub(lambda word: _meant(index, word[0]), text)
    return meant if meant != text else ""


def _meant(index: IndexInScope, word: str) -> str:
    [stem] = tokens(word)
    if index.holds(stem):
        return word
    most = 1 if len(stem) < 7 else 2

    def distances(known: str) -> list[int]:
        return [
            distance
            # A typo can keep a word from being stemmed, so its start is compared too.
            for form in (stem, stem[: max(5, len(known))])
            if len(known) > 2 and abs(len(known) - len(form)) <= most and len(stem) - len(known) < 6
            if (distance := damerau_levenshtein(form, known, most)) <= most and distance
        ]

    near = [
        (distance, -count, known)
        for start in dict.fromkeys([stem[:2], word[0].lower() + word[2]])
        for known, count in index.frequencies(start, distances).items()
        for distance in distances(known)
    ]
    written = filter(None, (_as_written(known) for *_, known in sorted(set(near))[:4]))
    return min(written, key=lambda known: damerau_levenshtein(word.lower(), known), default=word)


def _as_written(stem: str) -> str:
    """Turn a stem such as `storag` back into a word, by finding it in a document."""
    for result in results_for(Words((stem,)), 1).results:
        for word in _WORD_PART.findall(f"{result.title.text} {result.snippet.text}"):
            if tokens(word) == [stem]:
                return str(word.lower())
    return ""
