"""Tell how much memory a JSON text will take, without parsing it.

Size alone does not show it: `{}` is two bytes in a file and 64 in memory. The text is split at its
quotes, and the marks between the strings are counted.
"""

import re
from array import array
from collections.abc import Iterator
from itertools import accumulate, compress
from typing import NamedTuple

from reviews.formats.intake.allowance import check_memory, check_text

# What CPython needs for each, in bytes. Keys that are spelled alike share one string.
_OBJECT, _ARRAY, _MEMBER, _ITEM, _STRING, _SCALAR, _NEW_KEY = 160, 80, 24, 8, 60, 32, 250
_PIECE = 128 * 1024

_FOUR_BYTES = re.compile(rb"[\xf0-\xf4]|\\u[dD]")
_TWO_BYTES = re.compile(rb"[\x80-\xff]|\\u")
_STEPS = bytes.maketrans(b"{[]}", b"\1\1\xff\xff")
_IS_KEY, _IS_TEXT = bytes.maketrans(b'k"', b"\1\0"), bytes.maketrans(b'k"', b"\0\1")


def _all_but(kept: bytes) -> bytes:
    return bytes(byte for byte in range(256) if byte not in kept)


_NOT_MARKS, _NOT_BRACKETS, _NOT_STRINGS = map(_all_but, (b'{[]},:"', b"{[]}", b'k"'))


class Size(NamedTuple):
    """The estimated memory and the nesting depth of a JSON text."""

    memory: int
    depth: int


def measure(data: bytes, beside: int = 0) -> Size:
    """Estimate the memory and nesting depth of parsed JSON. Raise as soon as it is past a limit.

    `beside` is the memory that is in use already.
    """
    memory = depth = deepest = 0
    keys: set[bytes] = set()
    for parts in _split_at_quotes(data):
        strings = parts[1:-1:2]
        marks = b'"'.join(parts[::2]).translate(None, _NOT_MARKS).replace(b'":', b"k")
        kinds = marks.translate(None, _NOT_STRINGS)
        new_keys = set(compress(strings, kinds.translate(_IS_KEY))) - keys
        keys |= new_keys
        texts = list(compress(strings, kinds.translate(_IS_TEXT)))
        memory += _of_marks(marks) + _NEW_KEY * len(new_keys) + _of_texts([*texts, *new_keys])
        check_memory(beside + memory)
        levels = list(accumulate(array("b", marks.translate(_STEPS, _NOT_BRACKETS)), initial=depth))
        depth, deepest = levels[-1], max(deepest, max(levels))
    return Size(memory, deepest)


def with_closed_lines(data: bytes) -> bytes:
    """Close any string left open at the end of a line, so that later JSON Lines are measured."""
    lines = _without_escaped_quotes(data).split(b"\n")
    return b"\n".join(line + b'"' if line.count(b'"') % 2 else line for line in lines)


def _without_escaped_quotes(data: bytes) -> bytes:
    return data.replace(b"\\\\", b"_").replace(b'\\"', b"_") if b"\\" in data else data


def _split_at_quotes(data: bytes) -> Iterator[list[bytes]]:
    """Split the data at its quotes, a piece at a time. No string is cut between two pieces."""
    data, start = _without_escaped_quotes(data), 0
    while start < len(data):
        end = start + _PIECE
        if data.count(b'"', start, end) % 2:
            if closing := data.find(b'"', end) + 1:
                check_text(closing - data.rindex(b'"', start, end) - 2)
            end = closing or len(data)
        yield data[start:end].split(b'"')
        start = end


def _of_marks(marks: bytes) -> int:
    objects, arrays, members, texts, commas = map(marks.count, b'{[k",')
    values = commas + objects + arrays
    scalars, items = max(0, commas - texts), max(0, values - members)
    containers = _OBJECT * objects + _ARRAY * arrays + _MEMBER * members + _ITEM * items
    return containers + _STRING * texts + _SCALAR * scalars


def _of_texts(texts: list[bytes]) -> int:
    """Estimate the memory of strings. Python stores each at the width of its widest character."""
    whole = b" ".join(texts)
    if whole.isascii() and b"\\u" not in whole:
        return len(whole)
    wide = list(filter(_TWO_BYTES.search, texts))
    widest = filter(_FOUR_BYTES.search, wide)
    return len(whole) + sum(map(len, wide)) + 2 * sum(map(len, widest))
