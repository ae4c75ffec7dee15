"""The passage of a text that best shows why it matched."""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from whoosh import highlight

from knowledge.search.analyzer import CJK, Analyzer, analyze
from knowledge.search.query import Node, Prefix, sought

SNIPPET_CHARS = 240
_LEAD_CHARS = 60
_PIECE_CHARS = 600
_FENCE = re.compile(r"^ *```+\w*", re.MULTILINE)
_CODE = re.compile(r"`([^`]+)`")

Span = tuple[int, int]


class Snippet(NamedTuple):
    """A piece of text, with the (start, end) positions of the words to highlight."""

    text: str
    marks: Sequence[Span] = ()

    @property
    def html(self) -> str:
        out: list[str] = []
        end = 0
        for start, stop in self.marks:
            out += escape(self.text[end:start]), f"<mark>{escape(self.text[start:stop])}</mark>"
            end = stop
        return "".join(out) + escape(self.text[end:])

    @property
    def styled(self) -> str:
        """`html`, with the text between backticks marked as code."""
        return _CODE.sub(r"<code>\1</code>", self.html)


class Highlighter:
    """Finds the words of one query in texts."""

    def __init__(self, query: Node) -> None:
        wanted = list(sought(query))
        self.prefixes = tuple(node.text for node in wanted if isinstance(node, Prefix))
        runs = [node.tokens for node in wanted if not isinstance(node, Prefix)]
        self.tokens = {token for run in runs for token in run}
        alone = {run[0] for run in runs if len(run) == 1}
        # One character of a Chinese word says nothing by itself.
        self.fragments = set(filter(CJK.match, self.tokens - alone))

    def whole(self, text: str) -> Snippet:
        return Snippet(text, self._spans(text))

    def passage(self, text: str) -> Snippet:
        """Cut out the short passage with the most matches."""
        text = " ".join(_FENCE.sub(" ", text).split())
        # Finding places is slow, so a long text is narrowed down by its tokens first.
        starts = range(0, len(text) or 1, _PIECE_CHARS)
        pieces = {at: text[at : at + _PIECE_CHARS + 40] for at in starts}
        found = {at: self._matching(piece) for at, piece in pieces.items()}
        start = max(found, key=lambda at: len(found[at]))
        first = next((start + at for at, _end in self._spans(pieces[start])), 0)
        begin = 0 if first < SNIPPET_CHARS - _LEAD_CHARS else first - _LEAD_CHARS
        if begin and (space := text.find(" ", begin, first)) > 0:
            begin = space + 1
        shown = text[begin : begin + SNIPPET_CHARS]
        if begin + SNIPPET_CHARS < len(text):
            shown = re.sub(r" \S{0,20}$", "", shown) + "…"
        return self.whole(f"…{shown}" if begin else shown)

    def _matching(self, text: str) -> set[str]:
        present = set(analyze(text).split())
        started = {t for t in present if t.startswith(self.prefixes)} if self.prefixes else set()
        return present & self.tokens | started

    def _spans(self, text: str) -> list[Span]:
        if not (terms := self._matching(text)):
            return []
        matched = Analyzer(terms)(text)
        spans: list[Span] = []
        for fragment in highlight.WholeFragmenter().fragment_tokens(text, matched):
            for token in fragment.matches:
                joins = spans and token.startchar <= spans[-1][1]
                spans.append((spans.pop()[0] if joins else token.startchar, token.endchar))
        return [(start, end) for start, end in spans if text[start:end] not in self.fragments]
