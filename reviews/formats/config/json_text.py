"""Change a JSON file, leaving the text of all other values as it is."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reviews.formats.config.entries import Span, Written, bracketed, item_sources, key_order

MAX_CHARS = 4096 * 1024

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


class _Entry(NamedTuple):
    key: str
    start: int
    value: Span
    held: Any


def load(text: str) -> Any:
    return json.loads(text) if text.strip() else {}


def rewrite(text: str, data: dict[str, Any]) -> str:
    held, found = load(text), re.search(r"\n([ \t]+)", text)
    indent = found[1] if found else None if held else "  "
    text = text if text.strip() else "{}\n"
    whole = Span(len(text) - len(text.lstrip()), len(text.rstrip()))
    return text[: whole.start] + _edited(text, whole, held, data, indent) + text[whole.end :]


def _edited(text: str, span: Span, held: Any, wanted: Any, indent: str | None) -> str:
    if held == wanted:
        return text[span.start : span.end]
    if not (held and wanted and type(held) is type(wanted) and isinstance(held, dict | list)):
        return _dumped(wanted, indent, _margin(text, span.start))
    old = list(_entries(text, span))
    if isinstance(held, dict):
        places = {entry.key: index for index, entry in enumerate(old)}
        keys = key_order([*places], [*wanted])
        rows = [(places.get(key), f"{_dumped(key)}: ", wanted[key]) for key in keys]
    else:
        rows = [(n, "", item) for n, item in zip(item_sources(held, wanted), wanted, strict=True)]
    has_lines = "\n" in text[span.start : old[0].start]
    layout = (indent, _margin(text, old[0].start)) if has_lines else (None, "")
    new = []
    for source, label, value in rows:
        if source is None:
            new.append(Written(None, label + _dumped(value, *layout)))
        else:
            entry = old[source]
            edited = _edited(text, entry.value, entry.held, value, indent)
            new.append(Written(source, text[entry.start : entry.value.start] + edited))
    return bracketed(text, span, [Span(entry.start, entry.value.end) for entry in old], new)


def _entries(text: str, span: Span) -> Iterator[_Entry]:
    end = span.start + 1
    while (start := _next(text, end)) < span.end - 1:
        key, end = _DECODER.raw_decode(text, start) if text[span.start] == "{" else ("", start)
        held, end = _DECODER.raw_decode(text, value_start := _next(text, end))
        yield _Entry(key, start, Span(value_start, end), held)


def _next(text: str, position: int) -> int:
    found = _BETWEEN.match(text, position)
    return found.end() if found else position


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _dumped(value: Any, indent: str | None = None, margin: str = "") -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent).replace("\n", "\n" + margin)
