"""Parse CodeAnt's posts. It writes PR-Agent's tables, one of them under the same heading."""

import re
from dataclasses import replace

from reviews.domain.findings.bodies import Body
from reviews.formats.bots.layouts import pr_agent_guide, pr_agent_suggestions
from reviews.formats.bots.layouts.layout import NOTICE, UNREAD, Layout
from reviews.formats.bots.pieces import Piece

_OPENING = re.compile(
    r"\A(?:CodeAnt AI (?:is|finished) (?:reviewing your|running (?:the|Incremental))"
    r"|## [^\n]{0,12}CodeAnt AI[^\n]{0,12}Review Status|## Nitpicks[^\n]{0,12}\s*+<table>"
    r"|## PR Code Suggestions(?s:.*?)\nWhy it matters\? )"
)
_SUGGESTIONS = re.compile(r"^## PR Code Suggestions", re.MULTILINE)
_GUIDE = re.compile(r"^## (?:Nitpicks|Pull Request Feedback|PR Reviewer Guide)", re.MULTILINE)
_NOTICE = re.compile(
    r"\A\s*+(?:CodeAnt AI (?:is |finished |Incremental review)|### Thanks for using CodeAnt"
    r"|## [^\n]{0,12}CodeAnt AI[^\n]{0,12}Review Status|## \**+Sequence Diagram)"
)


def read(post: Piece) -> Body:
    if _SUGGESTIONS.search(post.bare):
        body = pr_agent_suggestions.read(post)
    elif _GUIDE.search(post.bare) and "<table>" in post.bare:
        body = pr_agent_guide.read(post)
    else:
        return NOTICE if _NOTICE.match(post.bare) else UNREAD
    return replace(body, layout=body.layout.replace("pr-agent", "codeant"))


LAYOUT = Layout("codeant", _OPENING, read)
