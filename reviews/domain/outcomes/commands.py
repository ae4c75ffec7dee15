"""Tell a command to the pull-request bot from a reply."""

import re
from typing import NamedTuple

_COMMAND = re.compile(r"[\s\ufeff]*+/ocr(?:[^\S\n]++(\w{1,20}+)[:：,]?|(?=\s|\Z))", re.IGNORECASE)
# "Quote reply" puts the comment that is answered first.
_QUOTE = re.compile(r"(?:\s*+>[^\n]*+)*+")


class Command(NamedTuple):
    word: str
    """In lower case. Empty for `/ocr` alone."""
    text: str


def command_in(body: str) -> Command | None:
    """A command starts its comment, so one that is only mentioned or quoted is not obeyed."""
    start = quote.end() if (quote := _QUOTE.match(body)) else 0
    found = _COMMAND.match(body, start)
    return Command((found[1] or "").lower(), body[found.end() :].strip()) if found else None
