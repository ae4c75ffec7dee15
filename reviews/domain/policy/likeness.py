"""Decide whether a comment says the same as an example, for a mute's `like` field.

The gate has no history and no model, so this compares only words. It takes each text's opening (its
first real sentence), gives each word a weight, and requires most of the weight to be shared. The
test is strict because a false match hides a real finding. Start at `matcher`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise, product, starmap
from typing import NamedTuple

from reviews.domain.findings.titles import title_of
from reviews.domain.policy import vocabulary

MIN_LIKENESS = 0.7
# So a match has at least this share of the example's weight, however short it is.
LEAST_SHARED = MIN_LIKENESS / (2 - MIN_LIKENESS)
# In "Add error handling for the upload", the claim is "error handling" and the place "upload".
CLAIM, VAGUE, PLACE = 3, 2, 1
_PLACE_WORDS = 2
_FIRST_LINES = 6
_READ_CHARS = 2000
_UNUSED = vocabulary.meaning_of("unused")

_TAG = re.compile(r"<!--[^<>]{0,300}-->|</?(?:b|strong|h\d|img|su[bp]|details|summary)\b[^<>]*+>")
_BADGES = re.compile(r"_[^_]{1,60}_(?: \| _[^_]{1,60}_){0,5}")
_LABEL = re.compile(r"\[[\w ,:-]{1,40}\] |\w{1,12} \([\w -]{1,24}\): ")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?= (?!However|But)[A-Z`'\"])|[。！？]")
_NAME = re.compile(
    r"""`[^`]{0,160}`|(?<![a-z])'[^']{1,80}'|"[^"]{1,80}"|“[^“”]{1,80}”|<[^<> ]{1,80}>"""
    # What is spelt like code: snake_case, a.path, camelCase, sha256.
    r"|(?<![\w./])(?=[\w./]{0,80}?(?:[_\d]|\w[./]\w|[a-z][A-Z]))[\w./]++",
    re.ASCII,
)
# Linters do not quote: "Variable total is not used", "Unused import os".
_BARE_NAME = re.compile(
    r"\b(variable|module|function|method|class|parameter|import) (?!names?\b)\w{1,40}"
    r"(?= (?:is|was) (?:not used|never|unused|redundant)|(?<=\w)\.?$)"
)
_SECOND_REQUEST = re.compile(r" and (?:also )?(?:add|remove|fix|use|replace|handle|check) |并且")
_NEVER_USED = re.compile(r"\b(?:not|never) used\b")
_TOKEN = re.compile(rf"{vocabulary.CHINESE}|[^\W\d_\u3040-\u9fff]++(?:['’]t)?|[,;:，；：]")
_IDEOGRAPHS = re.compile(r"[\u30a0-\u30ff\u4e00-\u9fff]++")
_CHINESE_WORD = re.compile(vocabulary.CHINESE)


class Wording(NamedTuple):
    """The words of a comment's first sentence, weighted, without names and numbers.

    Names and numbers are dropped so that the same comment on different code has the same wording.
    """

    weights: Mapping[str, int]
    topic: str
    """The first word that is not vague. It tells a missing null check from a missing lock check."""
    is_negated: bool
    asks_more: bool
    """The sentence goes on to ask for a second thing."""
    pivot: str
    """The first word such as "instead", around which the order of the others matters."""
    after_pivot: frozenset[str]
    literal: str
    """The whole opening, if it says nothing without its names, as in "Avoid `eval`"."""

    @property
    def key(self) -> tuple[object, ...]:
        """Wordings with the same key match the same comments."""
        return (
            frozenset(self.weights.items()),
            self.topic,
            self.is_negated,
            self.asks_more,
            self.pivot,
            self.after_pivot,
            self.literal,
        )


class _Opening(NamedTuple):
    sentence: str
    wording: Wording


def opening_of(message: str) -> str:
    """The first sentence of a message that is more than a badge or a label."""
    return _opening(message).sentence


def wording_of(message: str) -> Wording:
    return _opening(message).wording


def matcher(example: str) -> Callable[[str], bool]:
    """Make a function that says whether a message is like the example.

    For speed, the function first looks for the example's words with a substring search, and parses
    only the messages that contain enough of them.
    """
    wording = wording_of(example)
    if wording.literal:
        return lambda message: is_like(wording, wording_of(message))
    spare = sum(wording.weights.values()) * (1 - LEAST_SHARED)
    heaviest_first = sorted(wording.weights.items(), key=lambda pair: -pair[1])
    sought = [(_traces(word), weight) for word, weight in heaviest_first]

    def matches(message: str) -> bool:
        text, missing = _searched(message), 0
        for traces, weight in sought:
            if not any(map(text.__contains__, traces)) and (missing := missing + weight) > spare:
                return False
        return is_like(wording, wording_of(message))

    return matches


def _traces(word: str) -> list[str]:
    return [*vocabulary.traces_of(word), *(["used"] if word == _UNUSED else [])]


@lru_cache(maxsize=1)
def _searched(message: str) -> str:
    return message[:_READ_CHARS].replace("**", "").casefold()


def is_like(example: Wording, other: Wording) -> bool:
    """Whether two wordings share enough weight, with no difference that changes the meaning."""
    if example.literal or other.literal:
        return example.literal == other.literal
    ours, theirs = example.weights, other.weights
    if 2 * _shared(ours, theirs) < MIN_LIKENESS * (sum(ours.values()) + sum(theirs.values())):
        return False
    only_ours, only_theirs = ours.keys() - theirs.keys(), theirs.keys() - ours.keys()
    return not (
        example.is_negated != other.is_negated
        or (example.topic in only_ours and other.topic in only_theirs)
        or (only_theirs and other.asks_more and not example.asks_more)
        or only_theirs & vocabulary.GRAVE
        or contradicts(example, other)
    )


def overlap(one: Wording, other: Wording) -> float:
    """The share of their weight that two openings have in common, from 0 to 1."""
    total = sum(one.weights.values()) + sum(other.weights.values())
    return 2 * _shared(one.weights, other.weights) / total if total else 0


def _shared(ours: Mapping[str, int], theirs: Mapping[str, int]) -> int:
    return sum(min(ours[word], theirs[word]) for word in ours.keys() & theirs.keys())


def contradicts(one: Wording, other: Wording) -> bool:
    """Whether they give opposite advice, however many words they share."""
    ours, theirs = one.weights.keys(), other.weights.keys()
    differences = product(ours - theirs, theirs - ours)
    return any(starmap(vocabulary.are_opposite, differences)) or _is_reversed(one, other)


def _is_reversed(one: Wording, other: Wording) -> bool:
    """Whether the two swap their words, as "tabs instead of spaces" and its reverse do."""
    return one.pivot == other.pivot and all(
        (a.after_pivot - b.after_pivot) & b.weights.keys() for a, b in ((one, other), (other, one))
    )


# A sieve asks for the same comment's wording once for each of its examples.
@lru_cache(maxsize=64)
def _opening(message: str) -> _Opening:
    for sentence in _sentences(message):
        wording = _read(sentence)
        if wording.weights or _NAME.search(sentence):
            return _Opening(sentence, wording)
    # Nothing but labels: only the very same text is like it.
    text = " ".join(message[:_READ_CHARS].split())
    return _Opening(text, Wording({}, "", False, False, "", frozenset(), text.casefold() or " "))


def _sentences(message: str) -> Iterator[str]:
    for line in message[:_READ_CHARS].lstrip().split("\n", _FIRST_LINES)[:_FIRST_LINES]:
        text = title_of(_TAG.sub("", line) if "<" in line else line)
        if _BADGES.fullmatch(text):
            continue
        start = label.end() if (label := _LABEL.match(text)) else 0
        for end in _SENTENCE_END.finditer(text, start):
            if not text.count("`", 0, end.start()) % 2:
                yield text[start : end.end()].strip()
                start = end.end()
        yield text[start:].strip()


@lru_cache(maxsize=4096)
def _read(sentence: str) -> Wording:
    text = _BARE_NAME.sub(r"\1", _NAME.sub(" ", sentence).casefold())
    weights: dict[str, int] = {}
    weight, is_negated, pivot, after_pivot = CLAIM, False, "", set()
    for token in _tokens(_NEVER_USED.sub("unused", text)):
        is_negated |= token in vocabulary.NEGATIONS or token.endswith(("n't", "n’t"))
        if token in vocabulary.PIVOTS:
            pivot = pivot or token
        if token in vocabulary.BEFORE_A_PLACE:
            weight = PLACE
        elif token in vocabulary.AFTER_A_PLACE:
            weight = CLAIM
        elif word := vocabulary.meaning_of(token):
            own = min(weight, VAGUE) if word in vocabulary.VAGUE else weight
            weights[word] = max(own, weights.get(word, 0))
            if pivot:
                after_pivot.add(word)
    # However long the place is, it weighs little.
    places = [word for word in weights if weights[word] == PLACE]
    weights |= dict.fromkeys(places[_PLACE_WORDS:], 0)
    topic = next((word for word in weights if word not in vocabulary.VAGUE), "")
    literal = "" if topic else sentence.casefold().rstrip(".。")
    asks_more = bool(_SECOND_REQUEST.search(text))
    return Wording(weights, topic, is_negated, asks_more, pivot, frozenset(after_pivot), literal)


def _tokens(text: str) -> Iterator[str]:
    """Split a text into words.

    In Chinese and Japanese, each pair of characters counts as a word.
    """
    yield from _TOKEN.findall(text)
    if not text.isascii():
        for run in _IDEOGRAPHS.findall(_CHINESE_WORD.sub(" ", text)):
            yield from map("".join, pairwise(run)) if len(run) > 1 else run
