"""Find the choice in a model's answer, which may come with punctuation, reasoning or JSON."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise

UNCLEAR = "unclear"
MAX_ANSWER_CHARS = 20_000

_LABELS = {"answer", "verdict", "outcome", "category", "classification", "result", "label"}
_DOUBTS = {"not", "no", "never", "neither", "nor", "isnt", "wasnt", "hasnt", "doesnt", "cannot"}
_DOUBTS |= {"cant", "if", "whether", "maybe"}
# The longest choice has two words.
_LENGTHS = 2, 1


def choice_in(answer: str, choices: Collection[str], synonyms: Mapping[str, str]) -> str:
    """The choice that the answer makes, or `unclear` if it makes none or more than one.

    A synonym counts only where it stands alone, since in a sentence it may mean something else.
    """
    text = answer.rpartition("</think>")[2].lower().replace("'", "").replace("’", "")
    if "<think>" in text or len(text) > MAX_ANSWER_CHARS:
        return UNCLEAR
    named = {_words(choice): choice for choice in (*choices, UNCLEAR)}
    alone = named | {_words(word): choice for word, choice in synonyms.items()}
    clauses = [
        words for part in re.split(r"[\n.:;!(){}\"。：]| [-–—] ", text) if (words := _words(part))
    ]
    after_label = [b for a, b in pairwise(clauses) if _LABELS & set(a[-2:])]
    for candidates in after_label, clauses:
        if made := {alone[clause] for clause in candidates if clause in alone}:
            return made.pop() if len(made) == 1 else UNCLEAR
    return _named_in_prose(_words(text), named)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z]+", text))


def _named_in_prose(words: tuple[str, ...], named: Mapping[tuple[str, ...], str]) -> str:
    made, at = set(), 0
    while at < len(words):
        phrase = next((p for n in _LENGTHS if (p := words[at : at + n]) in named), None)
        if phrase:
            made.add(named[phrase])
        elif words[at] in _DOUBTS:
            return UNCLEAR
        at += len(phrase) if phrase else 1
    return made.pop() if len(made) == 1 else UNCLEAR
