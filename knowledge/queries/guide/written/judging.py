"""Find the rules among a file's passages, and say how much each would help a new hire."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from knowledge.queries.guide.written import cues
from knowledge.queries.guide.written.passages import Passage
from reviews.domain.quoting import gives_orders, shortened

# Sizes are in letters, and a Chinese character counts as three.
MIN_SIZE = 24
MAX_SIZE = 300
SHORT_SIZE = 50
LONG_SIZE = 220
MAX_LEAD_SIZE = 70
MAX_HEADING_CHARS = 60
# What comes later than this in a file is mostly about special cases.
FAR_LINE = 300
LEAST_WORTH = 3.25
GOOD = 3.75
# A text with so few passages has no room for filler, so less is asked of its rules.
FEW_PASSAGES = 12
LEAST_WORTH_OF_FEW = 0.25

_CODE = re.compile(r"`[^`]*+`")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][)\"”]?(?= [^a-z])|[。！？][）”]?"
)
_LABEL = re.compile(r"[^:：.,，。`]{1,40}(?:: | [—–-] |：)")
_CONDITIONAL = re.compile(r"(?i)(?:if|when|for|before|after)\b|如果|当|对于|.{1,30}[时前后]$")
_TERM = re.compile(r"`[^`]{1,200}`(?: ?[:：]| [—–-] )")
_ASIDE = re.compile(r"\([^()]*+\)|（[^（）]*+）|\"[^\"]*+\"")
_SHOUT = re.compile(
    r"(?i)(?:important|note|critical|warning|tip|rule|do|mandatory|注意|重要)[:：!] ?"
)
_NUMBERING = re.compile(r"(?:\d{1,2}[.、)]){1,3}\d{0,2} ?|[一二三四五六七八九十]、")


@dataclass(frozen=True)
class Rule:
    text: str
    line: int
    heading: str
    worth: float
    chapter: str = ""
    """The heading, below the file's title, of the whole part that it is in."""


def rules_in(passages: Sequence[Passage], is_for_reviewers: bool = False) -> Iterator[Rule]:
    """At most one for each passage."""
    is_short = len(passages) <= FEW_PASSAGES
    for passage in passages:
        # The first heading is the file's title, which says nothing of one section.
        context = passage.headings[1:] or passage.headings
        if any(cues.OTHER_HEADING.search(heading) for heading in context):
            continue
        if cues.FOR_AGENTS.search(passage.lead) or cues.FOR_REVIEW_BOTS.search(passage.lead):
            continue
        found = (
            (_worth(text, passage), text)
            for text in _candidates(passage)
            if _is_for_people(text) and not (is_for_reviewers and cues.FOR_REVIEW_BOTS.search(text))
        )
        worth, text = max(found, default=(0, ""))
        is_plain = is_short and not (cues.PLATITUDE.search(text) or cues.SEE_ALSO.search(text))
        if worth >= (LEAST_WORTH_OF_FEW if is_plain else LEAST_WORTH):
            chapter = context[0] if context else ""
            yield Rule(text, passage.line, _heading(passage), max(worth, GOOD * is_plain), chapter)


def boxes_in(passages: Iterable[Passage]) -> Iterator[Rule]:
    """The boxes of a checklist that ask for something that this project needs."""
    for passage in passages:
        text = passage.text
        if not passage.is_box or cues.CHOICE.search(f"{_heading(passage)} {passage.lead}"):
            continue
        is_task = cues.DONE.search(text) or _force(text)
        if is_task and _is_whole(text, least=18) and _is_for_people(text):
            worth = 2 * bool(cues.CONCRETE.search(text)) + 2 * bool(cues.ESSENTIAL.search(text))
            worth += bool(cues.PROCESS.search(text)) + (_size(text) > SHORT_SIZE)
            if (worth := worth - bool(cues.PLATITUDE.search(text))) >= 2:
                yield Rule(text, passage.line, _heading(passage), worth + 1)


def _heading(passage: Passage) -> str:
    heading = passage.headings[-1].rstrip(":：") if passage.headings else ""
    numbered = _NUMBERING.match(heading)
    return shortened(heading[numbered.end() if numbered else 0 :], MAX_HEADING_CHARS)


def _candidates(passage: Passage) -> Iterator[str]:
    """Runs of sentences that ask for something, and that need nothing before them."""
    shout = _SHOUT.match(passage.text)
    text = passage.text[shout.end() if shout else 0 :]
    above = passage.lead.rstrip(":：") or _heading(passage)
    if (
        passage.is_item
        and cues.PROHIBITION.fullmatch(above)
        and not cues.NEGATION.search(text[:12])
    ):
        text = f"{above}: {text}"
    sentences = _sentences(text)
    for start, first in enumerate(sentences):
        if cues.LEANS_BACK.match(first) or (first[0].islower() and (start or passage.lead)):
            continue
        # Further into a list item, a sentence is about what the item began with.
        if start and passage.is_item:
            break
        # A short statement may come before the sentence that asks.
        opening = sentences[start : start + 1 + (_size(first) < 2 * SHORT_SIZE)]
        run = ""
        for sentence, following in pairwise([*sentences[start:], ""][:4]):
            if run and cues.SEE_ALSO.search(sentence):
                break
            run += " " * (bool(run) and run[-1].isascii()) + sentence
            asks = any(_force(one) for one in opening if one in run) or _states_a_rule(run, passage)
            said = _in_context(run, passage)
            if asks and _is_whole(said) and not cues.EXCEPTION.match(following):
                yield said


def _is_list_of_rules(passage: Passage) -> bool:
    return passage.is_item and bool(cues.RULE_LIST.search(_heading(passage)))


def _states_a_rule(text: str, passage: Passage) -> bool:
    is_listed = _is_list_of_rules(passage) and not passage.lead
    return bool(is_listed and cues.STATES.search(text) and not cues.PERMITS.search(text))


def _in_context(text: str, passage: Passage) -> str:
    """With the condition that its list stands under. Empty if it would be misread alone."""
    lead = passage.lead.rstrip(":：")
    above = lead or _heading(passage)
    is_negative = passage.is_crossed_out or (passage.is_item and cues.FORBIDDING.search(above))
    if is_negative and not cues.NEGATION.search(text):
        return ""
    if _CONDITIONAL.match(lead) and not cues.POINTS_ELSEWHERE.search(lead):
        return f"{lead}: {text}" if _size(lead) <= MAX_LEAD_SIZE else ""
    # It is a step of a how-to, or one of the things that the sentence before it lists.
    return "" if lead.startswith("To ") or (lead and _TERM.match(text)) else text


def _sentences(text: str) -> list[str]:
    masked = _CODE.sub(lambda code: "`" * len(code[0]), text)
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return [said for a, b in pairwise(ends) if (said := text[a:b].strip())]


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _is_whole(text: str, least: int = MIN_SIZE) -> bool:
    words = _CODE.sub("", text)
    return (
        least <= _size(text) <= MAX_SIZE
        and _size(words) >= least // 2
        and text.isprintable()
        and "\ufffd" not in text
        and not text.endswith((":", "：", ",", "，", "?", "？", "…", "...", " and", " or"))
        and not re.search(r"[`|]|https?://|\{\{|___|<\w", words)
        and words.count(": ") + words.count("：") < 3
        and words.count("(") == words.count(")")
        and not cues.POINTS_ELSEWHERE.search(words)
    )


def _is_for_people(text: str) -> bool:
    return not (cues.FOR_AGENTS.search(text) or cues.BOILERPLATE.search(text) or gives_orders(text))


def _force(sentence: str) -> float:
    """How plainly it asks for something. 0 for a description."""
    words = _ASIDE.sub("", _CODE.sub("`", sentence))
    starts = [0, *(found.end() for p in (_LABEL, cues.CONDITION) if (found := p.match(words)))]
    is_order = any(cues.ORDER.match(words, start) for start in starts)
    asking = cues.FIRM.search(words) or cues.MILD.search(words)
    if not is_order and (not asking or cues.PERMITS.search(words, 0, asking.end() + 10)):
        return 0
    return 2.25 if cues.FIRM.search(words) else 1.5


def _worth(text: str, passage: Passage) -> float:
    words = _CODE.sub("`", text)
    sentences = _sentences(text)
    force = max(map(_force, sentences))
    is_essential = bool(cues.ESSENTIAL.search(words))
    is_command = text.endswith("`") and ": `" in text and force < 2 and not is_essential
    return (
        (force or 2.0)
        + (0.5 if cues.CONCRETE.search(text) else 0.25 * (len(words) > 80))
        + (1.0 if "`" in text else 0.5 * is_essential)
        + 0.5 * bool(cues.CONTRAST.search(words))
        + (1.0 if is_essential else 0.5 * bool(cues.PROCESS.search(words)))
        + 0.75 * any(map(cues.RULE_HEADING.search, passage.headings[-2:]))
        - 1.0 * len(cues.PLATITUDE.findall(words))
        - 2.0 * bool(cues.SEE_ALSO.search(sentences[0]))
        - 1.0 * is_command
        - 0.5 * (not SHORT_SIZE <= _size(text) <= LONG_SIZE)
        - (0.75 if "`" in text else 1.25) * (not _force(sentences[0]))
        - 0.5 * (text.count("`") > 10)
        - 1.0
        * (passage.is_step and force < 2 and not is_essential and not _is_list_of_rules(passage))
        - 0.75 * (text.startswith("The ") and "`" not in text)
        - 0.4 * (passage.line > FAR_LINE)
        - 0.5 * (len(passage.headings) > 3)
        - 0.75 * (not passage.is_item and not passage.text.startswith(text[:20]))
    )
