"""Combine a document's word score (BM25) and its closeness in meaning into one score.

Scores are added, not ranks, so that a poor match of words does not count as a good one just because
nothing matches better. That is what lets meaning decide for a question in another language.
"""

from collections.abc import Mapping
from heapq import nsmallest
from math import log
from statistics import mean

from knowledge.search.query import Node, Words, sought

WORDS_WEIGHT = 7
# Texts that are closer than this all say the same, and their words tell them apart better.
SAME_CLOSENESS = 2.2
BEYOND_SAME = 0.05
_LONGEST_TERM = 3


def fused(
    query: Node, documents: int, bm25: Mapping[str, float], closeness: Mapping[str, float]
) -> dict[str, float]:
    """Return the combined score by key. Each document has a BM25 score, a closeness, or both."""
    unit = WORDS_WEIGHT / _full_score(query, documents)
    known = [(bm25[key], near) for key, near in closeness.items() if key in bm25]
    best = max(closeness.values(), default=0)

    def meaning(key: str) -> float:
        if key in closeness:
            return closeness[key]
        # With no vector, it is taken to be as near as those whose words match as well.
        peers = nsmallest(3, known, key=lambda peer: abs(peer[0] - bm25[key]))
        return mean(near for _, near in peers) if peers else best

    return {key: unit * bm25.get(key, 0) + _damped(meaning(key)) for key in {*bm25, *closeness}}


def _full_score(query: Node, documents: int) -> float:
    """About what BM25 gives a text that has every word, if no other text has any."""
    terms = (
        node.boost * min(len(node.tokens), _LONGEST_TERM) if isinstance(node, Words) else 1
        for node in sought(query)
    )
    return sum(terms) * log(2 + documents)


def _damped(closeness: float) -> float:
    return max(0, min(closeness, SAME_CLOSENESS + BEYOND_SAME * (closeness - SAME_CLOSENESS)))
