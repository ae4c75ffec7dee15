"""Parse CodeRabbit's review body, which nests collapsed sections: section, file, findings.

Since 2026 a section may instead be a bold heading, with a collapsed section for each finding.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.labels import first_line, one_line, words
from reviews.formats.bots.layouts.layout import NOTICE, SUMMARY, UNREAD, Layout, entry
from reviews.formats.bots.layouts.places import Place, path_and_lines, printed
from reviews.formats.bots.pieces import HIDDEN, Fold, Piece, piece_of

MAX_DEPTH = 4

_OPENING = re.compile(
    r"\A(?:\*\*Actionable comments posted: |<!-- coderabbit-"
    r"|<!-- This is an auto-generated (?:comment|reply)[^\n]{0,60}?(?i:coderabbit)"
    r"|> \[!CAUTION\]\s*+> (?:Some comments are outside the diff|Inline review comments failed)"
    r"|> \[!NOTE\]\s*+> Due to the large number of review comments"
    r"|<details>\s*+<summary>[^<\n]{0,20}(?:Nitpick|Duplicate|Outside diff range) comments \()"
)
_REPLY = re.compile(r"^<!-- This is an auto-generated reply by CodeRabbit", re.MULTILINE)
_OWN = re.compile(
    r"^(?:\*\*Actionable comments posted: |<!-- This is an auto-generated comment|<!-- coderabbit-)"
    r"|<summary>[^<\n]{0,20}Review (?:details|info)",
    re.MULTILINE,
)
_COMMIT = re.compile(r"\bbetween [0-9a-f]{40} and ([0-9a-f]{40})\b")
_BOLD_HEADING = re.compile(r"^(?:> )?\*\*([^*\n]++)\*\* *+$", re.MULTILINE)
_COUNTED = re.compile(r"(?: \(([0-9]{1,6})\)|: ([0-9]{1,6}))\Z")
_SECTION = re.compile(r"[A-Z][a-z, ]{0,80}\bcomments\b[a-z ]{0,40}|Comments failed to post")
_FINDINGS = re.compile(r"nitpick|outside|duplicate|critical|major|minor|trivial|other|failed to")
_SEVERITY = re.compile(r"(Nitpick|Critical|Major|Minor|Trivial) comments")
_LINES_IN_NAME = re.compile(r"-[0-9]{1,10}-[0-9]{1,10}\Z")
_FRAME = ("<blockquote>", "<dl>", "<dd>", "<br>")
_FRAME_START = re.compile(rf"(?:\s|{'|'.join(_FRAME)})*+")
# Comments that failed to post have no backticks. Nor has a linter's output, which has no title.
_HEAD = re.compile(
    r"^(?:Line range hint\s)?(?:`([0-9]{1,10}(?:-[0-9]{1,10})?)`:"
    r"|([0-9]{1,10}(?:-[0-9]{1,10})?):(?= ?[_*\n\0]))|\A([0-9]{1,10}-[0-9]{1,10}):",
    re.MULTILINE,
)
_OWN_PLACE = re.compile(r"`([^`\n]++)`:? *+\n")
_BETWEEN_ENTRIES = "</blockquote></details>", "\n---\n\n`"
_LOOSE_FOLD = re.compile(
    r"<details>(?!\s*+<summary>[^<\n]*+</summary><blockquote>)|(?<!</blockquote>)</details>"
)


@dataclass(frozen=True)
class _Section:
    announced: int
    entries: list[Entry]


def read(post: Piece) -> Body:
    if _REPLY.search(post.bare):
        return NOTICE
    post = post.with_folded_quotes_opened()
    sections = _best_reading(post)
    commit = named[1] if (named := _COMMIT.search(post.bare)) else ""
    entries = tuple(replace(one, commit=commit) for part in sections for one in part.entries)
    in_part = any(section.announced > len(section.entries) for section in sections)
    if entries or in_part:
        return Body("coderabbit-review", entries=entries, read_in_part=in_part)
    return SUMMARY if _OWN.search(post.bare) else UNREAD


def _best_reading(post: Piece) -> list[_Section]:
    """Parse the sections, allowing for a `<details>` tag or a fence that the model left open.

    Such a post is parsed again by its outer structure alone. The counts that it prints decide which
    result is right.
    """
    best = list(_sections(post))
    is_balanced = post.bare.count("<details") == post.bare.count("</details>")
    ran_over = any(post.text.count(sign) != post.bare.count(sign) for sign in _BETWEEN_ENTRIES)
    if is_balanced and not ran_over:
        return best
    for bare in post.bare, post.text:
        frame = _LOOSE_FOLD.sub(lambda tag: HIDDEN * len(tag[0]), bare)
        other = list(_sections(Piece(post.text, frame)))
        if _read(other) > _read(best) and all(len(s.entries) <= s.announced for s in other):
            best = other
    return best


def _read(sections: list[_Section]) -> int:
    return sum(len(section.entries) for section in sections)


def _sections(piece: Piece, depth: int = 0) -> Iterator[_Section]:
    for heading, after in piece.with_folds_hidden().after_each(_BOLD_HEADING):
        if named := _section_name(heading[1]):
            inside = piece[heading.end() : heading.end() + len(after.text)]
            yield from _section(*named, inside, has_files=False)
    for fold in piece.folds():
        if named := _section_name(fold.summary.text):
            yield from _section(*named, fold.inside, has_files=True)
        elif depth < MAX_DEPTH:
            yield from _sections(fold.inside, depth + 1)


def _section_name(heading: str) -> tuple[str, int] | None:
    title, count = _counted(heading)
    name = words(title)
    is_inline = name == "Actionable comments posted"
    return (name, count) if count and _SECTION.fullmatch(name) and not is_inline else None


def _counted(heading: str) -> tuple[str, int]:
    heading = one_line(heading)
    count = _COUNTED.search(heading)
    return (heading[: count.start()], int(count[1] or count[2])) if count else (heading, 0)


def _section(name: str, count: int, inside: Piece, *, has_files: bool) -> Iterator[_Section]:
    if name.startswith("Additional"):
        return
    # A section with a new name may be praise, so it is reported and not read.
    folds = inside.folds() if _FINDINGS.search(name.lower()) else ()
    entries = (one for fold in folds for one in _entries(name, fold, has_files))
    yield _Section(count, [one for one in entries if one.text])


def _entries(section: str, fold: Fold, may_be_file: bool) -> Iterator[Entry]:
    frame = _FRAME_START.match(fold.inside.bare)
    inside = fold.inside[frame.end() if frame else 0 :]
    if not _HEAD.match(inside.bare) and (own := _OWN_PLACE.match(inside.bare)):
        yield _entry(section, path_and_lines(inside.group(own, 1)), inside.text[own.end() :])
    elif may_be_file:
        path = printed(_LINES_IN_NAME.sub("", _counted(fold.summary.text)[0])).path
        for head, said in inside.with_folds_hidden().after_each(_HEAD):
            yield _entry(section, printed(path, head[1] or head[2] or head[3]), said.text)


def _entry(section: str, place: Place, text: str) -> Entry:
    labels, text = first_line(text)
    if severity := _SEVERITY.fullmatch(section):
        labels.append(severity[1])
    for end in "</blockquote>", "</dl>", "</dd>", "\n---":
        text = text.strip().removesuffix(end)
    # The analysis is folded, and comes before the title.
    if text.startswith("<details") and (analysis := next(piece_of(text).folds(), None)):
        text = f"{text[analysis.end :].strip()}\n\n{text[: analysis.end]}"
    return entry(text, section, place, labels, is_repeat=section.startswith("Duplicate"))


LAYOUT = Layout("coderabbit", _OPENING, read)
