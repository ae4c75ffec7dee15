"""PR-Agent's Reviewer Guide: an HTML table, or plain headings where a forge shows no HTML."""

import re
from collections.abc import Iterator

from reviews.domain.findings.bodies import Body, Entry
from reviews.domain.findings.taxonomy import category_of
from reviews.formats.bots.layouts.layout import entry, folded, found, titled
from reviews.formats.bots.layouts.places import Place, linked
from reviews.formats.bots.layouts.pr_agent_html import prose, rounds
from reviews.formats.bots.pieces import Piece

_ROW = re.compile(
    r"(?:<td>[^<\n]{0,40}<strong>|^### (?:[^\s]{1,20} )?)"
    r"(Security concerns|Recommended (?:focus )?areas for review|Key issues to review)"
    r"(?:</strong>)?:?",
    re.MULTILINE,
)
_ROW_END = re.compile(r"</td>\s{0,4}</tr>|^### ", re.MULTILINE)
_HEAD = re.compile(
    r"(?:<details><summary>|^- \[[ x]\] )?"
    r"""<a href=(?:'(?P<url>[^'\n]*+)'|"(?P<quoted_url>[^"\n]*+)")>"""
    r"<strong>(?P<title>[^\n]{0,200}?)</strong></a>"
    r"|^\[\*\*(?P<markdown_title>[^\n]{0,200}?)\*\*\]\((?P<markdown_url>[^\n]*)\)$"
    r"|(?<=\n\n)<strong>(?P<unlinked_title>[^\n]{0,200}?)</strong><br>",
    re.MULTILINE,
)
_PLAIN_HEAD = re.compile(r"^\*\*([^*\n]{1,200})\*\*$", re.MULTILINE)
_CONCERN = re.compile(r"(?:<strong>|\*\*)([^\n]{1,200}?):?(?:</strong>|\*\*)")
_SUMMARY_END = re.compile("</summary>")


def read(post: Piece) -> Body:
    entries: list[Entry] = []
    rows = 0
    for piece, commit in rounds(post):
        for heading, after in piece.after_each(_ROW):
            row = after.before(_ROW_END)
            if heading[1] == "Security concerns":
                entries += _concern(heading[1], row, commit)
            else:
                areas = list(_areas(heading[1], row, commit))
                entries += areas
                rows += bool(not areas and prose(row.text).strip("# \n"))
    return found("pr-agent-guide", entries, len(entries) + rows)


def _concern(section: str, row: Piece, commit: str) -> Iterator[Entry]:
    text = prose(row.text)
    if text.rstrip(".").lower() not in ("", "no", "none"):
        if title := _CONCERN.match(text):
            text = titled(title[1], text[title.end() :])
        yield entry(text, section, Place(commit=commit), ["security"])


def _areas(section: str, row: Piece, commit: str) -> Iterator[Entry]:
    if not _HEAD.search(row.bare):
        for head, said in row.after_each(_PLAIN_HEAD):
            yield _area(section, row.group(head, 1), said, Place(commit=commit))
    for head, said in row.after_each(_HEAD):
        title = (
            row.group(head, "title")
            or row.group(head, "markdown_title")
            or row.group(head, "unlinked_title")
        )
        place = linked(head["url"] or head["quoted_url"] or head["markdown_url"] or "") or Place()
        yield _area(section, title, said, place.at(commit))


def _area(section: str, title: str, said: Piece, place: Place) -> Entry:
    words = said.before(_SUMMARY_END).text
    code = said[len(words) + len("</summary>") :].until_closed().text
    text = titled(title, prose(words), folded("Code", code))
    return entry(text, section, place, [title] if category_of(title[:200]) else [])
