"""Make text from a model or a person safe to post on a forge.

Safe text cannot mention anyone, run a quick action or load an image. A zero-width character is put
into each sequence that a forge would act on, and `plain` takes it out again. Forges disagree about
where code starts and ends, so nothing here relies on a code span.
"""

import re

from reviews.formats.bots.own import BREAK

_FENCE = re.compile(r" {0,3}(?:`{3,}+[^`]*+|~{3,}+.*+)")
_QUICK_ACTION = r"^[^\S\n]*(?=/[A-Za-z_])"
# Each match ends where a break belongs.
_IN_CODE = re.compile(rf"{_QUICK_ACTION}|<(?=!--)|`(?=``)|~(?=~~)", re.MULTILINE)
_IN_PROSE = re.compile(
    rf"{_IN_CODE.pattern}|@|<(?=[A-Za-z/!?])|[!\[](?=\[)|&(?=#|commat)|\$(?=\$)|>(?=>>)",
    re.MULTILINE,
)


def plain(text: str) -> str:
    """Normalise text to the form in which it reads back from a posted comment.

    Code fences lose their language, and an unclosed fence is closed.
    """
    lines = text.replace(BREAK, "").strip().splitlines()
    bare = ["```" if _FENCE.fullmatch(line) else line for line in lines]
    return "\n".join([*bare, *["```"] * (bare.count("```") % 2)]).strip()


def paragraphs(text: str) -> str:
    """Make text of several lines safe, changing as little as possible inside code blocks."""
    lines, is_code = [], False
    for line in plain(text).split("\n"):
        is_code ^= line == "```"
        lines.append(line if line == "```" else _broken(_IN_CODE if is_code else _IN_PROSE, line))
    return "\n".join(lines)


def line(text: str, most: int = 500) -> str:
    """Make text safe, on one line that is cut after `most` characters."""
    words = " ".join(text.split())
    return _broken(_IN_PROSE, words if len(words) <= most else f"{words[:most]}…")


def code(text: str) -> str:
    return "`{}`".format(line(text).replace("`", "'"))


def can_be_fenced(text: str) -> bool:
    """Whether this code can be posted unchanged in a code block.

    People commit a suggestion as it is, so an unsafe one is left out rather than altered.
    """
    return not _IN_CODE.search(text.replace("\r", "\n"))


def _broken(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(rf"\g<0>{BREAK}", text)
