"""A one-line title for a comment that has none.

`title_of` is part of stored fingerprints, groupings and published mutes, so what it gives must
never change. People are shown `heading_of` instead.
"""

import re

from reviews.domain.findings.points import point_of as point_of
from reviews.domain.findings.prose import CODE, clipped, paragraphs_of, unmarked

MAX_TITLE_CHARS = 160

_MARKUP = re.compile(r"^[#>\s]+|\*\*|!\[[^\]]{0,200}\]\([^)]{0,500}\)")
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\(https?://[^)]{0,500}\)")


def title_of(markdown: str) -> str:
    title = _first_words(markdown[:2000])
    if len(title) <= MAX_TITLE_CHARS:
        return title
    cut = title.rfind(" ", MAX_TITLE_CHARS - 30, MAX_TITLE_CHARS)
    return title[: cut if cut > 0 else MAX_TITLE_CHARS - 1] + "…"


def _first_words(markdown: str) -> str:
    for line in markdown.split("\n"):
        # Most lines have no markup, and the patterns cost more than looking for it.
        if "](" in line:
            line = _LINK.sub(r"\1", _MARKUP.sub("", line))
        elif line[:1] in "#>" or line[0].isspace():
            line = _MARKUP.sub("", line)
        else:
            line = line.replace("**", "")
        if (line := line.strip()) and not line.startswith("```"):
            return line
    return ""


def below_title(text: str, title: str) -> str:
    """The text, less a first line that is just the title."""
    first, _, rest = text.partition("\n")
    return rest.strip() if first.strip("#* ") == title else text


def heading_of(markdown: str) -> str:
    """Return the start of a comment as plain text. Code is used only if there is no prose."""
    prose = (line for line in paragraphs_of(markdown) if line != CODE)
    return clipped(next(prose, "") or unmarked(title_of(markdown)), MAX_TITLE_CHARS)
