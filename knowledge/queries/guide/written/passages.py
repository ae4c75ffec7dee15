"""Cut Markdown, reStructuredText or plain text into paragraphs and list items, each in context."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

# A longer paragraph is an essay, and its markup is never parsed.
MAX_PASSAGE_CHARS = 1200
MAX_COMMAND_CHARS = 70
MOST_TOKENS = 8000
# A heading or a lead-in is read again for each passage under it.
CONTEXT_CHARS = 80

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark")
_UNDERLINE = re.compile(r"([~^*+#\"'=-])\1{2,}+[ \t]*+")
_ROLE = re.compile(r":[a-z:]{2,20}:(?=`)")
_RST_LINK = re.compile(r"(?<!`)`([^`<]{1,200}+)(?:<[^`>]{1,300}+>`_{0,2}|`__?)")
# People put one labelled statement on each line, which Markdown runs together.
_NEXT_LABEL = re.compile(
    r"\n(?=\*\*[^*\n]{1,40}(?:[:：]\*\*|\*\*[:：]))|(?<=[a-z])\n(?=[\u4e00-\u9fff])"
)
# MkDocs' callouts, which CommonMark reads as the start of a paragraph.
_CALLOUT = re.compile(r"(?:!!!|\?\?\?\+?) [^\n]*+\n?")
_ONLY_A_LINK = re.compile(r"\[[^][]*+\]\([^()]*+\)")
_BOX = re.compile(r"\[[ xX]?\]\s*+")
_CHINESE_BREAK = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff])")
_ORNAMENT = re.compile("[\u2600-\u27bf\u2b50\ufe0f\U0001f000-\U0001faff]")
_FORBIDS = ("❌", "🚫", "⛔", "✗", "✘")


@dataclass(frozen=True)
class Passage:
    """One paragraph or list item of a file, with the headings above it."""

    text: str
    """Plain, on one line, with code between backticks."""
    line: int
    headings: tuple[str, ...] = ()
    lead: str = ""
    """For a list item, the sentence or the item that introduces its list."""
    is_item: bool = False
    is_step: bool = False
    """An item of a numbered list."""
    is_box: bool = False
    is_crossed_out: bool = False
    """Marked as an example of what not to do."""


def passages(text: str, is_markdown: bool = True) -> list[Passage]:
    """Cut a file into passages. Tables, bare links, quotations, comments and code are left out."""
    text = text.replace("\xa0", " ")
    tokens = _BLOCKS.parse(text if is_markdown else "\n".join(_as_markdown(text.split("\n"))))
    found, headings, lists = list[Passage](), dict[int, str](), list[tuple[str, bool]]()
    last, quoted = "", 0
    for at, token in enumerate(tokens[:MOST_TOKENS]):
        if token.type == "heading_open":
            depth, last = int(token.tag[1]), ""
            headings = {d: title for d, title in headings.items() if d < depth}
            headings[depth] = _ends(_plain(tokens[at + 1].content))
        elif token.type.endswith("_list_open"):
            lists.append((_ends(last) if lists or _leads_in(last) else "", token.tag == "ol"))
        elif token.type.endswith("_list_close"):
            lists.pop()
            last = ""
        elif token.tag == "blockquote":
            quoted += token.nesting
        elif token.type == "paragraph_open" and token.map and not quoted:
            source = _NEXT_LABEL.split(tokens[at + 1].content)[0]
            box = _BOX.match(source)
            marker = box or _CALLOUT.match(source)
            last = _plain(source[marker.end() if marker else 0 :])
            is_text = last and not _ONLY_A_LINK.fullmatch(source)
            if is_text and (not lists or tokens[at - 1].type == "list_item_open"):
                lead, is_step = lists[-1] if lists else ("", False)
                passage = Passage(
                    _completed(last, tokens[at + 3 : at + 4]),
                    line=token.map[0] + 1,
                    headings=tuple(headings.values()),
                    lead=lead,
                    is_item=bool(lists),
                    is_step=is_step,
                    is_box=bool(box),
                    is_crossed_out=source.startswith(_FORBIDS),
                )
                found.append(passage)
    return found


def _ends(text: str) -> str:
    is_long = len(text) > 2 * CONTEXT_CHARS
    return f"{text[:CONTEXT_CHARS]} {text[-CONTEXT_CHARS:]}" if is_long else text


def _leads_in(text: str) -> bool:
    return text.endswith((":", "：")) or (len(text) < 40 and not text.endswith((".", "。", "!")))


def _completed(text: str, following: Sequence[Token]) -> str:
    """Append the short command that follows a sentence ending in a colon."""
    for token in following:
        code = token.content.strip().removeprefix("$ ")
        is_short = 0 < len(code) <= MAX_COMMAND_CHARS and not {*"\n`"} & {*code}
        if token.tag == "code" and is_short and text.endswith((":", "：")):
            return f"{text.rstrip(':：')}: `{code}`"
    return text


def _plain(source: str) -> str:
    if len(source) > MAX_PASSAGE_CHARS:
        return ""
    pieces = []
    source = _CHINESE_BREAK.sub("", source)
    for token in _INLINE.parseInline(source)[0].children or ():
        if token.type == "code_inline":
            pieces.append(f"`{token.content.replace('`', '')}`")
        elif token.type == "text":
            # Markdown does not end bold text between Chinese punctuation and a letter.
            pieces.append(_ORNAMENT.sub("", token.content).replace("**", ""))
        elif token.type == "html_inline" and not token.content.startswith(("<!", "</", "<a ")):
            pieces.append(token.content)
        elif token.type.endswith("break"):
            pieces.append(" ")
    # A link by reference stays in brackets, because its target is defined outside the passage.
    text = re.sub(r"(?<![\w`])\[([^][`]{1,80}+)\]\[[^][]{0,80}+\]", r"\1", "".join(pieces))
    return " ".join(text.split())


def _as_markdown(lines: list[str]) -> Iterator[str]:
    """Convert reStructuredText or plain text to Markdown, keeping the line numbers."""
    levels, skipped_below = list[str](), None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        indent = len(line) - len(line.lstrip())
        if skipped_below is not None and (not line.strip() or indent > skipped_below):
            yield ""
            continue
        skipped_below = indent if line.lstrip().startswith(".. ") else None
        if skipped_below is not None or _UNDERLINE.fullmatch(line):
            yield ""
        elif line.strip() and _UNDERLINE.fullmatch(following):
            levels += [following[0]] * (following[0] not in levels)
            yield f"{'#' * min(levels.index(following[0]) + 1, 6)} {line.strip()}"
        else:
            # A hash starts no heading here.
            line = line.replace("#", "\\#", re.match(r" {0,3}#(?!\. )", line) is not None)
            text = _RST_LINK.sub(lambda link: link[1].strip(), _ROLE.sub("", line))
            yield re.sub(r"^( {0,8})#\. ", r"\g<1>1. ", text).replace(
                "::", ":", text.endswith("::")
            )
