"""The two layouts that only Qodo's service writes: its Compliance Guide and its Code Review."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.labels import in_badges, words
from reviews.formats.bots.layouts.layout import SUMMARY, UNREAD, entry, folded, found, titled
from reviews.formats.bots.layouts.places import Place, linked, printed
from reviews.formats.bots.layouts.pr_agent_html import prose, rounds
from reviews.formats.bots.pieces import Fold, Piece, piece_of

_GROUP = re.compile(r"<td colspan=.2.><strong>([^<\n]{1,80})</strong>")
_ANCHOR = re.compile(r"""<a href=["']([^"'\n]*+)["']>([^\n]{0,300}?)</a>""")
_PASSED = re.compile(r"^\*\*Status:\*\* Passed", re.MULTILINE)
_AFTER_FINDING = re.compile(r"<details|^> Learn more", re.MULTILINE)

_BANNER_OR_TITLE = re.compile(
    r"^<img [^<>]*+>|<summary>\s{0,8}[0-9]{1,4}\\?\. ([^\n]{0,600}?)</summary>", re.MULTILINE
)
_COUNT = re.compile(
    r"(?:Bugs|Rule violations|Requirement gaps|Skill insights|UX issues) \(([0-9]{1,6})\)</code>"
)
_CODE_LINK = re.compile(
    r"^ ?<code>\[([^\n]+)\[([LR]?[0-9]{1,10}[-LR0-9]{0,12})\]\]\(", re.MULTILINE
)
_PERMALINK = re.compile(r"/blob/([0-9a-f]{40})/")
_NOTHING = re.compile(r"no issues found|Check back in a few minutes|went wrong", re.IGNORECASE)


def read_compliance(post: Piece) -> Body:
    entries = (
        one
        for piece, commit in rounds(post)
        for group, rows in piece.after_each(_GROUP)
        for fold in rows.folds()
        for one in _failed_check(group[1], fold, commit)
    )
    return found("qodo-compliance", entries) if _GROUP.search(post.bare) else UNREAD


def _failed_check(group: str, fold: Fold, commit: str) -> Iterator[Entry]:
    """Yield a compliance row as a finding if it links to code and did not pass."""
    inside = fold.inside
    links = ((link, linked(link[1])) for link in _ANCHOR.finditer(inside.bare))
    link, place = next(((link, place) for link, place in links if place), (None, None))
    if not link or not place or _PASSED.search(inside.bare):
        return
    after = inside[link.end() :].before(_AFTER_FINDING)
    code = "\n\n".join(one.inside.text.strip() for one in inside.folds())
    if link[2].startswith("<strong>"):
        title, said = inside.group(link, 2), after.text.removeprefix(":")
    else:
        before = inside[: link.start()].before(_AFTER_FINDING).text
        title = fold.summary.text
        said = before.replace("<b>Description:</b>", "").rstrip().removesuffix("<strong>")
    labels = ["security"] if group.startswith("Security") else []
    yield entry(titled(title, prose(said), folded("Code", code)), group, place.at(commit), labels)


def read_review(post: Piece) -> Body:
    post = post.with_folded_quotes_opened()
    by_round = [list(_numbered(piece, commit)) for piece, commit in rounds(post)]
    counts = _COUNT.findall(post.bare.partition("<details")[0])
    # The header counts only the findings of the newest round that are still open.
    in_part = sum(map(int, counts)) > len(by_round[0])
    if any(by_round) or in_part:
        entries = (one for entries in by_round for one in entries)
        return replace(found("qodo-review", entries), read_in_part=in_part)
    return SUMMARY if counts or _NOTHING.search(post.bare) else UNREAD


def _numbered(piece: Piece, commit: str) -> Iterator[Entry]:
    severity: list[str] = []
    for head, after in piece.after_each(_BANNER_OR_TITLE):
        if head[1] is None:
            severity = in_badges(piece_of(head[0]))[:1]
        else:
            yield _finding(piece.group(head, 1), after.until_closed(), severity, commit)


def _finding(heading: str, inside: Piece, severity: list[str], commit: str) -> Entry:
    title, tags = _title_and_tags(heading)
    is_settled = "Resolved" in tags or ("<s>" in heading and "Dismissed" not in tags)
    place = Place()
    if link := _CODE_LINK.search(inside.bare):
        place = printed(link[1], link[2])
    # A finding stays in the post as later rounds come, and its evidence names its own commit.
    if evidence := _PERMALINK.search(inside.bare):
        place = place.at(evidence[1])
    said, rest = "", []
    for fold in inside.folds():
        if words(fold.summary.text) == "Description":
            said = fold.inside.text
        else:
            rest.append(inside.text[fold.start : fold.end])
    text = titled(title, prose(said or inside.before(_AFTER_FINDING).text), *rest)
    labels = [tag for tag in tags if tag not in ("Resolved", "Dismissed", "New")]
    mark = "Resolved" if is_settled else ""
    return entry(text, "Code Review by Qodo", place.at(commit), [*labels, *severity], mark=mark)


def _title_and_tags(heading: str) -> tuple[str, list[str]]:
    """Split a heading into its title and its tags, which are trailing `<code>` spans."""
    tags: list[str] = []
    while (heading := heading.rstrip()).endswith("</code>"):
        rest, opened, tag = heading.removesuffix("</code>").rpartition("<code>")
        if not opened or not (name := words(tag)) or name == tag or " " not in tag:
            break
        heading = rest
        tags.insert(0, name)
    return heading, tags
