"""Make borrowed text safe to post: it mentions nobody, runs nothing and loads nothing.

Forges disagree about where code starts and ends, so nothing here relies on a code span. An
invisible break is put into each sequence that a forge would act on, and can be taken out again.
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
    """The text as it will read back from a comment: fences are bare, and each is closed."""
    lines = text.replace(BREAK, "").strip().splitlines()
    bare = ["```" if _FENCE.fullmatch(line) else line for line in lines]
    return "\n".join([*bare, *["```"] * (bare.count("```") % 2)]).strip()


def paragraphs(text: str) -> str:
    lines, is_code = [], False
    for line in plain(text).split("\n"):
        is_code ^= line == "```"
        lines.append(line if line == "```" else _broken(_IN_CODE if is_code else _IN_PROSE, line))
    return "\n".join(lines)


def line(text: str, most: int = 500) -> str:
    words = " ".join(text.split())
    return _broken(_IN_PROSE, words if len(words) <= most else f"{words[:most]}…")


def code(text: str) -> str:
    return "`{}`".format(line(text).replace("`", "'"))


def can_be_fenced(text: str) -> bool:
    """Code that people will commit must not be altered, so it is left out unless it is harmless."""
    return not _IN_CODE.search(text.replace("\r", "\n"))


def _broken(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(rf"\g<0>{BREAK}", text)
