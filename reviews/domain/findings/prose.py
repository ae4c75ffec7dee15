"""Convert a comment's Markdown to plain sentences, in English or Chinese.

Titles and quoted reasons are made from these. Start with `paragraphs_of`.
"""

import re
from collections.abc import Iterator
from html import unescape
from itertools import pairwise

from reviews.domain.quoting import shortened

MAX_READ_CHARS = 6000
CODE = "[…]"
"""The placeholder for a code block that is left out."""
# A line this long that the next one continues was wrapped by its author's editor.
_WRAPPED_CHARS = 50

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<details\b.*?(?:</details>|\Z)", re.DOTALL)
# GitHub draws this as a box. It looks like a quotation, but the words are the author's own.
_ALERT = re.compile(r"^> ?\[![A-Z]{3,9}\]\r?((?:\n>.*+){0,30})", re.MULTILINE)
_FENCE = re.compile(r"(?:`{3,}+|~{3,}+)(?=[^`]*+$)")
_NOT_SAID = re.compile(r">|&gt;|\||[-=*_ ]{3,}+$|\[[^\[\]]{1,80}\]: ")
_MARKER = re.compile(r"(?:#{1,6} +|[-*+•] +|\d{1,2}(?:[.)] +|、)|\[[ xX]\] +)++")
_SPAN = r"```[^`]{1,300}```|``[^`]{1,300}(?:`[^`]{1,300}){0,4}``|`[^`]{1,300}`"
_TARGET = r"\([^()]{0,1000}+(?:\([^()]{0,200}+\)[^()]{0,200}+){0,3}\)"
_LABEL = r"[^\[\]]{0,300}+(?:\[[^\[\]]{0,80}+\][^\[\]]{0,80}+){0,3}"
_INLINE = re.compile(
    rf"(?P<code>{_SPAN})"
    rf"|\[?!\[{_LABEL}\]{_TARGET}(?:\]{_TARGET})?|\[\^\w{{1,20}}\]|~~[^~]{{1,300}}~~"
    # After a name, as in `handlers[i](event)`, brackets are code unless a URL follows.
    rf"|(?:(?<![A-Za-z0-9_\])])|(?=\[{_LABEL}\]\(http))"
    rf"\[(?P<label>{_LABEL})\](?:{_TARGET}|\[[\w -]{{0,40}}\])"
    r"|<?(?P<address>https?://[^\s<>\u3000-\u9fff\uff00-\uffef]++)>?"
    r"|\\(?P<escaped>[!-/:-@\[-_{-~])"
    r"|(?P<tag></?(?:a|b|i|p|br|hr|em|strong|su[bp]|img|div|span|h\d|kbd|tt|code|ul|li|summary)"
    r"(?:\s[^<>]{0,1000})?/?>)"
    r"|(?<!\S):(?:[a-z][a-z_]{0,29}|[+-]1):(?!\S)|&#?\w{2,8};"
)
_EMPHASIS = re.compile(
    rf"{_SPAN}|(?<![A-Za-z0-9_*/\\])(\*{{1,3}}+|_(?!_)|__(?![a-z_]{{1,40}}__))(?![\s/])"
    r"(.{1,300}?)(?<![\s/*\\])\1(?![A-Za-z0-9_*/])"
)
_BREAK = re.compile(
    rf"{_SPAN}|\([^()]{{1,200}}\)|（[^（）]{{1,200}}）|“[^“”]{{1,120}}”|(?<!\S)\"[^\"]{{1,120}}\""
    r"|(?P<end>[.!?]{1,9}[\"'”’)]?(?= )|[。！？]{1,9}[”）]?|[!?]{1,9}(?=[\u4e00-\u9fff]))"
)
_ABBREVIATION = re.compile(r"e\.?g|i\.?e|vs|cf|approx|resp|incl|esp|w\.?r\.?t|a\.k\.a|ex|fig|mr|dr")


def unmarked(line: str) -> str:
    """Remove the links, tags and emphasis from one line. Code keeps its backticks."""
    bare = _EMPHASIS.sub(lambda found: found[2] or found[0], line)
    return " ".join(_INLINE.sub(_shown, bare).split())


def _shown(found: re.Match[str]) -> str:
    if code := found["code"]:
        return f"`{code.replace('`', '').strip()}`"
    if label := found["label"]:
        return _INLINE.sub(_shown, label)
    if tag := found["tag"]:
        if _is_talked_about(tag, found.string, found.end()):
            return tag
        return "`" if tag.endswith(("code>", "tt>")) else " " * tag.startswith("<br")
    is_entity = found[0].startswith("&")
    return unescape(found[0]) if is_entity else found["address"] or found["escaped"] or ""


def _is_talked_about(tag: str, line: str, end: int) -> bool:
    """Whether an HTML tag is part of the sentence, as in "The <img> has no alt text".

    It is if punctuation or a space follows it, and nothing closes it.
    """
    name = tag[1:-1].partition(" ")[0].rstrip("/")
    if name.startswith("/") or name in ("br", "hr") or "//" in tag or tag == line.strip():
        return False
    return line[end : end + 1] in " .,;:!?)，。" and f"</{name}>" not in line[end:]


def paragraphs_of(markdown: str) -> Iterator[str]:
    """Yield each heading, list item and paragraph as one line, without quoted replies."""
    return filter(None, map(unmarked, _blocks(markdown[:MAX_READ_CHARS])))


def _blocks(text: str) -> Iterator[str]:
    block, fence, is_open = "", "", False
    shown = _ALERT.sub(lambda box: box[1].replace("\n>", "\n"), _HIDDEN.sub("", text))
    for previous, line in pairwise(["", *map(str.strip, shown.splitlines())]):
        was_open, is_open = is_open, False
        was_cited = previous.startswith(">") and block.startswith("“")
        if fence:
            fence = "" if line.endswith(fence) else fence
        elif opening := _FENCE.match(line):
            yield block
            block, fence = CODE, opening[0]
        elif line.startswith(">") and block.endswith((":", "：")):
            # A quotation after a colon is the author's own argument, so it is kept.
            yield block
            block = f"“{line.lstrip('> ')}”"
        elif line.startswith(">") and was_cited:
            block = f"{block[:-1]} {line.lstrip('> ')}”"
        elif line and not _NOT_SAID.match(line):
            marker = _MARKER.match(line)
            if was_open and not marker and (line[0].islower() or block.endswith(",")):
                block = f"{block} {line}"
            else:
                yield block
                block = line[marker.end() :] if marker else line
            is_open = (
                line[0] != "#"
                and line[-1] not in ":;{}"
                and (len(line) > _WRAPPED_CHARS or line[-1] == ",")
            )
    yield block


def plain_text(markdown: str) -> str:
    return " ".join(paragraphs_of(markdown))


def sentences_of(markdown: str) -> Iterator[str]:
    return (sentence for line in paragraphs_of(markdown) for sentence in sentences_in(line))


def sentences_in(paragraph: str) -> Iterator[str]:
    """Split a paragraph into sentences.

    It never splits inside code, brackets or a quotation, or after an abbreviation.
    """
    start = 0
    for found in _BREAK.finditer(paragraph):
        if found["end"] and _ends_a_sentence(found):
            yield paragraph[start : found.end()].strip()
            start = found.end()
    if rest := paragraph[start:].strip():
        yield rest


def _ends_a_sentence(stop: re.Match[str]) -> bool:
    before = stop.string[max(0, stop.start() - 8) : stop.start()]
    word = before.rpartition(" ")[2].lstrip("([").lower()
    if not word and before and stop[0].startswith("."):
        return stop[0] == "."
    if stop[0] == "." and _ABBREVIATION.fullmatch(word):
        return False
    may_go_on = stop[0].startswith("..") or word == "etc"
    return not may_go_on or stop.string[stop.end() :][:2].strip().isupper()


def joined(sentences: list[str]) -> str:
    """Join sentences into one text.

    No space follows Chinese punctuation, and a line break follows a sentence with no end mark.
    """
    gaps = dict.fromkeys("。！？：，", "") | dict.fromkeys(".!?:,]”", " ")
    text = "".join(one + gaps.get(one[-1], "\n") for one in sentences if one)
    return text.replace(f"\n{CODE}", f" {CODE}").strip()


def clipped(text: str, most: int) -> str:
    """Shorten a text to `most` characters, and avoid cutting just inside brackets or code."""
    if len(text) <= most:
        return text
    kept = shortened(text, most)[:-1]
    opened = [kept.rfind(a) for a, b in ("()", "（）") if kept.count(a) > kept.count(b)]
    if not text.startswith(kept):
        opened.append(kept.rfind("`", 0, -1))
    whole = (at for at in opened if at > most // 2 and kept.count("`", 0, at) % 2 == 0)
    return kept[: min(whole, default=None)].rstrip(",;:，；： ") + "…"
