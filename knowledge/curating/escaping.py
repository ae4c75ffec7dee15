"""Escape text for a Markdown file, so that it shows and copies exactly as it was written."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt

_CODE_SPAN = re.compile(r"((?<![`\\])`[^`\n]{1,2000}`(?!`))")
_BOLD = re.compile(r"(?<![^\s(])\*\*(?=\w)([^*\n]{1,200})\*\*(?![\w/*])")
_LINK = re.compile(r"(?<![\w\]])!?\[([^\[\]\n]{0,200})\]\(([^()\s]{1,500})\)")
# An underscore inside a word is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<~$]|&(?=#?\w{1,32};)|(?<![^\W_])_|_(?![^\W_])")
# A forge makes a link of these however they are escaped, except in code.
_LINKED = re.compile(r"(?i)@\w|://|www\.")
_WORD = re.compile(r"[!-~]+")
_BLOCK_START = re.compile(r"^(\d{1,9})(?=[.)](?: |$))|^(?=[-+=:>#])")
_ACTIVE = re.compile(r"(\\.)|<(?=[A-Za-z/!?])(?!https?://[^\s<>]{1,2000}>)|!(?=\[)")
_OWN_LINK = re.compile(r"(?<=\]\()/[^()\s/][^()\s]{0,2000}(?=\))")

_blocks = MarkdownIt("commonmark", {"html": False}).disable("inline")


def code(text: str) -> str:
    ticks = _ticks(text, 1)
    space = " " * ("`" in text)
    return f"{ticks}{space}{' '.join(text.split())}{space}{ticks}"


def fenced(text: str, language: str = "") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text.strip(chr(10))}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def words(text: str) -> str:
    """Escape someone else's text as one line of Markdown. Only code spans stay as markup."""
    pieces = _CODE_SPAN.split(" ".join(text.split()))
    parts = [p if n % 2 else _WORD.sub(_word, _unmarked(p)) for n, p in enumerate(pieces)]
    line = ""
    for part in filter(None, parts):
        # Two code spans that touch would be read as one with other limits.
        line += " " * (line.endswith("`") and part.startswith("`")) + part
    return _BLOCK_START.sub(lambda start: f"{start[0]}\\", line)


def _unmarked(text: str) -> str:
    return _LINK.sub(r"\1 (\2)", _BOLD.sub(r"\1", text))


def _word(found: re.Match[str]) -> str:
    """Escape one word. A path, URL or mention becomes code, which needs no backslashes."""
    word = found[0]
    core = word.lstrip("(\"'").rstrip(".,;:!?)\"'")
    is_path = bool(re.search(r"\w[/.]|[/.]\w", core)) and _MARKUP.search(core)
    if not (is_path or _LINKED.search(word)):
        return _MARKUP.sub(r"\\\g<0>", word)
    if not is_path and not _LINKED.search(core):
        return code(word)
    before, _, after = word.partition(core)
    return before + code(core) + after


def quoted(text: str) -> str:
    """Escape someone else's Markdown: keep paragraphs, lists and code, but no link or HTML."""
    blocks, bullet = [], ""
    for token in _blocks.parse(text):
        if token.type in ("fence", "code_block"):
            language = re.match(r"[\w+-]{0,20}", token.info.strip())
            blocks.append(fenced(token.content, language[0] if language else ""))
        elif token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "- "
        elif token.type == "inline" and token.content:
            blocks.append(bullet + words(token.content))
            bullet = ""
    return "\n\n".join(blocks)


def own_markdown(text: str, link: Callable[[str], str]) -> str:
    """Prepare a maintainer's Markdown for the file. HTML becomes text, and images become links.

    `link` turns a path on this site into a full URL. Headings are moved two levels down, below the
    guide's own.
    """
    lines, is_code = re.split(r"\r\n?|\n", text), set[int]()
    for token in _blocks.parse(text):
        start, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            is_code.update(range(start, end))
        elif token.type == "heading_open" and token.markup.startswith("#"):
            lower = "#" * min(6, len(token.markup) + 2)
            lines[start] = lines[start].replace(token.markup, lower, 1)
    if _blocks.parse(f"{text}\n\n.")[-1].type == "fence":
        is_code.add(len(lines))
        lines.append(_blocks.parse(text)[-1].markup)

    def prose(piece: str) -> str:
        piece = _OWN_LINK.sub(lambda path: link(path[0]) or "#", piece)
        return _ACTIVE.sub(lambda found: found[1] or f"\\{found[0]}", piece)

    return "\n".join(
        line
        if number in is_code
        else "".join(p if n % 2 else prose(p) for n, p in enumerate(_CODE_SPAN.split(line)))
        for number, line in enumerate(lines)
    ).strip("\n")
