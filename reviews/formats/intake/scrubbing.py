"""Remove a file's secrets before it is stored.

This runs in a web thread, so it works in short steps that let other requests run in between.
"""

import json
import re
from collections.abc import Iterator

from reviews.domain.errors import TooLarge
from reviews.domain.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES
from reviews.domain.redaction import may_hold_secrets, redact, redact_bytes
from reviews.formats.intake.allowance import check_text
from reviews.formats.intake.encoding import bytes_of, miscoding, starts_as_json, utf8_of

# A piece with nothing like a secret in it is passed whole. The others are read string by string.
_PIECE = 16 * 1024
_DECODER = json.JSONDecoder(strict=False)
_OPENED = r'"(?:[^"\\\n]++|\\.)*+'
_STRING_OR_PAIR = re.compile(rf'({_OPENED}")(?:(\s*+:\s*+)({_OPENED}"))?|{_OPENED}')
_IN_BYTES = re.compile(_STRING_OR_PAIR.pattern.encode())
_JSON_MARKS = '{["]}'


def scrub(data: bytes) -> bytes:
    """Return the file as UTF-8 with its secrets replaced, keeping its layout and line numbers.

    Bytes that are not UTF-8 stay as they are, so that the parser can report them.
    """
    data = utf8_of(data)
    pieces, size = [], 0
    for piece in _scrubbed_json(data) if starts_as_json(data) else [_scrubbed_text(data)]:
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_FILE_BYTES:
            raise TooLarge(
                f"The file is larger than {MAX_FILE_BYTES >> 20} MiB once it is saved as UTF-8 "
                "with its secrets replaced."
            )
    clean = b"".join(pieces)
    # One copy serves both the caller and the store.
    return data if clean == data else clean


def _scrubbed_text(data: bytes) -> bytes:
    return redact_bytes(data, is_utf8=not miscoding(data)) if may_hold_secrets(data) else data


def _scrubbed_json(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        if end := data.rfind(b"\n", start, start + _PIECE) + 1:
            yield _scrubbed_lines(data[start:end])
        else:
            end = data.find(b"\n", start) + 1 or len(data)
            yield from _scrubbed_line(data[start:end])
        start = end


def _scrubbed_lines(piece: bytes) -> bytes:
    if not _is_suspect(piece):
        return piece
    lines = (
        _STRING_OR_PAIR.sub(_scrubbed_strings, line) if _is_json(line) else redact(line)
        for line in piece.decode(errors="surrogateescape").split("\n")
    )
    return bytes_of("\n".join(lines))


def _is_json(line: str) -> bool:
    return line.lstrip()[:1] in _JSON_MARKS


def _scrubbed_line(line: bytes) -> Iterator[bytes]:
    """Replace the secrets in one line, in pieces, since a whole report may be on one line."""
    if not _is_json(line.lstrip()[:100].decode(errors="replace")):
        yield _scrubbed_text(line)
        return
    start = 0
    while start < len(line):
        end = _next_cut(line, start)
        piece = line[start:end]
        if _is_suspect(piece):
            text = piece.decode(errors="surrogateescape")
            piece = bytes_of(_STRING_OR_PAIR.sub(_scrubbed_strings, text))
        yield piece
        start = end


def _next_cut(line: bytes, start: int) -> int:
    """Find where the next piece can end: not inside a string, or between a key and its value."""
    window = line[start : start + _PIECE].replace(b"\\\\", b"__").replace(b'\\"', b"__")
    if (last := window.rfind(b'"')) < 0:
        return start + len(window)
    opening = start + (last if window.count(b'"') % 2 else window.rfind(b'"', 0, last))
    found = _IN_BYTES.match(line, opening, opening + MAX_TEXT_BYTES + 4)
    assert found
    check_text(found.end() - opening - 2)
    return found.end()


def _is_suspect(piece: bytes) -> bool:
    """Whether a piece may hold a secret, either as it is or once its JSON escapes are decoded."""
    if may_hold_secrets(piece):
        return True
    if b"\\" not in piece:
        return False
    body = piece.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022").replace(b'"', b"\n")
    try:
        meant = _DECODER.decode(f'"{body.decode(errors="replace")}"')
    except ValueError:
        return True
    return may_hold_secrets(meant.encode(errors="surrogatepass"))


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
