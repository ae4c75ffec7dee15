"""Find the position of each value of a YAML document in its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

import yaml
from ruamel.yaml import YAML, events, tokens

from reviews.formats.config import yaml_quick

# What may stand before a dash or a bracket: space, comments, an anchor and a tag.
_PADDING = re.compile(r"(?:\s|#.*|[&!][^\s\[{]*)*+")
# The two readers report the same events, each with classes of its own.
_NODE = events.NodeEvent, yaml.NodeEvent
_SCALAR = events.ScalarEvent, yaml.ScalarEvent
_MAPPING = events.MappingStartEvent, yaml.MappingStartEvent
_END = events.CollectionEndEvent, yaml.CollectionEndEvent


class Kind(Enum):
    """The type of a YAML node."""

    SCALAR = auto()
    ALIAS = auto()
    LIST = auto()
    MAPPING = auto()


class Entry(NamedTuple):
    """One item of a list, or one key of a mapping with its value."""

    key: str
    """Empty in a list."""
    start: int
    """The position of its key or its dash."""
    mark: int
    """The position after its colon or its dash."""
    value: "Node"


@dataclass
class Node:
    """One YAML value, with its position in the text."""

    kind: Kind
    start: int
    end: int
    anchor: str | None
    """The name that it is given or, for an alias, that it refers to."""
    style: str = ""
    """A scalar's quote or block sign."""
    is_flow: bool = False
    entries: list[Entry] = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        """Whether the value is on lines of its own, below its key."""
        return self.style in ("|", ">") or (bool(self.entries) and not self.is_flow)


def root_of(text: str) -> Node:
    """Parse a valid YAML document into nodes that know their positions."""
    if yaml_quick.read(text):
        stream = yaml_quick.events_of(text)
    else:
        stream = iter(YAML(typ="safe", pure=True).parse(text))
    first = next((event for event in stream if isinstance(event, _NODE)), None)
    if first is None or _is_empty(first):
        return Node(Kind.SCALAR, len(text), len(text), None)
    return _node(text, first, stream, 0)


def scalar_lines(text: str) -> set[int]:
    """Return the indexes of the lines that continue a multi-line value."""
    scalars: Iterator[Any]
    if yaml_quick.read(text):
        scalars = (e for e in yaml_quick.events_of(text) if isinstance(e, yaml.ScalarEvent))
    else:
        found = YAML(typ="safe", pure=True).scan(text)
        scalars = (token for token in found if isinstance(token, tokens.ScalarToken))
    return {
        line
        for one in scalars
        for line in range(one.start_mark.line + 1, one.end_mark.line + bool(one.end_mark.column))
    }


def _is_empty(event: Any) -> bool:
    is_scalar = isinstance(event, _SCALAR)
    return is_scalar and not (event.value or event.style or event.anchor or event.tag)


def _past_padding(text: str, position: int) -> int:
    found = _PADDING.match(text, position)
    return found.end() if found else position


def _node(text: str, event: Any, stream: Iterator[Any], mark: int) -> Node:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, events.AliasEvent):
        return Node(Kind.ALIAS, start, end, event.anchor)
    if _is_empty(event):
        return Node(Kind.SCALAR, mark, mark, None)
    if isinstance(event, _SCALAR):
        if event.style in ("|", ">"):
            # The parser counts the blank lines below a block as its own.
            is_kept = "+" in text[start : text.find("\n", start)].partition("#")[0]
            has_tail = is_kept or event.value.rstrip("\n").endswith((" ", "\t"))
            end = end - 1 if has_tail else start + len(text[start:end].rstrip(" \n"))
        return Node(Kind.SCALAR, start, end, event.anchor, event.style or "")

    kind = Kind.MAPPING if isinstance(event, _MAPPING) else Kind.LIST
    node = Node(kind, start, start, event.anchor, is_flow=bool(event.flow_style))
    inner: Any
    while not isinstance(inner := next(stream), _END):
        key, begin = "", inner.start_mark.index
        if kind is Kind.MAPPING:
            key, after = getattr(inner, "value", ""), _node(text, inner, stream, begin).end
            colon = _past_padding(text, after)
            mark, inner = colon + 1 if text.startswith(":", colon) else after, next(stream)
        elif node.is_flow:
            mark = begin
        else:
            begin = _past_padding(text, node.end)
            mark = begin + 1
        value = _node(text, inner, stream, mark)
        node.entries.append(Entry(key, begin, mark, value))
        node.end = value.end
    closing: Any = inner
    if node.is_flow and closing.end_mark.index > closing.start_mark.index:
        node.start, node.end = _past_padding(text, start), closing.end_mark.index
    return node
