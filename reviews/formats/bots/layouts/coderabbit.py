"""CodeRabbit: a fold for each section, in it one for each file, and in that the entries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reviews.domain.findings.bodies import Body, Entry
from reviews.formats.bots.layouts.layout import NOTICE, SUMMARY, UNREAD, Layout, entry, words
from reviews.formats.bots.layouts.places import Place, printed
from reviews.formats.bots.pieces import HIDDEN, Piece

MAX_DEPTH = 4

_OPENING = re.compile(
    r"\A(?:\*\*Actionable comments posted: "
    r"|<!-- This is an auto-generated (?:comment|reply)[^\n]{0,60}?(?i:coderabbit)"
    r"|> \[!CAUTION\]\s*+> (?:Some comments are outside the diff|Inline review comments failed)"
    r"|<details>\s*+<summary>[^<\n]{0,20}(?:Nitpick|Duplicate|Outside diff range) comments \()"
)
_REPLY = re.compile(r"^<!-- This is an auto-generated reply by CodeRabbit", re.MULTILINE)
_OWN = re.compile(
    r"^(?:\*\*Actionable comments posted: |<!-- This is an auto-generated comment)"
    r"|<summary>[^<\n]{0,20}Review (?:details|info)",
    re.MULTILINE,
)
_COUNTED = re.compile(r" \(([0-9]{1,6})\)\Z")
_FINDINGS = re.compile(r"nitpick|outside|duplicate|critical|major|minor|trivial|other|failed to")
_SEVERITY = re.compile(r"(Nitpick|Critical|Major|Minor|Trivial) comments")
_LINES_IN_NAME = re.compile(r"-[0-9]{1,10}-[0-9]{1,10}\Z")
# Comments that failed to post have no backticks. Nor has a linter's output, which has no title.
_HEAD = re.compile(
    r"^(?:Line range hint\s)?(?:`([0-9]{1,10}(?:-[0-9]{1,10})?)`:"
    r"|([0-9]{1,10}(?:-[0-9]{1,10})?):(?= ?[_*\n\0]))|\A<blockquote>\s*+([0-9]{1,10}-[0-9]{1,10}):",
    re.MULTILINE,
)
_LABELS = re.compile(r"\s*+(_[^_\n]{1,80}_(?: \| _[^_\n]{1,80}_){0,5}) *+(?:\n|\Z)")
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
    entries = tuple(one for section in sections for one in section.entries)
    in_part = any(section.announced > len(section.entries) for section in sections)
    if entries or in_part:
        return Body("coderabbit-review", entries=entries, read_in_part=in_part)
    return SUMMARY if _OWN.search(post.bare) else UNREAD


def _best_reading(post: Piece) -> list[_Section]:
    """A model writes the entries, and may leave a fold or a fence open. The counts show that."""
    best = list(_sections(post))
    if _adds_up(best) and post.bare.count("<details") == post.bare.count("</details>"):
        return best
    for bare in post.bare, post.text:
        frame = _LOOSE_FOLD.sub(lambda tag: HIDDEN * len(tag[0]), bare)
        other = list(_sections(Piece(post.text, frame)))
        if _read(other) > _read(best) and all(len(s.entries) <= s.announced for s in other):
            best = other
    return best


def _adds_up(sections: list[_Section]) -> bool:
    return all(section.announced == len(section.entries) for section in sections)


def _read(sections: list[_Section]) -> int:
    return sum(len(section.entries) for section in sections)


def _sections(piece: Piece, depth: int = 0) -> Iterator[_Section]:
    for fold in piece.folds():
        title, count = _counted(fold.summary.text)
        name = words(title)
        if count is None or "comments" not in name.lower().split():
            if depth < MAX_DEPTH:
                yield from _sections(fold.inside, depth + 1)
        elif not name.startswith("Additional"):
            # A section with a new name may be praise, so it is reported and not read.
            is_known = _FINDINGS.search(name.lower())
            yield _Section(count, list(_entries(name, fold.inside)) if is_known else [])


def _counted(summary: str) -> tuple[str, int | None]:
    summary = summary.strip()
    count = _COUNTED.search(summary)
    return (summary[: count.start()], int(count[1])) if count else (summary, None)


def _entries(section: str, inside: Piece) -> Iterator[Entry]:
    for file in inside.folds():
        path = printed(_LINES_IN_NAME.sub("", _counted(file.summary.text)[0])).path
        for head, said in file.inside.with_folds_hidden().after_each(_HEAD):
            yield _entry(section, printed(path, head[1] or head[2] or head[3]), said)


def _entry(section: str, place: Place, said: Piece) -> Entry:
    labels = []
    if line := _LABELS.match(said.bare):
        labels, said = [words(label) for label in line[1].split("|")], said[line.end() :]
    if severity := _SEVERITY.fullmatch(section):
        labels.append(severity[1])
    text = said.text.strip().removesuffix("</blockquote>").rstrip().removesuffix("\n---")
    # The analysis comes before the title.
    start = len(said.bare) - len(said.bare.lstrip(f"{HIDDEN} \n"))
    if (analysis := said.text[:start].strip()).startswith("<details"):
        text = f"{text.removeprefix(analysis).strip()}\n\n{analysis}"
    return entry(text, section, place, labels, is_repeat=section.startswith("Duplicate"))


LAYOUT = Layout("coderabbit", _OPENING, read)
