"""Parse Copilot's review body: suppressed comments, and those that its last review missed."""

import re
from collections.abc import Iterator

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.labels import in_badges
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
from reviews.formats.bots.layouts.places import path_and_lines
from reviews.formats.bots.pieces import HIDDEN, Piece

_OPENING = re.compile(
    r"\A(?:<!-- ccr-overview|Copilot reviewed [0-9]{1,6} out of"
    r"|## Pull [Rr]equest [Oo]verview\b(?s:.*?)"
    r"(?:\nCopilot reviewed [0-9]|<summary>Comments suppressed due to low))"
)
_SECTION = re.compile(
    r"(?:<summary[^<>]{0,80}>(?:<strong>|<b>)?|^#{2,4} )(?:([0-9]{1,6}) )?"
    r"(Comments suppressed due to low confidence|Suppressed comments|Previously missed)"
    r"[a-z ]{0,20}(?:\(([0-9]{1,6})\))?(?:</strong>|</b>)?(?:</summary>)?",
    re.MULTILINE | re.IGNORECASE,
)
_SECTION_END = re.compile(
    r"^(?:#{2,3} |- \*\*(?:Files reviewed|Comments generated|Review effort))", re.MULTILINE
)
_HEAD = re.compile(
    r"^\*\*(?:([^\n]+:[0-9-]{1,21})\*\* {0,4}\n{1,2}(?:[*-] )?|Previously missed \()", re.MULTILINE
)
_PLACE = re.compile(r"\s*+`([^`\n]++)` *+\n")
_SUMMARY = re.compile(
    r"^(?:#{2,3} (?:Pull request overview|Copilot review overview|PR overview|Reviewed Changes)"
    r"|Copilot reviewed [0-9]|<!-- ccr-overview"
    r"|### [^\n]{0,12}(?:Changes recommended|Approv|Needs a closer look"
    r"|[a-z ]{0,8}ready to approve))",
    re.MULTILINE | re.IGNORECASE,
)
_NOTICE = re.compile(
    r"\A\s*+(?:Copilot (?:encountered an error|was unable|wasn.{1,3}t able)"
    r"|@[\w-]++ I.{1,3}ve opened a new pull request)"
)


def read(post: Piece) -> Body:
    entries: list[Entry] = []
    announced = 0
    for heading, after in post.after_each(_SECTION):
        section, inside = heading[2].capitalize(), after.until_closed()
        announced += int(heading[1] or heading[3] or 0)
        entries += list(_bulleted(section, inside)) or _in_folds(section, inside)
    if entries or announced:
        return found("copilot-review", entries, announced)
    if _SECTION.search(post.bare):
        return UNREAD
    return SUMMARY if _SUMMARY.search(post.bare) else NOTICE if _NOTICE.match(post.bare) else UNREAD


def _bulleted(section: str, inside: Piece) -> Iterator[Entry]:
    for head, said in inside.with_folds_hidden().before(_SECTION_END).after_each(_HEAD):
        if head[1]:
            yield entry(_with_excerpt_folded(said), section, path_and_lines(inside.group(head, 1)))


def _with_excerpt_folded(said: Piece) -> str:
    """Collapse the code block after a comment, which only quotes the current code."""
    start = said.bare.rstrip().rfind("\n") + 1
    last = said[start:]
    if not start or last.bare.strip(f"{HIDDEN}\n ") or last.text.startswith("```suggestion"):
        return said.text
    return f"{said.text[:start]}\n{folded('Code', last.text)}"


def _in_folds(section: str, inside: Piece) -> Iterator[Entry]:
    for fold in inside.folds():
        head = _PLACE.match(fold.inside.bare)
        place = path_and_lines(fold.inside.group(head, 1)) if head else None
        text = titled(fold.summary.text, fold.inside.text[head.end() if head else 0 :])
        yield entry(text.replace("\u200b", ""), section, place, in_badges(fold.summary))


LAYOUT = Layout("copilot", _OPENING, read)
