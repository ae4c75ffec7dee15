"""Choose the few written rules that the guide for one file or folder shows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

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
# Rules that score below GOOD are shown only until the guide has this many rules.
FEW = 2
# Two rules are duplicates when this share of the shorter rule's words are in the other.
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
    """Make an entry's key from its words alone, so that moving or rewrapping the rule keeps it."""
    return short_id(re.sub(r"\W", "", text.casefold()))


class Said:
    """The rules that a guide has shown so far, so that it does not show a duplicate."""

    def __init__(self) -> None:
        self._words: list[set[str]] = []

    def is_news(self, text: str) -> bool:
        """Return True and remember the text, unless it repeats an earlier text."""
        words = set(features(text.replace("`", " "))) or {text}
        if any(
            len(words & old) >= SAME_SHARE * max(5, min(len(words), len(old))) or words == old
            for old in self._words
        ):
            return False
        self._words.append(words)
        return True


class _Candidate(NamedTuple):
    text_number: int
    """The position of the rule's text in the list of texts."""
    rule: Rule


def _scores(texts: Sequence[Text], bearing: Bearing) -> dict[_Candidate, float]:
    """Score the best rules of each text. A rule that is about another folder is left out."""
    scores = {}
    for number, text in enumerate(texts):
        is_near = bool(text.file.folder or text.paths)
        ranked = sorted(text.rules, key=lambda rule: -rule.worth)
        placed = ((r, 0 if text.paths else bearing.of(r, text.file.folder)) for r in ranked)
        relevant = ((rule, relevance) for rule, relevance in placed if relevance >= 0)
        for rule, names_this_place in islice(relevant, CONSIDERED):
            scores[_Candidate(number, rule)] = rule.worth + NEAR * (is_near or names_this_place)
    return scores


def best(
    texts: Sequence[Text], bearing: Bearing, said: Said, most: int, of_one_file: int
) -> list[tuple[Text, Rule]]:
    """Pick up to `most` rules, and return them in the order of their texts.

    Each pick lowers the scores of the other rules of its file, chapter and topic, so that the
    picks are varied.
    """
    scores, chosen = _scores(texts, bearing), list[_Candidate]()
    files, topics = Counter[str](), Counter[str]()
    chapters = Counter[tuple[int, tuple[str, ...]]]()

    def score_now(candidate: _Candidate) -> float:
        number, rule = candidate
        path = texts[number].file.path
        crowding = SAME_FILE * files[path] + SAME_CHAPTER * chapters[number, rule.headings]
        return scores[candidate] - crowding - SAME_TOPIC * topics[rule.topic]

    for is_good, room in (True, most), (False, min(most, FEW)):
        pool = [candidate for candidate in scores if (candidate.rule.worth >= GOOD) == is_good]
        pool = sorted(pool, key=score_now, reverse=True)[:CONSIDERED_IN_ALL]
        while pool and len(chosen) < room:
            pick = max(pool, key=score_now)
            pool.remove(pick)
            rule, path = pick.rule, texts[pick.text_number].file.path
            has_room = files[path] < of_one_file and topics[rule.topic] < OF_ONE_TOPIC
            if has_room and said.is_news(rule.text):
                chosen.append(pick)
                files[path] += 1
                chapters[pick.text_number, rule.headings] += 1
                topics[rule.topic] += bool(rule.topic)
    chosen.sort(key=lambda pick: (pick.text_number, pick.rule.line))
    return [(texts[pick.text_number], pick.rule) for pick in chosen]
