"""Turn each word of a query into the nodes that it matches, each with a weight."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from knowledge.search.analyzer import CJK, WORD, fold, tokens, word_tokens
from knowledge.search.query import Group, Node, Prefix, Words
from knowledge.search.wording import CHINESE_FILLER, CHINESE_GLUE, FILLER, WEAK

NEIGHBOUR_BOOST = 0.15
MAX_NEIGHBOURS = 40
WEAK_BOOST = 0.5
# A word that a long query repeats is its subject. Its weight is its count to this power.
REPEAT_POWER = 0.7
# A pair scores as both its characters, and each character is in two pairs.
PAIR_BOOST = 0.6

_CLAUSE_END = re.compile("[，。、；：？！]")
_SHA = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,39}|[a-f]{7,39}")


def any_word(words: Sequence[Node]) -> Node | None:
    """Build a query that matches any of these words, apart from stop words."""
    telling = [word for word in words if not _is_filler(word)]
    counted = Counter([*(telling or words), *_neighbours(telling)])
    kept = tuple(_weighed(word, repeats) for word, repeats in counted.items())
    return Group(should=kept) if len(kept) > 1 else next(iter(counted), None)


def _is_filler(word: Node) -> bool:
    if not isinstance(word, Words):
        return False
    return set(word.tokens) <= FILLER or not CHINESE_FILLER.sub("", "".join(word.tokens))


def _weighed(word: Node, repeats: int) -> Node:
    if not isinstance(word, Words):
        return word
    weight = 1 if WEAK.isdisjoint(word.tokens) else WEAK_BOOST
    return replace(word, boost=word.boost * weight * repeats**REPEAT_POWER)


def _neighbours(words: Sequence[Node]) -> list[Node]:
    """Make phrases of adjacent query words, so that a text with them side by side ranks higher."""
    return [
        Words(one.tokens + other.tokens, NEIGHBOUR_BOOST)
        for one, other in pairwise(words[:MAX_NEIGHBOURS])
        if isinstance(one, Words) and isinstance(other, Words)
    ]


def phrase(text: str) -> Words | None:
    found = tuple(tokens(text))
    words = WORD.findall(text)
    # Leaving off a last identifier's joined form lets it match the start of a longer one.
    if words and len(word_tokens(words[-1])) > 1:
        found = found[:-1]
    return Words(found) if found else None


def spelt(text: str, whole: bool) -> Node | None:
    """Make the node for one space-separated piece: a word, identifier, path or run of Chinese."""
    words = WORD.findall(text)
    if len(words) == 1 and text.endswith("*") and not CJK.match(words[0]):
        start = fold(words[0]).replace("_", "")
        return Group(should=(Prefix(start), Words(tuple(tokens(start))))) if start else None
    if len(words) == 1 and _SHA.fullmatch(words[0].lower()):
        return Group(should=(Prefix(words[0].lower()), Words(tuple(tokens(text.lower())))))
    exact = phrase(text)
    if exact is None or len(exact.tokens) == 1 or set(exact.tokens) <= FILLER:
        return exact
    if CJK.search(text):
        runs = (run for part in CHINESE_FILLER.split(text) for run in _CLAUSE_END.split(part))
        pieces = [piece for run in runs for piece in _chinese_pieces(run)]
        return Group(should=tuple(dict.fromkeys(pieces))) if pieces else exact
    wholes = [Words((found[-1],)) for word in words if (found := word_tokens(word))]
    if whole:
        return Group(should=(exact, Group(must=tuple(wholes))))
    parts = (Words((token,), 0.6) for token in exact.tokens if token not in FILLER)
    joined = wholes if len(words) == 1 else []
    return Group(should=tuple(dict.fromkeys([Words(exact.tokens, 0.4), *joined, *parts])))


def _chinese_pieces(run: str) -> Iterator[Words]:
    """Most Chinese words have two characters, so each adjacent pair stands for a word."""
    words = WORD.findall(run)
    characters = [word for word in words if CJK.match(word) and word not in CHINESE_GLUE]
    pieces = [(word, 1.0) for word in words if not CJK.match(word)]
    if len(words) > 2:
        pieces.append((run, PAIR_BOOST))
    if len(characters) == 1:
        pieces.append((characters[0], PAIR_BOOST * WEAK_BOOST))
    for pair in pairwise(words):
        if all(map(CJK.match, pair)):
            weight = 1 if CHINESE_GLUE.isdisjoint(pair) else WEAK_BOOST
            pieces.append(("".join(pair), PAIR_BOOST * weight))
    yield from (replace(found, boost=boost) for text, boost in pieces if (found := phrase(text)))
