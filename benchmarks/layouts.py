"""Measure how many findings the layouts read from real review bodies.

It also counts the bots' inline comments from which a severity is read. The samples folder must hold
`threads/`, with the review bodies and their `expected.tsv` in `threads/bodies/`.
"""

import csv
import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from benchmarks.harness import print_table
from reviews.domain.findings.bodies import Body, Entry
from reviews.domain.findings.taxonomy import ReviewerKind, Severity
from reviews.formats import registry
from reviews.formats.bots.comment import read_comment
from reviews.formats.bots.known import usual_login
from reviews.formats.bots.layouts.registry import split

# What a section of `expected.tsv` is called in the post, where the two differ.
_SECTIONS = {
    "PR Compliance Guide": "Compliance",
    "PR Reviewer Guide: focus areas": "focus areas for review",
    "PR Reviewer Guide: security concerns": "Security concerns",
}


@dataclass(frozen=True)
class Row:
    """A section of a post, with what it should hold and what was read from it."""

    post: str
    bot: str
    section: str
    count: int
    path: str
    lines: str
    is_free_text: bool
    body: Body
    entries: list[Entry]

    @property
    def miss(self) -> str:
        if len(self.entries) != self.count:
            return f"{len(self.entries)} findings, not {self.count}"
        if not self.entries:
            return ""
        first = self.entries[0]
        digest = sha256(self.path.encode()).hexdigest()
        if first.path != self.path and first.path_digest != digest:
            return f"path {first.path or first.path_digest!r}, not {self.path!r}"
        numbers = [int(number) for number in self.lines.split("-") if number]
        lines = min(numbers, default=None), max(numbers, default=None)
        if (first.line_start, first.line_end) != lines:
            return f"lines {first.line_start}-{first.line_end}, not {self.lines!r}"
        return ""


def rows(samples: Path) -> list[Row]:
    folder = samples / "threads/bodies"
    with (folder / "expected.tsv").open(encoding="utf-8") as table:
        expected = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    bodies = {
        (name, id): split(text, usual_login(author))
        for name in {row["file"] for row in expected}
        for id, author, text in _posts(folder / name)
    }
    found = []
    for row in expected:
        body = bodies[row["file"], row["item_id"]]
        section = _SECTIONS.get(row["section"], row["section"]).lower()
        found.append(
            Row(
                post=f"{row['file']} {row['item_id']}".strip(),
                bot=row["bot"],
                section=row["section"],
                count=int(row["findings"]),
                path=row["first_path"],
                lines=row["first_lines"],
                is_free_text="free text" in row["note"],
                body=body,
                entries=[one for one in body.entries if one.section.lower().endswith(section)],
            )
        )
    return found


def unexpected(all_rows: list[Row]) -> list[tuple[str, Entry]]:
    """The entries in sections that the table does not list."""
    listed = {id(one) for row in all_rows for one in row.entries}
    bodies = {row.post: row.body for row in all_rows}
    every = ((post, one) for post, body in bodies.items() for one in body.entries)
    return [(post, one) for post, one in every if id(one) not in listed]


def _posts(file: Path) -> Iterator[tuple[str, str, str]]:
    if file.suffix == ".txt":
        yield "", "", file.read_text(encoding="utf-8")
    else:
        yield from _posts_in(json.loads(file.read_bytes()))


def _posts_in(value: Any) -> Iterator[tuple[str, str, str]]:
    if isinstance(value, dict):
        if value.get("id") and "body" in value:
            author = value.get("user") or value.get("author") or {}
            yield str(value["id"]), author.get("login", ""), value["body"] or ""
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _posts_in(inner)


def print_layouts(samples: Path) -> None:
    all_rows = rows(samples)
    by_bot = defaultdict(list)
    for row in all_rows:
        by_bot["Free text" if row.is_free_text else row.bot].append(row)
    print_table(
        ["Written by", "Sections", "Right", "Findings", "Read", "Posts not understood"],
        [
            [
                bot,
                len(some),
                sum(not row.miss for row in some),
                sum(row.count for row in some),
                sum(len(row.entries) for row in some),
                len({row.post for row in some if not row.body.layout}),
            ]
            for bot, some in sorted(by_bot.items())
        ],
    )
    misses = [(row.post, row.section, row.miss) for row in all_rows if row.miss]
    misses += [(post, one.section, "not expected") for post, one in unexpected(all_rows)]
    print_table(["Post", "Section", "Miss"], misses)


def print_labels(samples: Path) -> None:
    claims = [
        read_comment(comment).claim
        for file in sorted((samples / "threads").glob("*/*.json"))
        if file.parent.name != "bodies"
        for comment in registry.read(file.read_bytes()).discussion.comments
        if comment.opens_finding
    ]
    bots = [claim for claim in claims if claim.reviewer_kind != ReviewerKind.HUMAN]
    with_severity = sum(claim.severity != Severity.UNKNOWN for claim in bots)
    print_table(
        ["First comments by bots", "With a severity", "With a stated category"],
        [[len(bots), with_severity, sum(claim.category is not None for claim in bots)]],
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    samples = parser.parse_args().samples
    print_layouts(samples)
    print_labels(samples)


if __name__ == "__main__":
    main()
