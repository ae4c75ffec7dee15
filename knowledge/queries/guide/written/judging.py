"""Find the rules in a file's paragraphs, and score how useful each is to a newcomer.

A rule asks for something, can be understood with only its heading, and is about a change to the
code. The guide also links to the whole file, so a doubtful sentence is left out.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from knowledge.queries.guide.written import cues
from knowledge.queries.guide.written.passages import Passage
from knowledge.search.analyzer import CHINESE
from reviews.domain.quoting import gives_orders

# A rule's score (its `worth`) adds how firmly it asks and how specific it is. Neither part alone
# reaches GOOD.
FIRM, MILD, HINTED = 2.0, 1.5, 0.5
SPECIFIC, HALF_SPECIFIC = 1.5, 0.5
GOOD = 2.5
# Lengths are in letters, and a Chinese character counts as three.
SHORTEST, EASY, LONGEST = 16, 170, 280
LONGEST_LEAD = 70

_CODE = re.compile(r"`[^`]{1,300}+`")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[ei]\.[ge]\.)(?<!\betc\.)(?<!\bvs\.) (?=[A-Z`\u4e00-\u9fff])"
    r"|(?<=[。！？])(?![）”」])"
)
_LABEL = re.compile(r"[^,.，。:：]{1,40}?(?:: |：| [—–-] )")
_NAME = re.compile(r"[a-z]{2}_[a-z]|\b[a-z]{2,20}[A-Z][a-z]|\w\(\)|\w\.(?:md|json|ya?ml|toml)\b")
_PROPER_NAME = re.compile(r"(?<=[a-z\u4e00-\u9fff] )[A-Z][A-Za-z]")
# A question, an opening to something else, a bare address, a table, or markup that was not read.
_BROKEN = re.compile(r"(?:[:：,，?？…]|\.\.\.|\b(?:and|or))$|https?://| \| |\{[{%]|\]\(")


@dataclass(frozen=True)
class Rule:
    """One sentence from a team's file that states a rule, with its score as `worth`."""

    text: str
    line: int
    worth: float
    headings: tuple[str, ...] = ()
    lead: str = ""
    """The words that introduce its list, when they are short enough to show."""
    topic: str = ""
    """Set for what most teams ask of every change, which their files often say twice."""

    @property
    def heading(self) -> str:
        return " › ".join(filter(None, [*self.headings[-1:], self.lead]))


class _Chapter(Enum):
    """What a chapter of a file is about, judging by its headings."""

    RULES = auto()
    PLAIN = auto()
    TELLING = auto()
    """The chapter describes the project or a procedure, and seldom states a rule."""
    OTHER = auto()
    """The chapter is not about changing the code."""


def rules_in(passages: Iterable[Passage]) -> Iterator[Rule]:
    """The best sentence of each passage that has a rule."""
    for passage in passages:
        if _chapter(passage.headings) != _Chapter.OTHER:
            yield from sorted(_candidates(passage), key=lambda rule: -rule.worth)[:1]


def boxes_in(passages: Iterable[Passage]) -> Iterator[Rule]:
    """The tasks in a pull request template's checklist."""
    for passage in passages:
        if not passage.is_box or cues.CHOICES.search(_context(passage)):
            continue
        text = _sentences(passage.text)[0]
        words, topic = _words(text), _topic(text)
        is_task = cues.TASK.search(words) and not cues.NO_TASK.search(words)
        if is_task and _is_whole(text, shortest=10) and (worth := _specificity(text, topic)) > 1:
            yield Rule(text, passage.line, MILD + worth, passage.headings, topic=topic)


def _candidates(passage: Passage) -> Iterator[Rule]:
    sentences, lead = _sentences(passage.text), passage.lead.rstrip(":： ")
    opening = lead or "".join(passage.headings[-1:]).rstrip(":： ")
    if passage.is_item and cues.LIST_OF_BANS.fullmatch(_words(opening)):
        # Without the word that forbids it, the item would say the opposite.
        if not cues.NEGATION.search(_words(sentences[0])):
            sentences, lead = [f"{opening}: {sentences[0]}"], ""
    elif _length(lead) > LONGEST_LEAD or cues.LEANS.search(_words(lead)):
        if cues.LIST_FOR_A_CASE.search(_words(lead)) and not _is_for_all(_words(lead)):
            return
        lead = ""
    for n, text in enumerate(sentences):
        sequel = "".join(sentences[n + 1 : n + 2])
        if cues.NEGATION.search(_words(text)) and cues.SEQUEL.match(_words(sequel)):
            both = f"{text}{' ' * text[-1].isascii()}{sequel}"
            text = both if _is_whole(both) else text
        if n and cues.LOOKS_BACK.match(_words(text)):
            continue
        if worth := _worth(text, passage):
            # A later sentence may depend on the first without any word that shows this.
            worth -= 0.4 * bool(n)
            yield Rule(text, passage.line, worth, passage.headings, lead, _topic(text))


def _worth(text: str, passage: Passage) -> float:
    """Score a sentence as a rule. It is 0 if the sentence is not a rule."""
    words = _words(text)
    if not _is_whole(text) or not (force := _force(words, passage)) or _is_unfit(text):
        return 0
    topic, chapter = _topic(text), _chapter(passage.headings)
    specificity = _specificity(text, topic)
    is_duty = bool(cues.FOR_A_CHANGE.search(f"{_context(passage)} {words}"))
    if force < FIRM:
        if not specificity or (cues.RUNS.search(words) and not is_duty):
            return 0
        if not (topic or is_duty) and _is_how_to(text, passage):
            return 0
    elif not specificity and cues.VAGUE.search(words):
        return 0
    setting = {_Chapter.RULES: 0.4, _Chapter.TELLING: -0.4}.get(chapter, 0)
    return force + specificity + setting - 0.5 * (_length(text) > EASY)


def _is_how_to(text: str, passage: Passage) -> bool:
    """Say whether a sentence that sounds like a rule is only a step, a tip or a listed command."""
    words, chapter = _words(text), _chapter(passage.headings)
    if chapter == _Chapter.TELLING:
        return True
    if passage.is_step and (chapter != _Chapter.RULES or _is_for_all(_context(passage))):
        return True
    is_choice = cues.CONTRAST.search(words) or cues.CONVENTION.search(words)
    return bool(cues.LISTING.match(words) or (cues.COMMAND_LINE.search(text) and not is_choice))


def _is_unfit(text: str) -> bool:
    """Say whether a sentence needs its neighbours, is not about a change, or is for an agent."""
    words = _words(text)
    return bool(
        cues.LEANS.search(words)
        or cues.LEANS.match(_after(_LABEL, words))
        or cues.NOT_A_CHANGE.search(words)
        or cues.STEERS.search(words)
        or cues.AGENTS_TOOLS.search(text)
        or gives_orders(text)
    )


def _force(words: str, passage: Passage) -> float:
    """Score how firmly a sentence asks for something. It is 0 if the sentence only describes."""
    starts, main = _starts(words), cues.ASIDE.sub("", words)
    if any(map(cues.OBJECTION.match, starts)):
        return HINTED
    if any(map(cues.COMMAND.match, starts)):
        return FIRM
    is_among_faults = passage.is_item and cues.LIST_OF_FAULTS.search(_context(passage))
    if (is_among_faults or passage.is_crossed_out) and not cues.LIST_OF_BANS.match(words):
        return 0
    if cues.FIRM.search(main):
        return FIRM
    is_custom = cues.CUSTOM.match(words) and (_topic(words) or cues.CONVENTION.search(words))
    return MILD * bool(is_custom or cues.MILD.search(main) or any(map(cues.ORDER.match, starts)))


def _starts(words: str) -> list[str]:
    """Return the sentence from each point where an imperative could begin."""
    parts = [words, _after(_LABEL, words), *cues.REQUEST.split(words)[1:]]
    bare = [_after(cues.COURTESY, _after(cues.OCCASION, _after(cues.COURTESY, p))) for p in parts]
    return [*bare, *filter(cues.COMMAND.match, cues.CLAUSE.split(words)[1:])]


def _specificity(text: str, topic: str) -> float:
    words = _words(text)
    is_named = "§" in words or bool(_NAME.search(text) or cues.CONVENTION.search(words))
    if cues.VAGUE.search(words):
        return HALF_SPECIFIC * is_named
    if is_named or topic:
        return SPECIFIC + HALF_SPECIFIC * (is_named and bool(topic))
    return HALF_SPECIFIC * bool(cues.TECHNICAL.search(words) or _PROPER_NAME.search(text))


def _topic(text: str) -> str:
    words = _words(text)
    if found := cues.EVERY_CHANGE.search(words):
        return found.lastgroup or ""
    return "checks" if cues.RUNS.search(words) and _is_for_all(words) else ""


def _is_for_all(words: str) -> bool:
    return bool(re.search(r"\bbefore\b|\b(?:pull requests?|prs?|contributions?)\b|前", words))


@lru_cache(maxsize=64)
def _chapter(headings: tuple[str, ...]) -> _Chapter:
    """Classify a chapter by its headings. Any can rule it out; else the nearest one decides."""
    titles = [_words(heading).rstrip(":?") for heading in headings]
    if titles and cues.TITLE.search(titles[0]):
        del titles[0]
    if any(map(cues.OTHER_CHAPTER.search, titles)):
        return _Chapter.OTHER
    for title in reversed(titles):
        if cues.RULES_CHAPTER.search(title):
            return _Chapter.RULES
        if cues.TELLING_CHAPTER.search(title):
            return _Chapter.TELLING
    return _Chapter.PLAIN


def _sentences(text: str) -> list[str]:
    """Split a passage into sentences.

    This differs from `prose.sentences_in`, which is for review comments. Here a sentence can end
    inside brackets or quotation marks, and does not end before a lower-case word. Guide edits find
    a written rule by its exact words, so a different split would detach them.
    """
    masked = _CODE.sub(lambda code: "`" * len(code[0]), text)
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return [text[a:b].strip() for a, b in pairwise(cuts) if text[a:b].strip()] or [""]


def _is_whole(text: str, shortest: int = SHORTEST) -> bool:
    words = _words(text)
    is_closed = sum(map(words.count, "(（")) == sum(map(words.count, ")）"))
    is_broken = _BROKEN.search(words) or "\ufffd" in text
    return shortest <= _length(text) <= LONGEST and is_closed and not is_broken


def _length(text: str) -> int:
    return len(text) + 2 * len(CHINESE.findall(text))


def _words(text: str) -> str:
    """Put a text in the form that `cues` matches: lower case, with `§` for each piece of code."""
    return _CODE.sub("§", text).lower().replace("’", "'")


def _context(passage: Passage) -> str:
    return _words(passage.lead or "".join(passage.headings[-1:]))


def _after(start: re.Pattern[str], words: str) -> str:
    found = start.match(words)
    return words[found.end() :] if found else words
