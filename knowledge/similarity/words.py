"""How much of their wording two comments share. It depends on nothing but the two texts."""

import re
from collections.abc import Mapping
from math import sqrt
from typing import NamedTuple

from knowledge.search.analyzer import CJK, tokens
from knowledge.search.grouping import MIN_SHARED, READ_CHARS, features
from reviews.domain.policy.likeness import Wording, is_like, overlap, wording_of

MAX_CHARS = 10 * READ_CHARS
# Comments on the same code share its names, whatever they say about it.
_NAME_WEIGHT = 0.5
_OPENING_SHARE = 1 / 3
# How people talk. In a short comment, three of these would pass for a shared point.
_TALK = frozenset(
    tokens(
        "actually already anyway believe bit call change curious easier else even feel guess idea "
        "know let look now okay perhaps probably really right same see sense something still "
        "thanks thing too try way well why wonder work"
    )
)
_NAME = re.compile(r"`[^`\n]{1,160}`")


class Words(NamedTuple):
    """The weighted words of one comment."""

    weights: Mapping[str, float]
    """A vector of length 1."""
    opening: Wording
    """The first sentence, which usually makes the claim."""
    is_cjk: bool

    @property
    def says_little(self) -> bool:
        """Whether the comment has almost no meaningful words, like "same here"."""
        return len(self.weights) < 2


def words_of(text: str) -> Words:
    prose = set(features(_NAME.sub(" ", text[:MAX_CHARS]))) if "`" in text else None
    telling = (word for word in features(text) if word not in _TALK)
    weights = {word: 1 if prose is None or word in prose else _NAME_WEIGHT for word in telling}
    length = sqrt(sum(weight**2 for weight in weights.values()))
    weights = {word: weight / length for word, weight in weights.items()}
    return Words(weights, wording_of(text), any(map(CJK.match, weights)))


def shared_wording(one: Words, other: Words) -> float:
    """Score shared wording from 0 to 1.

    One or two shared words count only if the openings agree.
    """
    shared = one.weights.keys() & other.weights.keys()
    if len(shared) < MIN_SHARED and not (shared and _make_one_claim(one, other)):
        return 0
    cosine = sum(one.weights[word] * other.weights[word] for word in sorted(shared))
    return (1 - _OPENING_SHARE) * cosine + _OPENING_SHARE * overlap(one.opening, other.opening)


def in_other_words(one: Words, other: Words) -> bool:
    """Say whether two comments share at most one word, which is not half of either."""
    allowed = 1 if min(len(one.weights), len(other.weights)) > 2 else 0
    return len(one.weights.keys() & other.weights.keys()) <= allowed


def may_be_translation(one: Words, other: Words) -> bool:
    """Whether one could translate the other: only one is CJK, and they share most Latin names."""
    if one.is_cjk == other.is_cjk:
        return False
    cjk, latin = (one, other) if one.is_cjk else (other, one)
    names = {word for word in cjk.weights if word.isascii()}
    return not names or len(names & latin.weights.keys()) > len(names) / 2


def _make_one_claim(one: Words, other: Words) -> bool:
    if one.says_little or other.says_little or len(one.opening.weights) < 2:
        return False
    return is_like(one.opening, other.opening) and is_like(other.opening, one.opening)
