"""Parse the comments that Greptile could not post inline, each listed under its file."""

import re
from collections.abc import Iterator

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.labels import in_badges
from reviews.formats.bots.layouts.layout import NOTICE, SUMMARY, UNREAD, Layout, entry, found
from reviews.formats.bots.layouts.places import Place, linked, printed
from reviews.formats.bots.pieces import Piece

_OPENING = re.compile(
    r"\A(?:(?:<h[23]>|#{2,3} )Greptile (?:Overview|Summary)|<!-- greptile_"
    r"|<details>\s*+<summary>Additional Comments \([0-9]{1,6}\)</summary>\s*+\*\*`)"
)
_SECTION = re.compile(
    r"(?:<summary>(?:<h[23]>)?|^#{2,3} |^<h[23]>)(Additional Comments|Comments Outside Diff)"
    r"(?: \(([0-9]{1,6})\))?(?:</h[23]>)?(?:</summary>)?",
    re.MULTILINE,
)
_SECTION_END = re.compile(r"^<!-- /greptile_", re.MULTILINE)
_HEAD = re.compile(
    r"(?:\A\s*+|^---\n\n?)\*\*`(?P<path>[^`\n]++)`\*\*(?:, line (?P<lines>[0-9-]{1,21}))?"
    r"|^[0-9]{1,4}\. (?:`(?P<listed_path>[^`\n]++)`(?:, line (?P<listed_lines>[0-9-]{1,21}))?"
    r"(?= *+(?:\n|\(\[link))"
    r"|General comment)",
    re.MULTILINE,
)
_LINK = re.compile(r" *+\(\[link\]\(([^\n]*+)")
_LINES_IN_PROMPT = re.compile(r"^ {0,8}Path: [^\n]*+\n {0,8}Line: ([0-9:-]{1,21})", re.MULTILINE)
_INDENT = re.compile(r"^ {1,3}", re.MULTILINE)
_SUMMARY = re.compile(
    r"Greptile (?:Overview|Summary)|^<sub>[0-9]{1,6} files? reviewed|^<!-- greptile_"
    r"|Confidence Score: [0-5]/5",
    re.MULTILINE,
)
_NOTICE = re.compile(r"\s*+(?:<!-- greptile-status|Want your agent to iterate on Greptile)")
_FREE_FINDINGS = re.compile(
    r"^(?:#{2,4} |<h[234]>|\*\*)(?!No )[^\n]{0,30}\b(?:issues|concerns|problems)\b[^\n]{0,20}$",
    re.MULTILINE | re.IGNORECASE,
)


def read(post: Piece) -> Body:
    entries: list[Entry] = []
    announced = 0
    for heading, after in post.after_each(_SECTION):
        announced += int(heading[2] or 1)
        entries += _entries(heading[1], after.before(_SECTION_END))
    if announced:
        return found("greptile-comments", entries, announced)
    if _NOTICE.match(post.bare):
        return NOTICE
    is_summary = _SUMMARY.search(post.bare) and not _FREE_FINDINGS.search(post.bare)
    return SUMMARY if is_summary else UNREAD


def _entries(section: str, inside: Piece) -> Iterator[Entry]:
    """Yield a section's findings. Its end marker is ignored, since Greptile leaves stray ones."""
    for head, after in inside.after_each(_HEAD):
        said, commit = after.until_closed(), ""
        if link := _LINK.match(said.bare):
            said, commit = said[link.end() :], (linked(link[1]) or Place()).commit
        prompt = _LINES_IN_PROMPT.search(said.text)
        lines = head["lines"] or head["listed_lines"] or (prompt[1] if prompt else "")
        path = inside.group(head, "path") or inside.group(head, "listed_path")
        place = printed(path, lines).at(commit)
        text = said.text if head["path"] else _INDENT.sub("", said.text)
        yield entry(text, section, place, in_badges(said.with_folds_hidden()))


LAYOUT = Layout("greptile", _OPENING, read)
