"""Which written rules are for a place, and which few of them its guide shows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from knowledge.queries.guide.written.bearing import Bearing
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
# Enough of each text, and of all, to fill a guide when most of them turn out to be repeats.
CONSIDERED = 30
CONSIDERED_IN_ALL = 300
# A rule that is less than good is shown only to make up this number.
FEW = 2
# Two rules are one when this share of the shorter one's words are in the other.
SAME_SHARE = 0.6
# Good rules differ in worth by about 1, so a rule for this very place beats most general ones.
NEAR = 1.0
# A chapter's third rule gives way to another's first, and a topic's second to nearly any other.
SAME_FILE, SAME_CHAPTER, SAME_TOPIC = 0.1, 0.35, 1.2
OF_ONE_TOPIC = 2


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


def best(
    texts: Sequence[Text], bearing: Bearing, said: Said, most: int, of_one_file: int
) -> list[tuple[Text, Rule]]:
    """In the order of the texts. Each pick lowers the others of its file, chapter and topic."""
    left = {}
    for n, text in enumerate(texts):
        is_near = bool(text.file.folder or text.paths)
        ranked = sorted(text.rules, key=lambda rule: -rule.worth)
        placed = ((r, 0 if text.paths else bearing.of(r, text.file.folder)) for r in ranked)
        for rule, here in islice((pair for pair in placed if pair[1] >= 0), CONSIDERED):
            left[n, rule] = rule.worth + NEAR * (is_near or here)
    chosen, files, topics = list[tuple[int, Rule]](), Counter[str](), Counter[str]()
    chapters = Counter[tuple[int, tuple[str, ...]]]()

    def worth(pair: tuple[int, Rule]) -> float:
        n, rule = pair
        crowding = SAME_FILE * files[texts[n].file.path] + SAME_CHAPTER * chapters[n, rule.headings]
        return left[pair] - crowding - SAME_TOPIC * topics[rule.topic]

    for is_good, room in (True, most), (False, min(most, FEW)):
        pool = [pair for pair in left if (pair[1].worth >= GOOD) == is_good]
        pool = sorted(pool, key=worth, reverse=True)[:CONSIDERED_IN_ALL]
        while pool and len(chosen) < room:
            pool.remove(pick := max(pool, key=worth))
            n, rule = pick
            path = texts[n].file.path
            has_room = files[path] < of_one_file and topics[rule.topic] < OF_ONE_TOPIC
            if has_room and said.is_news(rule.text):
                chosen.append(pick)
                files[path] += 1
                chapters[n, rule.headings] += 1
                topics[rule.topic] += bool(rule.topic)
    return [(texts[n], rule) for n, rule in sorted(chosen, key=lambda p: (p[0], p[1].line))]
