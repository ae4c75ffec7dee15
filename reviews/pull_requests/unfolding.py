"""Turn the HTML in a post into plain Markdown, because pages show any tag as text."""

import re

from reviews.formats.bots import markup

_FENCE = re.compile(r"[ \t>]*+(`{3,}+|~{3,}+)([^`]*+)")
_CODE_OR_BLOCK_TAG = re.compile(
    r"(`[^`]++`)|</?(details|summary|blockquote|table|t(?:head|body|[rdh])|[uo]l|li|p|br|h\d)"
    r"(?:\s[^<>]*+)?/?>",
    re.IGNORECASE,
)
_CELLS = "td", "th"


def unfolded(body: str) -> str:
    """All that a reader could see on the forge, in order, with every fold open."""
    lines, fence = [], ""
    for line in body.replace("\r\n", "\n").split("\n"):
        found = _FENCE.fullmatch(line)
        if fence:
            is_end = found and found[1].startswith(fence) and not found[2].strip()
            fence = "" if is_end else fence
        elif found:
            # `markup.split` would take a suggestion out of the text.
            fence, line = found[1], line.replace("suggestion", "", 1)
        else:
            # Without its tags, an indented line would be taken for code.
            line = line.lstrip() if line.lstrip().startswith("<") else line
            line = _CODE_OR_BLOCK_TAG.sub(_space_for, line)
        lines.append(line)
    return markup.split("\n".join(lines)).visible


def _space_for(found: re.Match[str]) -> str:
    return found[1] or (" " if found[2].lower() in _CELLS else "\n")
