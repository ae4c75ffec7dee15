"""Identify the reviewer that wrote a comment, even under a login that several reviewers share."""

import re
from dataclasses import dataclass

from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import POSTS, CommentKind, CommentRecord
from reviews.domain.limits import MAX_NAME_CHARS
from reviews.formats.bots import own
from reviews.formats.bots.known import bot_marked, bot_of, is_shared, kind_of
from reviews.formats.bots.layouts.registry import layout_opening
from reviews.formats.bots.pieces import piece_of

NO_AUTHOR = "ghost"

# Each group is named for a marker. A sign starts a line, so one in a quote does not count.
_SURE = re.compile(
    r"^(?:(?P<ocr><!-- ocr-(?:summary|review-run|[0-9]{1,20}-))"
    r"|(?P<coderabbit><!-- This is an auto-generated (?:comment|reply) by CodeRabbit)"
    r"|(?P<cursor><!-- BUGBOT_(?:BUG_ID|REVIEW))"
    r"|(?P<devin><!-- devin-review-comment)"
    r"|(?P<pr_agent><!-- pr-agent[:-]))",
    re.MULTILINE,
)
_IMPORTANCE = re.compile(r", importance: [0-9]{1,2}\]$", re.MULTILINE)
_WEAK = re.compile(
    r"\s*+(?:(?P<ocr>!?\[[a-z]{1,20} · (?:critical|high|medium|low)\])"
    r"|(?P<coderabbit>_[^_\n]{0,16}(?:Potential issue|Refactor suggestion|Verification agent)_"
    r"|_[^_\n]{1,60}_ \| _[^_\n]{0,16}(?:Critical|Major|Minor|Trivial)_)"
    r"|(?P<gemini>!\[[\w-]{1,30}\]\(https://www\.gstatic\.com/codereviewagent/)"
    r"|(?P<codex>\*\*<sub><sub>!\[P[0-9] Badge\])"
    r'|(?P<cubic><!-- metadata:\{"confidence")'
    r'|(?P<greptile>(?:<a href="#">)?<img alt="P[0-9]" src="https://greptile)'
    r'|(?P<pr_agent><img src="[^"]{0,200}"[^<>]{0,40} alt="(?:Action required|Remediation rec)))'
)
_FOOTER = re.compile(
    r"^(?:(?P<greptile><details><summary>Prompt To Fix With AI)"
    r"|(?P<copilot>Copilot uses AI\. Check for mistakes))",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Speaker:
    """The reviewer that wrote a comment."""

    account: str
    """The login, or `LOGIN/MARKER` for one of the reviewers that share it."""
    name: str
    kind: ReviewerKind


def speaker_of(comment: CommentRecord) -> Speaker:
    login = comment.author or NO_AUTHOR
    if comment.kind == CommentKind.ANNOTATION:
        return Speaker(login, login, ReviewerKind.AI if bot_of(login) else ReviewerKind.TOOL)
    if stated := own.finding_in(comment.body):
        # As in the report of the same review, which is how the two are joined.
        name, is_rule = stated["by"][:MAX_NAME_CHARS], stated.get("kind") == ReviewerKind.TOOL
        return Speaker(name, name, ReviewerKind.TOOL if is_rule else ReviewerKind.AI)
    kind = kind_of(login, comment.is_bot)
    marker = comment.marker or _sure_marker(comment)
    guess = "" if marker else _weak_marker(comment, kind)
    if not (marker or guess) or not is_shared(login, comment.is_bot):
        return Speaker(login, login, kind)
    account = f"{login[: MAX_NAME_CHARS - len(marker) - 1]}/{marker}" if marker else login
    return Speaker(account, _name(marker or guess), ReviewerKind.AI)


def _sure_marker(comment: CommentRecord) -> str:
    body = comment.body
    if comment.kind in POSTS:
        layout = layout_opening(body)
        return layout.marker if layout else ""
    if body.startswith("**Suggestion:**") and _IMPORTANCE.search(body):
        return "pr-agent"
    sign = "<!--" in body and _SURE.search(piece_of(body).bare)
    return _marker(sign) if sign else ""


def _weak_marker(comment: CommentRecord, kind: ReviewerKind) -> str:
    """Guess the reviewer from the look of a comment.

    People paste what hosted bots say, so under a person's login only `ocr` is guessed. It is the
    only reviewer that posts with a person's token and no definite sign.
    """
    sign = _WEAK.match(comment.body)
    if not comment.author:
        sign = sign or _FOOTER.search(piece_of(comment.body).bare)
    marker = _marker(sign) if sign else ""
    return "" if comment.author and kind == ReviewerKind.HUMAN and marker != "ocr" else marker


def _marker(sign: re.Match[str]) -> str:
    return (sign.lastgroup or "").replace("_", "-")


def _name(marker: str) -> str:
    """Return the reviewer's usual name, so that its findings under any login count together."""
    bot = bot_marked(marker)
    return (bot and bot.name) or marker
