"""Which lines of one Markdown text another says already, however either is wrapped."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

_FENCE = re.compile(r"^\s*+(```|~~~)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?: |$)")
_BULLET = re.compile(r"^\s*+(?:[-*+]|\d{1,3}[.)])\s++")
_ENDS = ".!?:。！？："
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?:]) |(?<=[。！？：]) ?")
_BODY = 7


class Passage(NamedTuple):
    """A heading, a block of code, a table, or lines up to the end of a sentence or list item."""

    text: str
    """With the empty lines before it."""
    depth: int
    """It belongs under the nearest passage before it that is less deep."""

    @property
    def sentences(self) -> list[str]:
        text = self.text.strip()
        if _FENCE.match(text) or text[0] == "|":
            return [" ".join(text.split())]
        marker = _BULLET.match(text) or _HEADING.match(text)
        plain = " ".join(text[marker.end() if marker else 0 :].split())
        return [sentence for sentence in _BETWEEN_SENTENCES.split(plain) if sentence]


def passages(text: str) -> Iterator[Passage]:
    lines, fence, last = list[str](), "", ""
    for line in text.split("\n"):
        if fence:
            fence = "" if line.lstrip().startswith(fence) else fence
        else:
            if last and not _continues(last, line):
                yield _passage(lines)
                lines = []
            fence = found[1] if (found := _FENCE.match(line)) and line.count(found[1]) < 2 else ""
        lines.append(line)
        last = line.strip() or fence
    if last:
        yield _passage(lines)


def _continues(last: str, line: str) -> bool:
    if last[0] == "|" or line.lstrip().startswith("|"):
        return last[0] == line.lstrip()[:1]
    starts = not line.strip() or any(p.match(line) for p in (_FENCE, _HEADING, _BULLET))
    return not (starts or last[-1] in _ENDS or _FENCE.match(last) or _HEADING.match(last))


def _passage(lines: list[str]) -> Passage:
    text, first = "\n".join(lines), next(line for line in lines if line.strip())
    if heading := _HEADING.match(first):
        return Passage(text, len(heading[1]))
    leads_in = text.rstrip()[-1] in ":：" and not _BULLET.match(first)
    return Passage(text, _BODY + 2 * (len(first) - len(first.lstrip())) + (not leads_in))


def sentences_of(texts: Iterable[str]) -> set[str]:
    return {s for text in texts for passage in passages(text) for s in passage.sentences}


def unsaid(text: str, *said: Collection[str]) -> str:
    """The passages with a sentence that is not said, under their headings and lead-ins."""
    kept, above = list[Passage](), list[Passage]()
    for passage in passages(text):
        while above and above[-1].depth >= passage.depth:
            above.pop()
        if all(any(sentence in some for some in said) for sentence in passage.sentences):
            above.append(passage)
        else:
            kept += [*above, passage]
            above.clear()
    return "\n".join(passage.text for passage in kept).strip()


def joined(held: str, new: str) -> str:
    """Both texts. If most of the new one is held, it is a revision, and only its news is added.

    Otherwise it is added whole, since a line may mean something else under another heading.
    """
    news = unsaid(new, sentences_of([held]))
    return "\n\n".join(filter(None, [held.strip(), new if 2 * len(news) > len(new) else news]))
