"""How alike two comments are: by their words, and by their meaning where both have a vector."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from knowledge.search.grouping import KEY_WORDS, Recent, rarest
from knowledge.similarity.threads import Thread, are_mostly_replies, of_the_comments
from knowledge.similarity.words import in_other_words, may_be_translation, shared_wording, words_of
from reviews.domain.policy.likeness import contradicts

if TYPE_CHECKING:
    from knowledge.similarity.vectors import Vectors

SAME = 1.0
"""From this score on, two comments say the same thing."""
SIMILAR = 0.8
"""From this score on, one is worth showing beside the other."""

# What a pair needs for a score of SAME: this much shared wording, or this nearness of meaning for a
# translation, for a short rewording and for any other pair. docs/measurements.md has the results.
_WORDING = 0.38
_TRANSLATED, _REWORDED, _ANY = 0.5, 0.6, 0.85
_SLOPE = 2
# A longer text's vector says what it is about, more than what it asks for.
_BRIEF_WORDS = 16
# Nearness above this makes up for some missing words.
_HELPFUL = 0.45
_NEAR, _NEAREST = 0.25, 6


class Meaning(NamedTuple):
    """The comments' stored vectors, and what else than the comment went into each vector."""

    vectors: "Vectors"
    threads: Mapping[int, Thread]


class Similarity:
    """Scores pairs from one list of comments. A comment is identified by its index in the list."""

    def __init__(self, texts: Sequence[str], meaning: Meaning | None = None) -> None:
        read = {text: words_of(text) for text in set(texts)}
        self._words, self._meaning = [read[text] for text in texts], meaning

    def __len__(self) -> int:
        return len(self._words)

    def between(self, one: int, other: int) -> float:
        """Score a pair, to compare with `SAME` and `SIMILAR`.

        Meaning can only raise a score, so a similar pair stays similar when its vectors arrive.
        """
        ours, theirs = self._words[one], self._words[other]
        score = shared_wording(ours, theirs) / _WORDING
        if self._meaning and not (ours.says_little or theirs.says_little):
            score = max(score, self._with_meaning(self._meaning, one, other, score))
        return 0 if score >= SIMILAR and contradicts(ours.opening, theirs.opening) else score

    def _with_meaning(self, meaning: Meaning, one: int, other: int, by_words: float) -> float:
        if (near := meaning.vectors.nearness(one, other)) < _NEAR:
            return 0
        words = self._words[one], self._words[other]
        threads = meaning.threads[one], meaning.threads[other]
        near = of_the_comments(near, *threads)
        # Shared words bring vectors together by themselves, as when both name one function.
        needed = _ANY
        if may_be_translation(*words):
            needed = _TRANSLATED
        elif in_other_words(*words) and max(thread.size for thread in threads) <= _BRIEF_WORDS:
            needed = _REWORDED
        alone = SAME + _SLOPE * (near - needed)
        # Two long discussions of one subject are worth a look, but need not make the same point.
        if are_mostly_replies(*threads):
            alone = min(alone, (SIMILAR + SAME) / 2)
        return max(alone, by_words + near - _HELPFUL)

    def likely_pairs(self) -> Iterator[tuple[int, int]]:
        """Yield a few candidate pairs for each comment, lower index first. A pair may repeat."""
        recent = Recent()
        telling = rarest([list(words.weights) for words in self._words])
        for place, (words, keys) in enumerate(zip(self._words, telling, strict=True)):
            keys += [f"opening {word}" for word in words.opening.weights][: KEY_WORDS // 2]
            yield from ((earlier, place) for earlier in recent.sharing(keys))
            recent.add(place, keys)
        if self._meaning:
            yield from self._meaning.vectors.near_pairs(_NEAREST, _NEAR)
