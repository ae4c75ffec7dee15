"""A file as text and as JSON values, parsed once for every reader that looks at it."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reviews.domain.errors import TooLarge, UnreadableFile
from reviews.domain.findings.records import Problem
from reviews.domain.limits import MAX_FILE_BYTES, MAX_NESTING, MAX_RECORDS
from reviews.domain.redaction import redact

# Python refuses to convert thousands of digits. As text, such a number spoils only its own field.
_DECODER = json.JSONDecoder(strict=False, parse_int=lambda n: int(n) if len(n) < 1000 else n)
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*(?:["\'}/]|$)|\[\s*(?:[\[\]{"/]|$)|//.*\s*[\[{])')
# A model's answer, saved as it came.
_FENCED = re.compile(r"(\s*)```(?:json[lc]?)?[ \t]*(\n\s*[\[{].*)\n```", re.DOTALL | re.IGNORECASE)
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_STRING_OR_PAIR = re.compile(rf'({_STRING})(?:(\s*:\s*)({_STRING}))?|"(?:[^"\\\n]++|\\.)*+')
_TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."


class Value(NamedTuple):
    line: int
    data: Any


def decode(data: bytes) -> str:
    """The text of a settings file. One in a legacy encoding is refused, never guessed at."""
    text = _text_of(data)
    if problem := _miscoding(text):
        raise UnreadableFile(str(problem))
    return text


def _text_of(data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"The file is larger than {MAX_FILE_BYTES >> 20} MiB.")
    encoding = json.detect_encoding(data)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors).read()
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced[1] + fenced[2] if fenced else text


def _bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _miscoding(text: str) -> Problem | None:
    if not (found := _UNDECODED.search(text)):
        return None
    line = text.count("\n", 0, found.start()) + 1
    cause = "the file is not UTF-8, so some of its text is unreadable. Save it as UTF-8."
    return Problem(place=f"line {line}", cause=cause)


def scrub(data: bytes) -> bytes:
    """The file as UTF-8, less its secrets, with its layout and line numbers unchanged.

    Bytes that are not UTF-8 stay as they are, so that whoever reads the file can say so.
    """
    text = _text_of(data)
    if not _STARTS_AS_JSON.match(text):
        return _bytes_of(redact(text))
    if "\\" not in text and redact(text) == text:
        return _bytes_of(text)
    # Escapes hide secrets from the patterns, so each JSON string is redacted as what it stands for.
    lines = (
        _STRING_OR_PAIR.sub(_scrubbed_strings, line)
        if line.lstrip()[:1] in '{["]}'
        else redact(line)
        for line in text.split("\n")
    )
    return _bytes_of("\n".join(lines))


def _scrubbed_strings(found: re.Match[str]) -> str:
    first, colon, second = found.groups()
    if not first:
        return redact(found[0])
    if not second:
        return _scrubbed_string(first)
    pair = first + colon + _scrubbed_string(second)
    # A key such as "password" makes its plain value a secret.
    return redact(pair) if "\\" not in pair and " " not in second else pair


def _scrubbed_string(literal: str) -> str:
    if len(literal) < 12:
        return literal
    try:
        value = _DECODER.decode(literal) if "\\" in literal else literal[1:-1]
    except ValueError:
        return redact(literal)
    clean = redact(value)
    return literal if clean == value else json.dumps(clean)


class SourceFile:
    """`values` holds one JSON document, several in a row, or one to a line."""

    def __init__(self, data: bytes, name: str = "") -> None:
        self.name = name.replace("\\", "/")
        text = _text_of(data)
        self.miscoded = _miscoding(text)
        """Set when some bytes are not UTF-8. They read as replacement characters."""
        self.text = _bytes_of(text).decode(errors="replace") if self.miscoded else text
        self.values: list[Value] = []
        self.damage: list[Problem] = []
        if _STARTS_AS_JSON.match(self.text):
            self._parse()

    @property
    def first(self) -> Any:
        return self.values[0].data if self.values else None

    def objects(self) -> Iterator[dict[str, Any]]:
        return (value.data for value in self.values if isinstance(value.data, dict))

    def records(self) -> list[Value]:
        """JSON Lines, also when `jq --slurp` has made an array of them."""
        if len(self.values) == 1 and isinstance(self.first, list):
            return [Value(*numbered) for numbered in enumerate(self.first, 1)]
        return self.values

    def items(self) -> list[Any]:
        """The members of top-level arrays and any other top-level values, as one list."""
        return [
            item for _, data in self.values for item in (data if isinstance(data, list) else [data])
        ]

    def _parse(self) -> None:
        if not self._parse_in_sequence() and self._has_an_object_per_line():
            self.values, self.damage = [], []
            self._parse_lines()
        for value in self.values:
            _check_depth(value.data)

    def _parse_in_sequence(self) -> bool:
        position, line = 0, 1
        while start := _NOT_SPACE.search(self.text, position):
            line += self.text.count("\n", position, start.start())
            try:
                data, position = _decode_at(self.text, start.start())
            except json.JSONDecodeError as error:
                self._note(error, error.lineno)
                return False
            self.values.append(Value(line, data))
            _check_records(len(self.values))
            line += self.text.count("\n", start.start(), position)
        return True

    def _has_an_object_per_line(self) -> bool:
        return bool(re.search(r"^\{.*\}[ \t]*$", self.text[: 1 << 20], re.MULTILINE))

    def _parse_lines(self) -> None:
        _check_records(self.text.count("\n"))
        for number, line in enumerate(self.text.split("\n"), 1):
            if line := line.strip():
                try:
                    self.values.append(Value(number, _decode_at(line, 0)[0]))
                except json.JSONDecodeError as error:
                    self._note(error, number)

    def _note(self, error: json.JSONDecodeError, line: int) -> None:
        is_cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it is cut off" if is_cut else error.msg.removesuffix(" at").lower()
        place = f"line {line}, column {error.colno}"
        self.damage.append(Problem(place=place, cause=f"not valid JSON: {cause}"))


def _check_records(count: int) -> None:
    if count > MAX_RECORDS:
        raise UnreadableFile(f"The file has more than {MAX_RECORDS:,} records.")


def _decode_at(text: str, position: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, position)
    except RecursionError:
        raise UnreadableFile(_TOO_DEEP) from None


def _check_depth(data: Any) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return
        level = [
            child for item in level for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise UnreadableFile(_TOO_DEEP)
