"""Recognise a command to the pull-request bot, so that it is not mistaken for a reply."""

import re
from typing import NamedTuple

_COMMAND = re.compile(r"[\s\ufeff]*+/ocr(?:[^\S\n]++(\w{1,20}+)[:：,]?|(?=\s|\Z))", re.IGNORECASE)
# "Quote reply" puts the comment that is answered first.
_QUOTE = re.compile(r"(?:\s*+>[^\n]*+)*+")


class Command(NamedTuple):
    """A `/ocr WORD text` command that someone posted in a comment."""

    word: str
    """In lower case. Empty for `/ocr` alone."""
    text: str


def command_in(body: str) -> Command | None:
    """Return the command that starts this comment. A mentioned or quoted one does not count."""
    start = quote.end() if (quote := _QUOTE.match(body)) else 0
    found = _COMMAND.match(body, start)
    return Command((found[1] or "").lower(), body[found.end() :].strip()) if found else None
