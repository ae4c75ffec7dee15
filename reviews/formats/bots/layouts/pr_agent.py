"""Parse the posts of PR-Agent, and of Qodo's service that is built on it."""

import re

from reviews.domain.findings.bodies import Body
from reviews.formats.bots.layouts import pr_agent_guide, pr_agent_suggestions, qodo
from reviews.formats.bots.layouts.layout import NOTICE, SUMMARY, UNREAD, Layout
from reviews.formats.bots.pieces import Piece

_OPENING = re.compile(
    r"\A(?:#{1,3} (?:Incremental )?PR (?:Reviewer Guide|Code Suggestions|Compliance Guide)"
    r"|## (?:PR Agent Walkthrough|Generating PR code suggestions)"
    r"|Failed to generate code suggestions for PR\s*+\Z"
    r"|<h[23]>(?:Code Review|PR Summary|Review Summary) by Qodo"
    r"|(?:#[^\n]*+\s*+)?<!-- pr-agent[:-]"
    r"|\*\*\[(?:Persistent (?:review|suggestions)|PR Description)\]\("
    r"|\*\*Suggestion:\*\* (?s:.*?), importance: [0-9]{1,2}\]\s*+<details><summary>\[)"
)
# Each group is named for its reader. An admin may rename a heading, and then the marker tells.
_KIND = re.compile(
    r"^(?:(?P<guide>#{1,3} (?:Incremental )?PR Reviewer Guide|<!-- pr-agent:review)"
    r"|(?P<suggestions>#{1,3} PR Code Suggestions|<!-- pr-agent:improve)"
    r"|(?P<compliance>#{1,3} PR Compliance Guide)"
    r"|(?P<review>(?:<h[23]>|#{2,3} )Code Review by Qodo)"
    r"|(?P<note>\A\*\*Suggestion:\*\* ))",
    re.MULTILINE,
)
_READERS = {
    "guide": pr_agent_guide.read,
    "suggestions": pr_agent_suggestions.read,
    "note": pr_agent_suggestions.read_note,
    "compliance": qodo.read_compliance,
    "review": qodo.read_review,
}
_SUMMARY = re.compile(
    r"\A\s*+(?:<h[23]>(?:PR|Review) Summary by Qodo|## (?:Title|PR Labels|PR Agent Walkthrough))"
)
_NOTICE = re.compile(
    r"\A\s*+(?:<h3>Qodo (?:is|reviews)|Preparing [\w ]{1,30}\.\.\.|## Generating PR |Failed to "
    r"|[*\[]{0,3}(?:Persistent (?:review|suggestions)|PR Description|Code review)\]\()"
)


def read(post: Piece) -> Body:
    if kind := _KIND.search(post.bare):
        return _READERS[kind.lastgroup or ""](post)
    return SUMMARY if _SUMMARY.match(post.bare) else NOTICE if _NOTICE.match(post.bare) else UNREAD


LAYOUT = Layout("pr-agent", _OPENING, read)
