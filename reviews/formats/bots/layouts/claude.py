"""Parse Claude Code's review: a numbered list, with permalinks under each finding."""

import re
from collections.abc import Iterator

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.layouts.layout import (
    NOTICE,
    SUMMARY,
    UNREAD,
    Layout,
    entry,
    folded,
    found,
    titled,
)
from reviews.formats.bots.layouts.places import linked
from reviews.formats.bots.pieces import Piece

SECTION = "Code review"

_OPENING = re.compile(
    r"\A#{2,3} Code review\s*+(?:Found [0-9]{1,6} issues?\b|No issues found\. Checked for)"
)
_HEADING = re.compile(
    r"^#{2,3} Code [Rr]eview\s*+(?:Found ([0-9]{1,6}) issues?\b|No issues found)", re.MULTILINE
)
_FOOTER = re.compile(
    r"^(?:[^\n]{0,20}Generated with \[Claude Code\]|<sub>- If this code review)", re.MULTILINE
)
_NUMBER = re.compile(r"^(?:\*\*|#{3,4} )?([0-9]{1,4})\. ", re.MULTILINE)
_ADDRESS = re.compile(r"https?://[^\s<>]++")
_LINK_LINE = re.compile(r"^ {0,8}https?://\S++ *+$", re.MULTILINE)
_NOTICE = re.compile(r"\A\s*+\**+Claude (?:Code is working|encountered an error)")


def read(post: Piece) -> Body:
    heading = _HEADING.search(post.bare)
    if not heading:
        return NOTICE if _NOTICE.match(post.bare) else UNREAD
    if not heading[1]:
        return SUMMARY
    announced = int(heading[1])
    entries = map(_entry, _items(post[heading.end() :].before(_FOOTER), announced))
    return found("claude-review", entries, announced)


def _items(listed: Piece, announced: int) -> Iterator[Piece]:
    """Split the numbered list into findings. A number out of sequence is part of a finding."""
    starts: list[re.Match[str]] = []
    for number in _NUMBER.finditer(listed.bare):
        if int(number[1]) == len(starts) + 1 <= announced:
            starts.append(number)
    for index, start in enumerate(starts, 1):
        end = starts[index].start() if index < len(starts) else None
        item = listed[start.end() : end]
        yield Piece(f"**{item.text}", f"**{item.bare}") if start[0].startswith("*") else item


def _entry(item: Piece) -> Entry:
    places = [place for url in _ADDRESS.findall(item.bare) if (place := linked(url))]
    # A finding may first cite the rule that it breaks. Its own place stands on a line alone.
    links = [link.strip() for link in _LINK_LINE.findall(item.bare)]
    place = next(filter(None, map(linked, links)), None) or next(iter(places), None)
    words = _LINK_LINE.sub("", item.text).strip().removesuffix("---")
    return entry(titled("", words, folded("Links", "\n\n".join(links))), SECTION, place)


LAYOUT = Layout("claude", _OPENING, read)
