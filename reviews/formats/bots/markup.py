"""Separate a comment's visible text from its collapsed sections and its suggested change."""

import html
import re
from dataclasses import dataclass

_TOKEN = re.compile(
    r"^[ \t]*+(?P<fence>`{3,}+|~{3,}+)(?P<info>[^`\n]*+)$|`[^`\n]++`|<!--|</?details\b[^<>]*+>",
    re.MULTILINE | re.IGNORECASE,
)
_RUNS = {
    "`": re.compile(r"(```+)([ \t]*+$)?", re.MULTILINE),
    "~": re.compile(r"(~~~+)([ \t]*+$)?", re.MULTILINE),
}
_TAG = re.compile(
    r"</?(?:a|b|i|p|br|hr|em|strong|su[bp]|img|picture|source|div|span|summary|h\d|ins|ul|li|pre"
    r"|code|blockquote|d[ld]|table|t[rdh]|[a-z]+_[a-z_]+)(?:\s[^<>]*)?/?>"
    r"|!\[[^\[\]\n]*\]\([^()\n]*\)"
)
# No character has so long a number, and Python refuses to convert thousands of digits.
_NO_CHARACTER = re.compile(r"&(?=#[0-9]{20})")


@dataclass(frozen=True)
class Parts:
    """A comment's visible text, its collapsed text, and the code that it suggests."""

    visible: str
    folded: str
    replacement: str
    """The first `suggestion` block, folded or not."""


def split(body: str) -> Parts:
    visible: list[str] = []
    folded: list[str] = []
    suggestions: list[str] = []
    depth = position = 0
    while token := _TOKEN.search(body, position):
        into = folded if depth else visible
        into.append(_plain(body[position : token.start()]))
        position = token.end()
        if fence := token["fence"]:
            start, end = _closing(fence, body, position)
            if token["info"].strip().startswith("suggestion"):
                suggestions.append(body[position:start].strip("\n").rstrip())
            else:
                into.append(body[token.start() : end])
            position = end
        elif token[0] == "<!--":
            end = body.find("-->", position) % (len(body) + 1)
            folded.append(f"{body[position:end].strip()}\n")
            position = end + 3
        elif token[0].startswith("`"):
            into.append(token[0])
        else:
            depth = max(0, depth + (-1 if token[0][1] == "/" else 1))
    (folded if depth else visible).append(_plain(body[position:]))
    return Parts(_tidy(visible), _tidy(folded), next(iter(suggestions), ""))


def _closing(fence: str, body: str, position: int) -> tuple[int, int]:
    """Find the fence that closes a code block, or else the end of the text."""
    for run in _RUNS[fence[0]].finditer(body, position):
        if run[2] is not None and len(run[1]) >= len(fence):
            return run.span()
    return len(body), len(body)


def _plain(text: str) -> str:
    if "<" not in text and "&" not in text and "![" not in text:
        return text
    bare = _TAG.sub(lambda tag: "`" if "code>" in tag[0] else "", text)
    return html.unescape(_NO_CHARACTER.sub("&amp;", bare))


def _tidy(pieces: list[str]) -> str:
    return re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", "".join(pieces)).strip()
