"""Split a review body or a conversation comment into the findings that it holds."""

import re
from dataclasses import replace

from reviews.domain.findings.bodies import Body
from reviews.formats.bots.known import bot_of
from reviews.formats.bots.layouts import coderabbit
from reviews.formats.bots.layouts.layout import UNREAD, Layout
from reviews.formats.bots.pieces import piece_of

LAYOUTS = (coderabbit.LAYOUT,)

_HIDDEN_START = re.compile(r"(?:\s*+<!--[^<>]*+>)*+\s*+")


def split(body: str, author: str = "") -> Body:
    """A known bot is read by its own layout, and any other login by how the post starts."""
    if not body.strip():
        return Body("empty")
    bot = bot_of(author)
    if bot and bot.marker:
        layout = next((one for one in LAYOUTS if one.marker == bot.marker), None)
    else:
        layout = layout_opening(body)
    return replace(layout.read(piece_of(body)), marker=layout.marker) if layout else UNREAD


def layout_opening(body: str) -> Layout | None:
    """Only the start counts, so that a post that quotes or pastes a bot is not taken for it."""
    text = body.lstrip("\ufeff \t\r\n")
    for start in text, _HIDDEN_START.sub("", text, count=1):
        for layout in LAYOUTS:
            if layout.opening.match(start):
                return layout
    return None
