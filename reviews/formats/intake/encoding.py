"""Convert a file's bytes to UTF-8, and decode them a piece at a time.

Python stores a text at four bytes a character once it holds a single emoji, so a large file is kept
as bytes. Working in pieces also lets other threads run in between.
"""

import io
import json
import re
from collections.abc import Iterator
from functools import partial

from reviews.domain.errors import TooLarge
from reviews.domain.findings.records import Problem
from reviews.domain.limits import MAX_FILE_BYTES

PIECE = 1 << 20

_UNDECODED = re.compile("[\udc80-\udcff]")
_STARTS_AS_JSON = re.compile(
    r'\s*+(?:\{\s*+(?:["\'}/]|$)|\[\s*+(?:[\[\]{"/]|$)|//[^\n\[{]*+\s*+[\[{])'
)
# A code fence around the whole file, as in a model's answer that was saved unchanged.
_FENCE = re.compile(rb"```(?:json[lc]?)?[ \t]*+(?=\n\s*+[\[{])", re.IGNORECASE)


def utf8_of(data: bytes) -> bytes:
    """Convert to UTF-8 with LF line ends, removing a byte order mark or a Markdown fence.

    Bytes that are not valid UTF-8 are kept.
    """
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"The file is larger than {MAX_FILE_BYTES >> 20} MiB.")
    encoding = json.detect_encoding(data)
    if encoding != "utf-8" or b"\r" in data:
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        reader = io.TextIOWrapper(io.BytesIO(data), encoding, errors)
        data = b"".join(map(bytes_of, iter(partial(reader.read, PIECE), "")))
    start = _blank_bytes(data)
    if (fence := _FENCE.match(data, start, start + PIECE)) and data.rstrip().endswith(b"\n```"):
        return data[:start] + data[fence.end() : data.rindex(b"\n```")]
    return data


def _blank_bytes(data: bytes) -> int:
    return len(data) - len(data.lstrip())


def bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def pieces_of(data: bytes, errors: str = "replace") -> Iterator[str]:
    reader = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors, newline="")
    return iter(partial(reader.read, PIECE), "")


def starts_as_json(data: bytes) -> bool:
    start = _blank_bytes(data)
    return bool(_STARTS_AS_JSON.match(data[start : start + 65_536].decode(errors="replace")))


def miscoding(data: bytes) -> Problem | None:
    """Where the first byte that is not UTF-8 is, if there is one."""
    line = 1
    for piece in () if data.isascii() else pieces_of(data, "surrogateescape"):
        if not piece.isascii() and (found := _UNDECODED.search(piece)):
            line += piece.count("\n", 0, found.start())
            cause = "the file is not UTF-8, so some of its text is unreadable. Save it as UTF-8."
            return Problem(place=f"line {line}", cause=cause)
        line += piece.count("\n")
    return None
