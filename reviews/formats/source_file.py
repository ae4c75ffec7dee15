"""A file as text and as JSON values, parsed once for every reader that looks at it."""

import io
import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from reviews.domain.errors import UnreadableFile
from reviews.domain.findings.accounts import Roster
from reviews.domain.findings.records import Problem
from reviews.domain.limits import MAX_NESTING, MAX_PROBLEMS_PER_FILE
from reviews.formats.intake import json_size
from reviews.formats.intake.allowance import LINES, RECORDS, check_text
from reviews.formats.intake.encoding import miscoding, pieces_of, starts_as_json, utf8_of
from reviews.formats.intake.scrubbing import scrub as scrub

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_OBJECT_LINE = re.compile(rb"^\{.*\}[ \t]*+$", re.MULTILINE)
_FOUR_BYTE_RUN = re.compile(rb"(?:[\xf0-\xf4][\x80-\xbf]{3})++")
_NARROWED_FROM = 8 << 20
_TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."


class Value(NamedTuple):
    """One top-level JSON value of a file, with the line that it starts on."""

    line: int
    data: Any


def decode(data: bytes) -> str:
    """The text of a settings file. One in a legacy encoding is refused, never guessed at."""
    data = utf8_of(data)
    if problem := miscoding(data):
        raise UnreadableFile(str(problem))
    return data.decode()


class SourceFile:
    """A file that is being imported, as bytes, text and JSON.

    `values` holds one JSON document, several in a row, or one for each line.
    """

    def __init__(self, data: bytes, name: str = "", roster: Roster | None = None) -> None:
        self.roster = roster or Roster()
        """For a format in which a comment's thread depends on whether a bot wrote it."""
        self.name = name.replace("\\", "/")
        self.data = utf8_of(data)
        self.miscoded = miscoding(self.data)
        """Set when some bytes are not UTF-8. They read as replacement characters."""
        self.values: list[Value] = []
        self.memory = 0
        """About how many bytes the values take."""
        self.damage: list[Problem] = []
        self.unlisted_damage = 0
        if starts_as_json(self.data):
            self._parse()

    @cached_property
    def text(self) -> str:
        """The whole file as text. It can take four times the file's size, unlike `pieces`."""
        return self.data.decode(errors="replace")

    def pieces(self) -> Iterator[str]:
        return pieces_of(self.data)

    def lines(self) -> Iterator[str]:
        LINES.check(self.data.count(b"\n"))
        for line in io.BytesIO(self.data):
            check_text(len(line))
            yield line.decode(errors="replace").removesuffix("\n")
        if self.data.endswith(b"\n"):
            yield ""

    @property
    def is_blank(self) -> bool:
        return all(piece.isspace() for piece in self.pieces())

    @property
    def first(self) -> Any:
        return self.values[0].data if self.values else None

    def objects(self) -> Iterator[dict[str, Any]]:
        return (value.data for value in self.values if isinstance(value.data, dict))

    def records(self) -> list[Value]:
        """The file's JSON Lines records, also if `jq --slurp` has made an array of them."""
        if len(self.values) == 1 and isinstance(self.first, list):
            return [Value(*numbered) for numbered in enumerate(self.items(), 1)]
        return self.values

    def items(self) -> list[Any]:
        """The members of top-level arrays and any other top-level values, as one list."""
        lists = [data if isinstance(data, list) else [data] for _, data in self.values]
        RECORDS.check(sum(map(len, lists)))
        return [item for listed in lists for item in listed]

    def _parse(self) -> None:
        depth = self._parse_in_sequence()
        if self.damage and _OBJECT_LINE.search(self.data, 0, 1 << 20):
            self.values, self.damage = [], []
            self._parse_lines()
        elif depth <= MAX_NESTING:
            return
        _check_depth([value.data for value in self.values])

    def _parse_in_sequence(self) -> int:
        """Parse JSON values that follow one another. Return an upper bound on their depth."""
        text = _Text(self.data)
        self.memory, depth = json_size.measure(self.data, beside=text.memory)
        parser, position, line = _Parser(), 0, 1
        while start := _NOT_SPACE.search(text.text, position):
            line += text.text.count("\n", position, start.start())
            try:
                data, position = parser.value_at(text.text, start.start())
            except json.JSONDecodeError as error:
                self._note(error, error.lineno, text)
                break
            self.values.append(Value(line, data))
            RECORDS.check(len(self.values))
            line += text.text.count("\n", start.start(), position)
        return depth

    def _parse_lines(self) -> None:
        RECORDS.check(self.data.count(b"\n"))
        closed = json_size.with_closed_lines(self.data)
        beside = 4 * max(map(len, io.BytesIO(closed)))
        self.memory = json_size.measure(closed, beside).memory
        del closed
        parser = _Parser()
        for number, line in enumerate(map(_Text, io.BytesIO(self.data)), 1):
            line.text = line.text.strip()
            try:
                if line.text:
                    self.values.append(Value(number, parser.value_at(line.text, 0)[0]))
            except json.JSONDecodeError as error:
                self._note(error, number, line)

    def _note(self, error: json.JSONDecodeError, line: int, text: "_Text") -> None:
        if len(self.damage) == MAX_PROBLEMS_PER_FILE:
            self.unlisted_damage += 1
            return
        is_cut = not _NOT_SPACE.search(error.doc, error.pos) or error.msg.startswith("Unterminated")
        cause = "it is cut off" if is_cut else error.msg.removesuffix(" at").lower()
        place = f"line {line}" if text.is_escaped else f"line {line}, column {error.colno}"
        self.damage.append(Problem(place=place, cause=f"not valid JSON: {cause}"))


class _Text:
    """A JSON file as text.

    In a large file a few emoji are escaped, or Python would use four bytes for every character.
    """

    def __init__(self, data: bytes) -> None:
        self.is_escaped = False
        if len(data) > _NARROWED_FROM and not data.isascii():
            emoji = sum(map(data.count, range(0xF0, 0xF5)))
            if 0 < emoji < len(data) // 100:
                data, self.is_escaped = _FOUR_BYTE_RUN.sub(_escaped, data), True
        self.text = data.decode(errors="replace")

    @property
    def memory(self) -> int:
        return self.text.__sizeof__()


def _escaped(found: re.Match[bytes]) -> bytes:
    return json.dumps(found[0].decode(errors="replace"))[1:-1].encode()


class _Parser:
    """A JSON parser that saves memory by sharing equal keys between values."""

    def __init__(self) -> None:
        self._decoder = json.JSONDecoder(strict=False)
        keys: dict[str, str] = {}
        self._careful = json.JSONDecoder(
            strict=False,
            parse_int=_integer,
            object_hook=lambda data: {keys.setdefault(k, k): value for k, value in data.items()},
        )

    def value_at(self, text: str, position: int) -> tuple[Any, int]:
        decoder, self._decoder = self._decoder, self._careful
        try:
            return decoder.raw_decode(text, position)
        except RecursionError:
            raise UnreadableFile(_TOO_DEEP) from None
        except ValueError as error:
            if isinstance(error, json.JSONDecodeError) or decoder is self._careful:
                raise
        # The quicker decoder met a number that is too long for it.
        return self.value_at(text, position)


def _integer(digits: str) -> int | str:
    """Parse an integer.

    One with thousands of digits stays text, so it spoils only its own field.
    """
    return int(digits) if len(digits) < 1000 else digits


def _check_depth(level: list[Any]) -> None:
    for _ in range(MAX_NESTING + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return
        level = [
            child for item in level for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise UnreadableFile(_TOO_DEEP)
