"""Which written rules are for a place, and which few of them its guide shows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from knowledge.queries.guide.written.judging import GOOD, Rule
from knowledge.queries.guide.written.reading import Text
from knowledge.search.grouping import features
from reviews.domain.findings.identity import short_id
from reviews.domain.findings.moves import is_within
from reviews.domain.policy.reach import concerns
from reviews.domain.policy.values import covers
from reviews.queries.places import Place

SAMPLED_FILES = 500
# Rules for a kind of file count when a folder has this share of them, and rules for a folder
# further in count when that holds this share of the files.
KIND_SHARE = 0.1
INNER_SHARE = 0.5
CONSIDERED = 40
# A rule that is less than good is shown only to make up this number.
FEW = 3
SAME_SHARE = 0.5


def sample(paths: Sequence[str], most: int) -> Sequence[str]:
    return paths[:: len(paths) // most + 1]


def is_for(globs: Sequence[str], place: Place) -> bool:
    """Whether rules for these paths matter to someone who works in this place."""
    if not globs or not place.files:
        return not globs or concerns(globs, place.path, place.is_file)
    tried = sample(place.files, SAMPLED_FILES)
    share = sum(covers(globs, path) for path in tried) / len(tried)
    fixed = (re.split(r"[*?\[]", glob)[0].rpartition("/")[0].strip("/") for glob in globs)
    is_above = any(is_within(place.path, folder) for folder in fixed)
    return share >= (KIND_SHARE if is_above else INNER_SHARE)


def key_of(text: str) -> str:
    """From the words alone, so that it stays when the rule moves or is wrapped anew."""
    return short_id(re.sub(r"\W", "", text.casefold()))


class Said:
    """The rules that a guide has shown so far."""

    def __init__(self) -> None:
        self._words: list[set[str]] = []

    def is_news(self, text: str) -> bool:
        """A text that is news counts as said from then on."""
        words = set(features(text.replace("`", " "))) or {text}
        if any(
            len(words & old) >= SAME_SHARE * max(5, min(len(words), len(old))) or words == old
            for old in self._words
        ):
            return False
        self._words.append(words)
        return True


def best(texts: Sequence[Text], said: Said, most: int, of_one_file: int) -> list[tuple[Text, Rule]]:
    """In the order of the texts. Each pick makes the next from its file and chapter worth less."""
    left = [(n, rule) for n, text in enumerate(texts) for rule in _leading(text.rules)]
    chosen, files, chapters = list[tuple[int, Rule]](), Counter[str](), Counter[tuple[int, str]]()

    def worth(pair: tuple[int, Rule]) -> float:
        n, rule = pair
        file = texts[n].file
        nearness = min(file.folder.count("/") + 2, 3) / 2 if file.folder else bool(texts[n].paths)
        crowding = 0.1 * files[file.path] + 0.3 * chapters[n, rule.chapter]
        return rule.worth + nearness - crowding

    while left and len(chosen) < most:
        left.remove(pick := max(left, key=worth))
        n, rule = pick
        if (rule.worth >= GOOD or len(chosen) < FEW) and said.is_news(rule.text):
            chosen.append(pick)
            files[texts[n].file.path] += 1
            chapters[n, rule.chapter] += 1
            left = [pair for pair in left if files[texts[pair[0]].file.path] < of_one_file]
    return [(texts[n], rule) for n, rule in sorted(chosen, key=lambda p: (p[0], p[1].line))]


def _leading(rules: Iterable[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: -rule.worth)[:CONSIDERED]
