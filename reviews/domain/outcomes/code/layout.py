"""Tell what a formatter does to code from what changes its meaning, in any common language."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

# Shorter code, such as a lone `return`, is everywhere, so finding it again proves nothing.
DISTINCTIVE_CHARS = 12
# Nor does code with more copies than this in one file, or whose copies are this long together.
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
    """The text less everything that a formatter may have touched."""
    return "".join(text.split()).translate(_LAYOUT)


def spelling(line: str) -> str:
    """Like `essence`, but with the punctuation inside the line, which may or may not matter."""
    return "".join(line.split()).translate(_ONE_QUOTE).rstrip(",;\\")


def meaning(lines: Sequence[str]) -> str:
    """Like `essence`, but with the punctuation that no formatter would add or remove.

    That is escapes, commas between items, and the parentheses of a call or of a regrouping.
    """
    tokens = ["", *_TOKEN.findall(_NEVER_MATTERS.sub("", "\n".join(lines))), ""]
    kept = ["" if token in "()" else token for token in tokens]
    opened: list[int] = []
    loosest = [len(_LEVELS)]
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
            loosest.append(len(_LEVELS))
        elif token == ")" and opened:
            start = opened.pop()
            if _parentheses_matter(tokens[start - 1], loosest.pop(), tokens[at + 1]):
                kept[start], kept[at] = "(", ")"
        elif token == "," and tokens[at + 1] in ("", ")", "]", "}"):
            kept[at] = ""
        elif token in _RANKS:
            loosest[-1] = min(loosest[-1], _RANKS[token])
    return "".join(kept).translate(_ONE_QUOTE)


def _parentheses_matter(before: str, loosest_inside: int, after: str) -> bool:
    is_call = before.isidentifier() and before not in _KEYWORDS and after != "=>"
    return is_call or loosest_inside < max(_RANKS.get(before, 0), _RANKS.get(after, 0))


class Essence:
    """A file in which code can be found however it is laid out."""

    def __init__(self, text: str) -> None:
        self.lines = [*map(essence, text.split("\n"))]
        self.text = "".join(self.lines)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    def find(self, code: str) -> list[range] | None:
        """The runs of whole lines whose essence is `code`. None when it is too common to list."""
        found: list[range] = []
        at = -1
        for _ in range(min(MAX_COPIES, 2 + MAX_COMPARED_CHARS // len(code))):
            if (at := self.text.find(code, at + 1)) < 0:
                return found
            first, last = (bisect_right(self._starts, n) - 1 for n in (at, at + len(code) - 1))
            if (self._starts[first], self._starts[last + 1]) == (at, at + len(code)):
                found.append(range(first, last + 1))
        return None
