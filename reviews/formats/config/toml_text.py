"""Change a TOML file, leaving its comments and the text of all other values as they are."""

import re
from collections import Counter
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from reviews.domain.errors import UserError

MAX_CHARS = 1024 * 1024
# The time that tomlkit takes grows faster than either of these.
MAX_KEYS = 1000
MAX_ITEMS = 5000

_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'
    r"|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#.*"
)


def _parsed(text: str) -> tomlkit.TOMLDocument:
    marks = Counter(_STRING_OR_COMMENT.sub("", text))
    if marks["="] + marks["["] + marks["."] > MAX_KEYS or marks[","] > MAX_ITEMS:
        raise UserError(f"it may have at most {MAX_KEYS:,} keys and {MAX_ITEMS:,} list items")
    return tomlkit.parse(text)


def load(text: str) -> Any:
    return deepcopy(_loaded(text))


@lru_cache(maxsize=4)
def _loaded(text: str) -> Any:
    return _parsed(text).unwrap()


def rewrite(text: str, data: dict[str, Any]) -> str:
    document = _parsed(text)
    _update(document, load(text), data)
    return tomlkit.dumps(document)


def _update(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        before = old.get(key)
        if before == value:
            continue
        if isinstance(value, dict):
            if before is None:
                table[key] = tomlkit.table()
            _update(table[key], before or {}, value)
        elif isinstance(value, list) and isinstance(before, list):
            for index in reversed([n for n, item in enumerate(before) if item not in value]):
                del table[key][index]
            items = table[key]
            for index, item in enumerate(value):
                if index == len(items) or items[index] != item:
                    items.insert(index, item)
            while len(items) > len(value):
                del items[len(items) - 1]
        elif isinstance(value, str) and not isinstance(table, InlineTable):
            written = table[key].as_string() if isinstance(before, str) else ""
            table[key] = _string(value, before or "", written)
        else:
            table[key] = value


def _string(value: str, before: str, written: str) -> Any:
    """Build a TOML string. In a multi-line string, unchanged lines keep their formatting."""
    if (quotes := written[:3]) in ('"""', "'''"):
        head = _alike(before, value)
        tail = _alike(before[head:][::-1], value[head:][::-1])
        old, new = (side[head : len(side) - tail] for side in (before, value))
        if quotes == '"""':
            old, new = _escaped(old), _escaped(new)
        inside = written[3:-3]
        if (at := inside.rfind(old)) >= 0:
            with suppress(ValueError):
                edited = tomlkit.value(
                    quotes + inside[:at] + new + inside[at + len(old) :] + quotes
                )
                if edited.unwrap() == value:
                    return edited
    return tomlkit.value(f'"""\n{_escaped(value)}"""') if "\n" in value else value


def _alike(one: str, other: str) -> int:
    """How many characters both start with."""
    length = min(len(one), len(other))
    return next((n for n in range(length) if one[n] != other[n]), length)


def _escaped(text: str) -> str:
    """Escape a text for use inside a multi-line TOML string."""
    return tomlkit.string(f".{text}.", multiline=True).as_string()[4:-4]
