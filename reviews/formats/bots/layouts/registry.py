"""Split a review body or a conversation comment into the findings that it holds."""

import re
from dataclasses import replace

from reviews.domain.findings.bodies import Body
from reviews.formats.bots.known import bot_of
from reviews.formats.bots.layouts import (
    claude,
    codeant,
    coderabbit,
    codex,
    copilot,
    greptile,
    ocr,
    pr_agent,
    sourcery,
    summaries,
)
from reviews.formats.bots.layouts.layout import NOTICE, UNREAD, Layout
from reviews.formats.bots.layouts.places import without_branch
from reviews.formats.bots.pieces import piece_of

LAYOUTS = (
    summaries.OWN,
    coderabbit.LAYOUT,
    copilot.LAYOUT,
    # It comes before PR-Agent, whose heading it uses.
    codeant.LAYOUT,
    pr_agent.LAYOUT,
    greptile.LAYOUT,
    sourcery.LAYOUT,
    claude.LAYOUT,
    codex.LAYOUT,
    ocr.LAYOUT,
    summaries.GEMINI,
    summaries.CURSOR,
    summaries.CUBIC,
    summaries.DEVIN,
    summaries.ELLIPSIS,
    summaries.JULES,
)

_HIDDEN_START = re.compile(r"\A(?:\s*+<!--[^<>]*+>)*+\s*+")


def split(body: str, author: str = "", branch: str = "") -> Body:
    """Split a post into its findings.

    A known bot's post is read with that bot's layout. For any other login, the start of the post
    chooses the layout. `branch` is the pull request's branch, which links on GitLab and Gitea put
    just before the path.
    """
    if not body.strip():
        return Body("empty")
    bot = bot_of(author, is_bot=False)
    if bot and bot.marker:
        layout = next((one for one in LAYOUTS if one.marker == bot.marker), None)
    else:
        layout = layout_opening(body)
    if not layout and not bot:
        return UNREAD
    post = piece_of(without_branch(body, branch) if "/" in branch else body)
    read = layout.read(post) if layout else UNREAD
    if not read.layout and summaries.is_quota_notice(post):
        read = NOTICE
    return replace(read, marker=layout.marker if layout else "")


def layout_opening(body: str) -> Layout | None:
    """The layout that the post starts with, if any.

    Only the start counts, so that a post that quotes a bot is not mistaken for the bot's own.
    """
    text = body.replace("\r\n", "\n").lstrip("\ufeff \t\n")
    for start in text, _HIDDEN_START.sub("", text):
        for layout in LAYOUTS:
            if layout.opening.match(start):
                return layout
    return None
