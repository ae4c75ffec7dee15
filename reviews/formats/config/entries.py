"""Helpers for editing a list or a mapping in place, shared by the YAML and JSON editors."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_AROUND_COMMA = re.compile(r"(?:((?:\s|#.*)*+),)?([ \t]*#.*)?((?s:.*))")


class Span(NamedTuple):
    """A range of characters in a text."""

    start: int
    end: int


class Written(NamedTuple):
    """An entry of the edited list or mapping."""

    source: int | None
    """Which of the text's entries it was. None for a new one."""
    text: str


def item_sources(old: Sequence[Any], new: Sequence[Any]) -> list[int | None]:
    """For each new item, the index of the old item that it replaces, or None if it is new.

    An equal item is preferred. Otherwise it is one that starts with the same key and value.
    """
    sources: list[int | None] = [None] * len(new)
    identities: list[Callable[[Any], str]] = [_whole, _first_entry]
    for identity in identities:
        free: dict[str, deque[int]] = defaultdict(deque)
        for index in sorted({*range(len(old))}.difference(sources)):
            free[identity(old[index])].append(index)
        for index, item in enumerate(new):
            if sources[index] is None and (same := free[identity(item)]):
                sources[index] = same.popleft()
    return sources


def _whole(item: Any) -> str:
    return json.dumps(item, sort_keys=True)


def _first_entry(item: Any) -> str:
    return _whole([*item.items()][:1] if isinstance(item, dict) else item)


def key_order(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Order the new keys.

    Existing keys keep their order, and each added key follows its neighbour.
    """
    followers: dict[str | None, list[str]] = {key: [] for key in (None, *old)}
    last = None
    for key in new:
        last = key if key in followers else last
        followers[last].append(key)
    return [key for keys in followers.values() for key in keys]


def bracketed(text: str, whole: Span, old: Sequence[Span], new: Sequence[Written]) -> str:
    """Rewrite a non-empty `[...]` or `{...}` with new entries, keeping its spacing."""
    closing = whole.end - 1
    ends = [*(span.start for span in old[1:]), closing]
    gaps = [_gap(text[span.end : end]) for span, end in zip(old, ends, strict=True)]
    opening = _gap(text[whole.start + 1 : old[0].start])
    leads = [opening.rest, *(gap.rest for gap in gaps[:-1])]
    if "\n" in leads[-1]:
        usual = leads[-1][leads[-1].rfind("\n") :]
    else:
        usual = leads[-1] if len(old) > 1 else " "

    parts, comment = [text[whole.start] + opening.comment], opening.comment
    for index, (source, written) in enumerate(new):
        lead = usual if source is None else leads[source]
        if "#" not in lead and (index == 0) != (source == 0):
            lead = usual if index or "#" in opening.rest else opening.rest
        gap = _gap("") if source is None else gaps[source]
        has_comma = index < len(new) - 1 or gaps[-1].comma
        parts += _after(comment, lead), written, (gap.comma or ",") if has_comma else ""
        parts.append(comment := gap.comment)
    return "".join([*parts, _after(comment, gaps[-1].rest), text[closing]])


class _Gap(NamedTuple):
    comma: str
    comment: str
    """The comment at the end of the previous entry's line."""
    rest: str


def _gap(text: str) -> _Gap:
    found = _AROUND_COMMA.fullmatch(text)
    assert found, "the pattern matches any text"
    return _Gap("" if found[1] is None else found[1] + ",", found[2] or "", found[3])


def _after(comment: str, space: str) -> str:
    """A comment runs to the end of its line, so a line break must follow it."""
    return "\n" + space if comment and "\n" not in space else space
