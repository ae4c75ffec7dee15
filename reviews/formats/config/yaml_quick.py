"""Read ordinary YAML with libyaml, which is many times faster than ruamel.yaml.

ruamel.yaml decides what a text means. libyaml follows an older edition of YAML, so it is used only
for texts that both read alike: no anchors, tags, tabs or unusual keys, and no mistakes.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

MAX_DEPTH = 20

# Characters and lines that the two editions treat differently.
_UNUSUAL = re.compile(r"[\t\r\x85\u2028\u2029\ufeff]|^(?:%|\.\.\.)", re.MULTILINE)
_BLOCK_STYLES = "|", ">"
_HEADER = re.compile(r"[|>][-+]?(?:\n| +[#\n])")
_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FRACTION = re.compile(r"-?[0-9]{1,17}\.[0-9]{1,20}")
# All else that may be a number, a date or a special key. Most of it is text after all.
_DOUBTFUL = re.compile(r"[-+.0-9][-+.:0-9a-fA-FoxXTtZ_ ]*|[-+]?\.(?i:inf|nan)|_[0-9_]*|<<|=")


class Reading(NamedTuple):
    """The result of reading a YAML text with libyaml."""

    data: Any
    """None for a document that is empty."""


class _Unusual(Exception):
    """The text uses a feature that the two parsers may read differently."""


def events_of(text: str) -> Iterator[Any]:
    return iter(yaml.CSafeLoader(text).get_event, None)


@lru_cache(maxsize=8)
def read(text: str) -> Reading | None:
    """Read a text quickly, or return None if only ruamel.yaml can be trusted with it.

    The result is cached, so do not change it.
    """
    if not yaml.__with_libyaml__ or _UNUSUAL.search(text):
        return None
    try:
        rest = events_of(text)
        next(rest)
        if not isinstance(next(rest), yaml.DocumentStartEvent):
            return None
        data = _value(text, next(rest), rest, 1, in_flow=False)
        next(rest)
        return Reading(data) if isinstance(next(rest), yaml.StreamEndEvent) else None
    except (_Unusual, yaml.YAMLError, UnicodeError):
        return None


def _value(text: str, event: Any, rest: Iterator[Any], depth: int, in_flow: bool) -> Any:
    if event.anchor or event.tag:
        raise _Unusual
    if isinstance(event, yaml.ScalarEvent):
        return _scalar(text, event, depth, in_flow)
    is_flow, is_list = bool(event.flow_style), isinstance(event, yaml.SequenceStartEvent)
    if depth > MAX_DEPTH or (is_flow and text[event.start_mark.index] not in "[{"):
        raise _Unusual
    items, mapping = [], {}
    while not isinstance(inner := next(rest), yaml.CollectionEndEvent):
        value = _value(text, inner, rest, depth + 1, is_flow)
        if is_list:
            items.append(value)
        elif isinstance(value, str) and value not in mapping and _is_key(text, inner):
            mapping[value] = _value(text, next(rest), rest, depth + 1, is_flow)
        else:
            raise _Unusual
    return items if is_list else mapping


def _is_key(text: str, event: Any) -> bool:
    """Whether a scalar is a simple key: on one line, and followed by a colon and a space."""
    start, end = event.start_mark, event.end_mark
    return bool(start.line == end.line) and text[end.index : end.index + 2] in (": ", ":\n")


def _scalar(text: str, event: Any, depth: int, in_flow: bool) -> Any:
    value: str = event.value
    if event.style in _BLOCK_STYLES and not (
        depth > 1 and value[:1].strip() and _HEADER.match(text, event.start_mark.index)
    ):
        raise _Unusual
    if event.style:
        return value
    if value.startswith((":", "?")) or (in_flow and (not value or value.endswith(("-", ":")))):
        raise _Unusual
    if value in _WORDS:
        return _WORDS[value]
    if not _DOUBTFUL.fullmatch(value):
        return value
    if _WHOLE_NUMBER.fullmatch(value):
        return int(value)
    if _FRACTION.fullmatch(value):
        return float(value)
    raise _Unusual
