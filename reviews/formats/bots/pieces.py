"""Find the structure of a comment without being misled by the code that it shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

HIDDEN = "\0"

_FENCE = re.compile(r"^([ \t]*+)(`{3,}+|~{3,}+)([^`\n]*+)$", re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`\n]++`")
_QUOTE = re.compile(r"(?:^ {0,3}>[^\n]*+\n?)++", re.MULTILINE)
_QUOTE_SIGN = re.compile(r"^ {0,3}> ?", re.MULTILINE)
_FOLD_TAG = re.compile(r"<(/?)details\b[^<>]*+>")
_SUMMARY = re.compile(r"\s*+<summary\b[^<>]*+>")


@dataclass(frozen=True, slots=True)
class Piece:
    """Part of a comment, kept twice so that patterns do not match inside its code samples.

    Search in `bare`, where code is blanked out. Then take the words from `text`.
    """

    text: str
    bare: str
    """As long as `text`, with code blocks and the tags in code spans hidden."""

    def __getitem__(self, span: slice) -> "Piece":
        return Piece(self.text[span], self.bare[span])

    def group(self, found: re.Match[str], group: int | str) -> str:
        """The original text of a group that was matched in `bare`."""
        return self.text[found.start(group) : found.end(group)]

    def before(self, pattern: re.Pattern[str]) -> "Piece":
        """The part before the first match, or the whole piece if nothing matches."""
        found = pattern.search(self.bare)
        return self[: found.start()] if found else self

    def after_each(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], "Piece"]]:
        """Each match, with what lies between it and the next."""
        for found, following in pairwise([*pattern.finditer(self.bare), None]):
            if found:
                yield found, self[found.end() : following.start() if following else None]

    def folds(self) -> Iterator["Fold"]:
        """Yield the outermost `<details>` blocks. Stray and missing end tags are tolerated."""
        depth = start = inside = 0
        for tag in _FOLD_TAG.finditer(self.bare):
            if not tag[1]:
                if not depth:
                    start, inside = tag.span()
                depth += 1
            elif depth:
                depth -= 1
                if not depth:
                    yield _fold(self[inside : tag.start()], start, tag.end())
        if depth:
            yield _fold(self[inside:], start, len(self.text))

    def until_closed(self) -> "Piece":
        """Cut the text where its enclosing `<details>` section ends."""
        depth = 0
        for tag in _FOLD_TAG.finditer(self.bare):
            depth += -1 if tag[1] else 1
            if depth < 0:
                return self[: tag.start()]
        return self

    def with_folds_hidden(self) -> "Piece":
        kept, position = list[str](), 0
        for fold in self.folds():
            kept += self.bare[position : fold.start], HIDDEN * (fold.end - fold.start)
            position = fold.end
        return Piece(self.text, "".join(kept) + self.bare[position:])

    def with_folded_quotes_opened(self) -> "Piece":
        """Unquote the `<details>` sections that a bot indented by quoting. Other quotes stay."""
        kept, position = list[str](), 0
        for quote in _QUOTE.finditer(self.bare):
            if _FOLD_TAG.search(quote[0]):
                kept += (
                    self.text[position : quote.start()],
                    _QUOTE_SIGN.sub("", self.group(quote, 0)),
                )
                position = quote.end()
        return piece_of("".join(kept) + self.text[position:]) if kept else self


@dataclass(frozen=True, slots=True)
class Fold:
    """One `<details>` block, with its position in the piece."""

    summary: Piece
    inside: Piece
    start: int
    end: int


def _fold(whole: Piece, start: int, end: int) -> Fold:
    opened = _SUMMARY.match(whole.bare)
    closed = whole.bare.find("</summary>")
    if not opened or closed < 0:
        return Fold(whole[:0], whole, start, end)
    return Fold(whole[opened.end() : closed], whole[closed + len("</summary>") :], start, end)


def piece_of(body: str) -> Piece:
    text = body.replace("\r\n", "\n").lstrip("\ufeff")
    kept, position = list[str](), 0
    for start, end in _code_blocks(text):
        kept += text[position:start], HIDDEN * (end - start)
        position = end
    bare = "".join(kept) + text[position:]
    return Piece(text, _CODE_SPAN.sub(lambda span: span[0].replace("<", HIDDEN), bare))


def _code_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each code block. An unclosed fence is ignored, as bots truncate code."""
    fences = list(_FENCE.finditer(text))
    longest = {"`": 0, "~": 0}
    can_close = []
    for fence in reversed(fences):
        sign = fence[2][0]
        can_close.append(longest[sign] >= len(fence[2]))
        if not fence[3].strip():
            longest[sign] = max(longest[sign], len(fence[2]))
    opened = None
    for fence, is_opening in zip(fences, reversed(can_close), strict=True):
        if not opened:
            opened = fence if is_opening else None
        elif _closes(opened, fence):
            yield opened.start(), fence.end()
            opened = None


def _closes(opened: re.Match[str], fence: re.Match[str]) -> bool:
    """Whether `fence` closes the block. In a diff, an indented fence is a line of the file."""
    slack = 0 if opened.string.startswith("diff", opened.start(3)) else 3
    return (
        fence[2][0] == opened.string[opened.start(2)]
        and _width(fence, 2) >= _width(opened, 2)
        and _width(fence, 1) <= _width(opened, 1) + slack
        and not fence[3].strip()
    )


def _width(found: re.Match[str], group: int) -> int:
    return found.end(group) - found.start(group)
