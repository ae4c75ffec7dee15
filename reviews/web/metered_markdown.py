"""Render Markdown, and give up as soon as it takes more than a given number of steps.

A short text can ask for a great deal: a table fills its short rows with empty cells, brackets and
quotes are read again at each depth, and a long address is written out wherever it is referred to.
"""

import re
from itertools import islice
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

MAX_MARKS = 2000
"""The most line ends and punctuation marks that may be markup. The parser stops at each."""
ADDRESS_CHARS_PER_STEP = 4
STEPS_PER_CELL = 5
# A URL may hold brackets this deep, so the parser may read it again for as many links.
_MOST_READINGS = 33

_MARK = re.compile(r"[\n|!#$%&*+\-:<=>@\[\\\]^_`{}~]")


class TooIntricate(Exception):
    """Raised when a text needs more steps to render than its `Meter` allows."""


class Meter:
    """Counts the steps spent on rendering one text, and stops it at a limit."""

    def __init__(self, most: int) -> None:
        self.most, self.spent = most, 0

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self.most:
            raise TooIntricate


class _Tokens(list[Token]):
    """A list of tokens that charges the meter as it grows."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter

    def append(self, token: Token) -> None:
        self.meter.spend(STEPS_PER_CELL if token.type in ("th_open", "td_open") else 1)
        super().append(token)


class _InlineParser(ParserInline):
    """markdown-it's inline parser, with its work charged to the meter."""

    def skipToken(self, state: StateInline) -> None:
        state.env["meter"].spend()
        super().skipToken(state)


def _count(state: StateBlock | StateInline, *_: Any) -> bool:
    """A parser rule that matches nothing, but runs first and so counts each parsing step."""
    state.env["meter"].spend()
    return False


def _parser() -> MarkdownIt:
    parser = MarkdownIt()
    parser.inline = _InlineParser()
    # HTML stays text: `List<String>` in a comment is code, not a tag.
    parser.configure("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"]).disable("image")
    ended_by_a_line = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "count", _count, {"alt": ended_by_a_line})
    parser.inline.ruler.before("text", "count", _count)
    return parser


_markdown = _parser()


def render(text: str, meter: Meter) -> str:
    """HTML that is not yet sanitised. Raises `TooIntricate` when the meter runs out."""
    if not meter.most or next(islice(_MARK.finditer(text), MAX_MARKS, None), None):
        raise TooIntricate
    for word in text.split() if "](" in text else ():
        if (links := word.count("](")) > 1:
            meter.spend(min(links, _MOST_READINGS) * len(word) // (5 * ADDRESS_CHARS_PER_STEP))
    state = StateCore(text, _markdown, {"meter": meter})
    state.tokens = _Tokens(meter)
    _markdown.core.process(state)
    for token in state.tokens:
        # The parser drops whatever is nested deeper than this.
        if token.level + token.nesting >= _markdown.options["maxNesting"]:
            raise TooIntricate
        for child in token.children or ():
            if child.attrs:
                size = sum(len(str(value)) for value in child.attrs.values())
                meter.spend(size // ADDRESS_CHARS_PER_STEP)
    return str(_markdown.renderer.render(state.tokens, _markdown.options, state.env))
