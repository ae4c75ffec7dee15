"""Recognise the posts of bots that put every finding inline, so their posts hold none."""

import re

from reviews.domain.findings.bodies import Body
from reviews.formats.bots import own
from reviews.formats.bots.layouts.layout import NOTICE, SUMMARY, UNREAD, Layout
from reviews.formats.bots.pieces import Piece

MAX_NOTICE_CHARS = 1500

_QUOTA = re.compile(
    r"\b(?:(?:rate|usage|quota|tier|review|spend|credit) limits?|(?:daily|monthly) quota"
    r"|out of credits|(?:free )?trial (?:has )?(?:ended|expired)|reviews? (?:are |is )?paused)\b",
    re.IGNORECASE,
)
_ABOUT_ITSELF = re.compile(
    r"\b(?:you(?:.{1,3}ve| have) (?:reached|used|exceeded|hit)|upgrade|your (?:plan|trial|free)"
    r"|billing|try again|paid seat)",
    re.IGNORECASE,
)
_STRUCTURE = re.compile(r"^ {0,8}(?:[0-9]{1,3}\.|[-*]|#{1,4}) |\0|\b[Ll]ines? [0-9]", re.MULTILINE)
_GEMINI = re.compile(r"\A## Summary of Changes\s*+Hello [^\n]{0,80}Gemini Code Assist")
_GEMINI_SUMMARY = re.compile(
    r"\A\s*+(?:## (?:Code Review|Summary of Changes)|Hello [^\n]{0,80}Gemini Code Assist)"
)


def is_quota_notice(post: Piece) -> bool:
    """Whether a post says that the bot's quota ran out. A finding on rate limits does not."""
    is_short = len(post.bare) <= MAX_NOTICE_CHARS
    return is_short and bool(_QUOTA.search(post.bare) and _ABOUT_ITSELF.search(post.bare))


def _read_gemini(post: Piece) -> Body:
    """Classify a post by Gemini. A chat answer with lists or code may be a review, so is unread."""
    if _GEMINI_SUMMARY.match(post.bare):
        return SUMMARY
    return UNREAD if _STRUCTURE.search(post.bare) else NOTICE


def _only(marker: str, opening: re.Pattern[str], others: re.Pattern[str]) -> Layout:
    """Build a layout that has only summaries. `others` matches those with no distinct opening."""

    def read(post: Piece) -> Body:
        is_known = opening.match(post.bare.lstrip()) or others.search(post.bare)
        return SUMMARY if is_known else UNREAD

    return Layout(marker, opening, read)


# The findings that its summary lists are stored with their review.
OWN = Layout(own.NAME, own.OPENING, lambda _: SUMMARY)
GEMINI = Layout("gemini", _GEMINI, _read_gemini)
CURSOR = _only(
    "cursor",
    re.compile(
        r"\A(?:<!-- BUGBOT_REVIEW|Cursor Bugbot has reviewed your|Cursor Agent can help with)"
    ),
    re.compile(r"Bugbot reviewed your changes|about Cursor Agents|<!-- BUGBOT_(?:REVIEW|AUTOFIX)"),
)
CUBIC = _only(
    "cubic",
    re.compile(r"\A<!-- cubic:"),
    re.compile(
        r"(?:^cubic (?:found|reviewed)|issues? found\*{0,2} across"
        r"|[0-9] issues? found|No issues found)\b"
    ),
)
DEVIN = _only(
    "devin",
    re.compile(r"\A\*\*Devin Review\*\* found [0-9]"),
    re.compile(r"<!-- devin-review-badge|Devin AI Engineer|Devin Review: No Issues"),
)
# The drafts that it lists are those that it chose not to post.
ELLIPSIS = _only(
    "ellipsis",
    re.compile(r"\A> \[!\w{1,12}\]\n> [^\n]*+\n> <details>[^<]*+<summary>[^<]*+<ellipsistime>"),
    re.compile(r"Reviewed everything up to|(?:Reviewed|Incremental review on) [0-9a-f]{40}"),
)
JULES = _only(
    "jules",
    re.compile(r"\A\S{0,12} ?Jules, reporting for duty"),
    re.compile(r"I will only act on instructions from"),
)
