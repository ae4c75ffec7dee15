"""Choose the lines of a file that a model is shown: its changes, and the code around them."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from reviews.domain.redaction import MARK
from reviews.domain.review.change import ChangedFile, Hunk, Line
from reviews.domain.review.situation import Source, Standing
from reviews.formats.unified_diff import name_in
from reviews.reviewing.scopes import Scope, scopes_of

# Files past these allowances, which one review has, get the context of their diff.
MAX_FILES_READ, CPU_SECONDS = 200, 10
MAX_NAMES, MAX_NAME_CHARS, MAX_CONTEXT_CHARS = 3, 120, 500
MAX_DEPTH = 10


class Row(NamedTuple):
    """A line of a prompt."""

    text: str
    number: int = 0
    """The line's number in the new file, if it shows such a line."""
    code: str = ""


@dataclass
class Excerpt:
    """The changes to send from one file. `rows` lays them out with the code around them."""

    file: ChangedFile
    places: Collection[int] | None
    """The places of the changes to send. None means all of them."""
    standing: Sequence[Standing] = ()
    whole: list[str] = field(default_factory=list)
    """The file's lines at the reviewed commit, if they are known."""
    scopes: list[Scope] | None = None

    def changes(self) -> Iterator[tuple[int, Line, str]]:
        """Yield each change to send, with its place and the name of its function in the diff."""
        for hunk in self.file.hunks:
            for (place, line), name in zip(hunk.changes(), _names(hunk), strict=True):
                if self.places is None or place in self.places:
                    yield place, line, name

    def rows(self, context: int, scope_lines: int) -> list[Row]:
        numbers: set[int] = set()
        added: set[int] = set()
        removed: dict[int, list[Line]] = defaultdict(list)
        names: dict[int, str] = {}
        widened: set[Scope] = set()
        for place, line, name in self.changes():
            if line.number:
                added.add(place)
            else:
                removed[place].append(line)
            numbers.update(range(place - context + (not line.number), place + context + 1))
            around = self._around(place, line)
            if label := name if self.scopes is None else ".".join(scope.name for scope in around):
                names[place] = label[-MAX_NAME_CHARS:]
            widened.update(around[-1:])
        for first, last, _ in widened:
            if last - first < scope_lines and self._is_modest(first, last):
                numbers.update(range(first, last + 1))
        # A model can say that a finding is fixed only if it sees all of its lines.
        for finding in self.standing:
            if not numbers.isdisjoint(span := finding.lines):
                numbers.update(span)
        texts = {n: text for n in numbers if (text := self._text(n)) is not None}
        return list(_laid_out(texts, added, removed, names))

    def _text(self, number: int) -> str | None:
        if line := self.file.shown.get(number):
            return line.sendable
        return self.whole[number - 1] if 0 < number <= len(self.whole) else None

    def _is_modest(self, first: int, last: int) -> bool:
        return all(len(line) <= MAX_CONTEXT_CHARS for line in self.whole[first - 1 : last])

    @cached_property
    def _scopes_by_line(self) -> dict[int, list[Scope]]:
        by_line: dict[int, list[Scope]] = defaultdict(list)
        for scope in self.scopes or ():
            if len(by_line[scope.first]) < MAX_DEPTH:
                for number in range(scope.first, scope.last + 1):
                    by_line[number].append(scope)
        return by_line

    def _around(self, place: int, line: Line) -> list[Scope]:
        """The scopes that a change is in, from the outside in."""
        below = self.file.shown.get(place + 1)
        is_replaced = not line.number and below and below.sign == "+"
        if not self.scopes or is_replaced or not line.text.strip():
            return []
        around = self._scopes_by_line.get(place, [])
        if line.number:
            return around
        # What was removed below a scope's last line belonged to it only if it was indented so.
        depth = _indent(line.text)
        return [s for s in around if s.last > place or depth > _indent(self.whole[s.first - 1])]


def read_around(excerpts: Sequence[Excerpt], source: Source) -> None:
    """Load the whole files, so that the functions around their changes can be sent.

    Only the first `MAX_FILES_READ` are loaded. A new file's diff already has all its lines.
    """
    partial = [one for one in excerpts if one.places is not None or not _is_new(one.file)]
    texts = source.read([one.file.path for one in partial[:MAX_FILES_READ]])
    deadline = time.thread_time() + CPU_SECONDS
    for one in partial:
        text = texts.get(one.file.path, "").removesuffix("\n")
        if text and _agrees(one.file, lines := text.split("\n")):
            one.whole, one.scopes = lines, scopes_of(one.file.path, text, deadline)


def _names(hunk: Hunk) -> Iterator[str]:
    """The enclosing function's name for each change in the hunk, judging by the diff alone."""
    name = hunk.name
    for line in hunk.lines:
        if line.text[:1].isalpha():
            name = name_in(line.text)
        if line.sign != " ":
            yield name if line.text.strip() else ""


def _is_new(file: ChangedFile) -> bool:
    return file.hunks[0].header.startswith("@@ -0,0 ") and len(file.hunks) == 1


def _agrees(file: ChangedFile, lines: list[str]) -> bool:
    """Whether the diff matches the file's lines. It may have been made from other code."""
    for number, line in file.shown.items():
        if number > len(lines):
            return False
        ours, theirs = line.raw.removeprefix("\ufeff"), lines[number - 1]
        if theirs not in (ours, line.sendable) and MARK not in theirs:
            return False
    return True


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _laid_out(
    texts: dict[int, str], added: set[int], removed: dict[int, list[Line]], names: dict[int, str]
) -> Iterator[Row]:
    stretches: list[list[int]] = []
    for place in sorted({*texts, *removed}):
        if not stretches or place > stretches[-1][-1] + 1 or place not in texts:
            stretches.append([])
        stretches[-1].append(place)
    for index, places in enumerate(stretches):
        if index:
            yield Row("...")
        if named := list(dict.fromkeys(names[place] for place in places if place in names)):
            yield Row(f"@@ in {', '.join(named[:MAX_NAMES])}{', …' * (len(named) > MAX_NAMES)}")
        for place in places:
            if place in texts:
                sign = "+" if place in added else " "
                yield Row(f"{place:>4} {sign} {texts[place]}", place, texts[place])
            yield from (Row(f"{'':>4} - {line.sendable}") for line in removed.get(place, ()))
