"""Find set phrases in a sentence, in English or Chinese, in one pass over its words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from reviews.domain.outcomes.stems import stem

Phrase = tuple[str, ...]

_WORD = re.compile(r"[a-z0-9_]++|[\u4e00-\u9fff]")
_stem = lru_cache(maxsize=20_000)(stem)


def _words(text: str) -> Phrase:
    return tuple(map(_stem, _WORD.findall(text.lower().replace("'", "").replace("’", ""))))


def phrases(listed: str) -> frozenset[Phrase]:
    """Parse a comma-separated list of phrases. Case, hyphens and English endings are ignored."""
    return frozenset(filter(None, map(_words, listed.split(","))))


class Phrasebook:
    """An index of phrases by their first word, to find them all in a text quickly."""

    def __init__(self, known: Iterable[Phrase]) -> None:
        self._starting: dict[str, set[Phrase]] = defaultdict(set)
        for phrase in known:
            self._starting[phrase[0]].add(phrase)

    def found_in(self, text: str) -> set[Phrase]:
        words = _words(text)
        return {
            phrase
            for at, word in enumerate(words)
            for phrase in self._starting.get(word, ())
            if words[at : at + len(phrase)] == phrase
        }
