"""Compare Markdown texts by sentence, so that importing and publishing never repeat one."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_FENCE = re.compile(r"^\s*+(`{3,}+(?!.*`)|~{3,}+)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?: |$)")
_BULLET = re.compile(r"^\s*+(?:[-*+]|\d{1,3}[.)])\s++")
_ENDS = ".!?:。！？："
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?:]) |(?<=[。！？：]) ?")
_RULE = "---"
_BODY = 7


class Passage(NamedTuple):
    """A heading, a block of code, a table, or lines up to the end of a sentence or list item."""

    text: str
    """With the empty lines before it."""
    depth: int
    """It belongs under the nearest passage before it that is less deep."""
    open_fence: str = ""
    """The fence of a block of code that the text never closes."""

    @property
    def sentences(self) -> list[str]:
        text = self.text.strip()
        if text == _RULE:
            return []
        if _FENCE.match(text) or text[0] == "|":
            return [" ".join(text.rstrip("`~").split())]
        marker = _BULLET.match(text) or _HEADING.match(text)
        plain = " ".join(text[marker.end() if marker else 0 :].split())
        return [sentence for sentence in _BETWEEN_SENTENCES.split(plain) if sentence]


def passages(text: str) -> Iterator[Passage]:
    lines, fence, last = list[str](), "", ""
    for line in text.split("\n"):
        if fence:
            is_end = line.lstrip().startswith(fence) and not line.strip().strip(fence)
            fence = "" if is_end else fence
        else:
            if last and not _continues(last, line):
                yield _passage(lines)
                lines = []
            fence = found[1] if (found := _FENCE.match(line)) else ""
        lines.append(line)
        last = line.strip() or fence
    if last:
        yield _passage(lines)._replace(open_fence=fence)


def _continues(last: str, line: str) -> bool:
    if last[0] == "|" or line.lstrip().startswith("|"):
        return last[0] == line.lstrip()[:1]
    starts = not line.strip() or any(p.match(line) for p in (_FENCE, _HEADING, _BULLET))
    return not (starts or last[-1] in _ENDS or _FENCE.match(last) or _HEADING.match(last))


def _passage(lines: list[str]) -> Passage:
    text, first = "\n".join(lines), next(line for line in lines if line.strip())
    if text.strip() == _RULE:
        return Passage(text, 0)
    if heading := _HEADING.match(first):
        return Passage(text, len(heading[1]))
    leads_in = text.rstrip()[-1] in ":：" and not _BULLET.match(first)
    return Passage(text, _BODY + 2 * (len(first) - len(first.lstrip())) + (not leads_in))


def sentences_of(texts: Iterable[str]) -> set[str]:
    return set[str]().union(*map(_sentences_in, texts))


# One text may be the prompt of many paths.
@lru_cache(maxsize=4)
def _sentences_in(text: str) -> frozenset[str]:
    return frozenset(sentence for passage in passages(text) for sentence in passage.sentences)


def unsaid(text: str, *said: Collection[str]) -> str:
    """The part of a text that is not already in `said`, with the headings that it is under."""
    kept, above = list[Passage](), list[Passage]()
    for passage in passages(text):
        while above and above[-1].depth >= passage.depth:
            above.pop()
        if all(any(sentence in some for some in said) for sentence in passage.sentences):
            above.append(passage)
        else:
            kept += [*above, passage]
            above.clear()
    return "\n".join(passage.text for passage in kept).strip().removeprefix(f"{_RULE}\n").strip()


class Text:
    """A prompt that grows as other texts are added to it, without repeating sentences."""

    def __init__(self, start: str) -> None:
        self.has_grown = False
        self._parts, self._said = list[str](), set[str]()
        self._open_fence, self._has_sections = "", False
        self._append(start.strip())

    def __str__(self) -> str:
        return "".join(self._parts)

    def add(self, new: str) -> None:
        """Add a text, unless all of it is there already.

        If most of it is there, it is a revision, and only its new lines are added. Otherwise it is
        added whole, because a line may mean something else under another heading.
        """
        if not (news := unsaid(new, self._said)):
            return
        added = new if 2 * len(news) > len(new) else news
        # An open block of code, or the last section, would take in what follows it.
        if self._open_fence:
            self._parts.append(f"\n{self._open_fence}")
        if self._has_sections and not added.startswith("# "):
            self._parts.append(f"\n\n{_RULE}")
        self._parts.append("\n\n" * any(self._parts))
        self._append(added)
        self.has_grown = True

    def _append(self, text: str) -> None:
        found = [*passages(text)]
        self._parts.append(text)
        self._said.update(sentence for passage in found for sentence in passage.sentences)
        self._open_fence = found[-1].open_fence if found else ""
        self._has_sections = any(passage.depth <= _BODY for passage in found)
