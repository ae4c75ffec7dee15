"""Tell reformatting from a real change to code, in any common language.

The essence of some code is its text without the spaces and punctuation that formatters change.
"""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from operator import itemgetter

# Shorter code, such as a lone `return`, is everywhere, so finding it again proves nothing.
DISTINCTIVE_CHARS = 12
# A search gives up on code with more copies than this in one file, or with copies this long in
# total.
MAX_COPIES = 1000
MAX_COMPARED_CHARS = 10_000_000

_QUOTES = {"'": '"', "`": '"'}
# What formatters add, remove or swap.
_LAYOUT = str.maketrans({**_QUOTES, **dict.fromkeys(",;()\\")})
_ONE_QUOTE = str.maketrans(_QUOTES)
_TOKEN = re.compile(r"\w+|&&|\|\||[=!<>]=+|=>|\S")
_NEVER_MATTERS = re.compile(r"""\\(?=['"\n]|\Z)|;""")
# Operators, from the loosest to the tightest.
_LEVELS = (
    "if else ?",
    "or ||",
    "and &&",
    "not",
    "== != === !== <= >=",
    "+ -",
    "* / %",
    "await",
    ". !",
)
_RANKS = {word: rank for rank, level in enumerate(_LEVELS) for word in level.split()}
_STATEMENTS = "return yield raise throw except import assert while elif for with del case default"
_KEYWORDS = {*_RANKS, *_STATEMENTS.split(), "in", "is", "of", "async"}


def essence(text: str) -> str:
    """Strip everything that a formatter may change, so that reformatted code compares equal."""
    return "".join(text.split()).translate(_LAYOUT)


def spelling(line: str) -> str:
    """Like `essence`, but with the punctuation inside the line, which may or may not matter."""
    return "".join(line.split()).translate(_ONE_QUOTE).rstrip(",;\\")


def _punctuation(text: str) -> list[tuple[int, str]]:
    """List the punctuation that `essence` drops although it has a meaning, with its positions.

    That is escapes, commas between items, and the parentheses of a call or of a regrouping.
    """
    tokens = ["", *_TOKEN.findall(_NEVER_MATTERS.sub("", text)), ""]
    kept: list[int] = []
    opened: list[int] = []
    loosest = [len(_LEVELS)]
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
            loosest.append(len(_LEVELS))
        elif token == ")" and opened:
            start = opened.pop()
            if _parentheses_matter(tokens[start - 1], loosest.pop(), tokens[at + 1]):
                kept += start, at
        elif token == "\\" or (token == "," and tokens[at + 1] not in ("", ")", "]", "}")):
            kept.append(at)
        elif token in _RANKS:
            loosest[-1] = min(loosest[-1], _RANKS[token])
    places = [*accumulate(len(token.translate(_LAYOUT)) for token in tokens)]
    return [(places[at], tokens[at]) for at in sorted(kept)]


def _parentheses_matter(before: str, loosest_inside: int, after: str) -> bool:
    is_call = before.isidentifier() and before not in _KEYWORDS and after != "=>"
    return is_call or loosest_inside < max(_RANKS.get(before, 0), _RANKS.get(after, 0))


class Essence:
    """A file's text with its formatting stripped, for finding code however it is laid out."""

    def __init__(self, text: str) -> None:
        self.source = text
        self.lines = [*map(essence, text.split("\n"))]
        self.text = "".join(self.lines)

    @cached_property
    def starts(self) -> list[int]:
        """Where each line begins in `text`, and where the last one ends."""
        return [0, *accumulate(map(len, self.lines))]

    @cached_property
    def _marks(self) -> list[tuple[int, str]]:
        return _punctuation(self.source)

    def punctuation(self, start: int, length: int) -> list[tuple[int, str]]:
        """List the meaningful punctuation in this range of `text`, less a comma at either end."""
        low = bisect_left(self._marks, start, key=itemgetter(0))
        high = bisect_right(self._marks, start + length, key=itemgetter(0))
        marks = ((place - start, mark) for place, mark in self._marks[low:high])
        return [(place, mark) for place, mark in marks if mark != "," or 0 < place < length]

    def of(self, lines: range) -> str:
        return self.text[self.starts[lines.start] : self.starts[lines.stop]]

    def find(self, code: str) -> list[range] | None:
        """The runs of whole lines whose essence is `code`. None when it is too common to list."""
        found: list[range] = []
        at = -1
        for _ in range(min(MAX_COPIES, 2 + MAX_COMPARED_CHARS // len(code))):
            if (at := self.text.find(code, at + 1)) < 0:
                return found
            first, last = (bisect_right(self.starts, n) - 1 for n in (at, at + len(code) - 1))
            if (self.starts[first], self.starts[last + 1]) == (at, at + len(code)):
                found.append(range(first, last + 1))
        return None
