"""Find the comments and phrases that recur, as candidates for `like` and `phrase` mutes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviews.domain.policy import vocabulary
from reviews.domain.policy.candidates import phrases_in
from reviews.domain.policy.likeness import LEAST_SHARED, is_like, opening_of, wording_of
from reviews.domain.policy.noise import phrase_text

MIN_REPEATS = 3
MAX_COMPARISONS = 100_000
MAX_PHRASES = 200
TRIED_EXAMPLES = 5
# A phrase says what its comments are about only if it is in the opening of this share of them.
IN_OPENING = 0.8
# These are in comments on any subject.
_EVERYWHERE = vocabulary.VAGUE | vocabulary.meanings(
    "code function method class variable value name type test data return error result object "
    "module files comment says multiple parameter argument logic case current new other same only "
    "more all any each make improve help"
)


class Openings:
    """An index of the messages' first sentences. The sets that it yields hold message indexes."""

    def __init__(self, messages: Sequence[str]) -> None:
        self.messages = messages
        self.texts: list[str] = []
        same: dict[object, list[int]] = defaultdict(list)
        for index, message in enumerate(messages):
            self.texts.append(opening_of(message))
            same[wording_of(message).key].append(index)
        # Those that are worded alike to the letter, the most common first, and then the newest.
        self._groups = sorted(same.values(), key=lambda group: (-len(group), -group[-1]))
        self._wordings = [wording_of(self.texts[group[-1]]) for group in self._groups]
        self._with_word: dict[str, list[int]] = defaultdict(list)
        for number, wording in enumerate(self._wordings):
            for word in wording.weights:
                self._with_word[word].append(number)
        self._comparisons = 0

    def comments(self) -> Iterator[tuple[str, set[int]]]:
        """An example of each recurring comment, with all that a mute's `like` would match."""
        seen: set[int] = set()
        for number in range(len(self._groups)):
            if number in seen or self._comparisons > MAX_COMPARISONS:
                continue
            tried = {number: self._like(number)}
            tried |= {n: self._like(n) for n in tried[number][:TRIED_EXAMPLES] if n != number}
            reach = {n: {i for like in tried[n] for i in self._groups[like]} for n in tried}
            best = max(reach, key=lambda n: len(reach[n]))
            seen.update(tried[best])
            if len(reach[best]) >= MIN_REPEATS and self._wordings[best].weights:
                yield self.texts[self._groups[best][-1]], reach[best]

    def _like(self, number: int) -> list[int]:
        """The groups whose wording is like that of this group.

        A match must share most of the example's weight, so only groups with one of its rarest words
        need to be compared.
        """
        example, near = self._wordings[number], {number}
        spare = sum(example.weights.values()) * (1 - LEAST_SHARED)
        for word in sorted(example.weights, key=lambda word: len(self._with_word[word])):
            if spare >= 0:
                near.update(self._with_word[word])
                spare -= example.weights[word]
        self._comparisons += len(near)
        return sorted(other for other in near if is_like(example, self._wordings[other]))

    def phrases(self) -> Iterator[tuple[str, set[int]]]:
        """Each phrase that names a subject, with all that a mute's `phrase` would match."""
        same: dict[str, int] = defaultdict(int)
        for text in self.texts:
            for phrase in phrases_in(text.casefold()):
                same[phrase] += 1
        common = [p for p in same if same[p] >= MIN_REPEATS and _names_a_subject(p)]
        texts = [*map(phrase_text, self.messages)]
        for phrase in sorted(common, key=lambda p: (-same[p], -len(p), p))[:MAX_PHRASES]:
            found = {index for index, text in enumerate(texts) if phrase in text}
            if same[phrase] >= IN_OPENING * len(found):
                yield phrase, found


def _names_a_subject(phrase: str) -> bool:
    """Whether a phrase is specific enough to mute: it needs two words that are not generic.

    Chinese phrases are refused, because without spaces they may start or end in the middle of a
    word.
    """
    words = [*map(vocabulary.meaning_of, phrase.split())]
    return (
        phrase.isascii() and "'" not in phrase and all(words) and len(set(words) - _EVERYWHERE) >= 2
    )
