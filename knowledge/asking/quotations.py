"""Find a quotation in a text. Only whitespace, the style of quotes and Markdown marks may vary."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from knowledge.search.analyzer import CJK, WORD
from reviews.domain.findings.prose import sentences_in, unmarked
from reviews.domain.wording import one_line

MIN_WORDS = 4
"""Two Chinese characters count as a word."""
MAX_CONTEXT_CHARS = 200

_LINE_MARK = re.compile(r"^[ \t]*+(?:```+\w*+|(?:#{1,6}|[-*+]|>+)[ \t])", re.MULTILINE)
_PARAGRAPH = re.compile(r"\n[ \t\r]*+\n")
_MARKS = "*_~`"
_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚‛＇", "'") | dict.fromkeys("“”„‟«»「」『』＂", '"'))
# An opening mark that is never closed quotes the rest. An apostrophe opens and closes nothing.
_QUOTED = re.compile(
    r"\"([^\"]*+)\"?|`++([^`]*+)`*+|(?<![A-Za-z0-9À-ɏ`)])'((?:[^']|'(?=[A-Za-z]))*+)'?",
)


class Found(NamedTuple):
    """A quotation as the source spells it, with the rest of its sentences before and after it."""

    before: str
    quote: str
    after: str


def plain(markdown: str) -> str:
    """Strip links and Markdown marks from a text, and put each paragraph on one line."""
    paragraphs = _PARAGRAPH.split(_LINE_MARK.sub("", markdown))
    lines = (one_line(unmarked(" ".join(text.split()))).replace("`", "") for text in paragraphs)
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def is_long_enough(quotation: str) -> bool:
    words = [word for word in WORD.findall(plain(quotation)) if word.strip(_MARKS)]
    return sum(0.5 if CJK.match(word) else 1 for word in words) >= MIN_WORDS


def find(quotation: str, text: str) -> Found | None:
    """Find a quotation in `text`, which must already have gone through `plain`.

    A match cannot start or end inside a word, so "safe" is not found in "unsafe".
    """
    return _find(quotation, text) or _find(plain(quotation), text)


def quoted_in(claim: str) -> Iterator[str]:
    """The words that a claim puts in quotes or backticks, less the claim's own punctuation."""
    for match in _QUOTED.finditer(claim.translate(_STRAIGHT)):
        if words := "".join(filter(None, match.groups())).strip(" ,.;:，。；："):
            yield words


def _find(quotation: str, text: str) -> Found | None:
    wanted, _ = _bare(quotation)
    held, places = _bare(text)
    at = held.find(wanted) if wanted else -1
    while at >= 0:
        start, end = places[at], places[at + len(wanted) - 1] + 1
        if not _splits_a_word(text, start) and not _splits_a_word(text, end):
            return _in_its_sentences(text, start, end)
        at = held.find(wanted, at + 1)
    return None


def _bare(text: str) -> tuple[str, list[int]]:
    """Return the characters that must match, and the position of each in the text."""
    places = [at for at, char in enumerate(text) if not char.isspace() and char not in _MARKS]
    return "".join(text[at] for at in places).translate(_STRAIGHT), places


def _splits_a_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    is_apostrophe = text[at : at + 2].translate(_STRAIGHT) == "'t"
    return is_apostrophe or (len(pair) == 2 and pair.isalnum() and not CJK.search(pair))


def _in_its_sentences(text: str, start: int, end: int) -> Found:
    ends = [0]
    for line in text.split("\n"):
        for sentence in sentences_in(line):
            ends.append(text.index(sentence, ends[-1]) + len(sentence))
    first = max(at for at in ends if at <= start)
    last = min(at for at in ends if at >= end)
    before, after = text[first:start].lstrip(), text[end:last].rstrip()
    if len(before) > MAX_CONTEXT_CHARS:
        before = "…" + before[-MAX_CONTEXT_CHARS:]
    if len(after) > MAX_CONTEXT_CHARS:
        after = after[:MAX_CONTEXT_CHARS] + "…"
    return Found(before, one_line(text[start:end]), after)
