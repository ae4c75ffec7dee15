"""Edit a YAML text to hold new data, replacing only the parts that differ.

YAML libraries rewrite a whole file, which joins wrapped lines and loses comments. So here the
library only finds each value's position, and everything that stays is copied from the text.
"""

import re
from collections.abc import Callable, Collection
from itertools import groupby
from typing import Any, NamedTuple

from reviews.formats.config.entries import Span, Written, bracketed, item_sources, key_order
from reviews.formats.config.yaml_spans import Entry, Kind, Node
from reviews.formats.config.yaml_writing import Manner

_MERGE = "<<"
_COMMENT = re.compile(r"(?:[ \t]*+[^#\n \t])*+([ \t]++#.*)")
_TYPES = {Kind.LIST: list, Kind.MAPPING: dict}


class _Row(NamedTuple):
    """An entry that the edited list or mapping will have."""

    source: int | None
    key: str
    held: Any
    wanted: Any


class Editor:
    """Rewrites one YAML text node by node, copying the text of every node that is unchanged."""

    def __init__(
        self,
        text: str,
        manner: Manner,
        ordered: Collection[str],
        load: Callable[[str], Any],
        has_anchors: bool = True,
    ) -> None:
        """Prepare to edit `text`, which must end with a line break."""
        self.text, self.manner, self.ordered, self.load = text, manner, ordered, load
        self.has_anchors = has_anchors
        self.anchors: dict[str | None, Any] = {}
        """What each anchor that has been written so far stands for."""

    def document(self, root: Node, held: Any, wanted: Any) -> str:
        text = self.text
        if not self._fits(root, wanted):
            end = self._line_end(root.end)
            new = "" if wanted is None else self.manner.block(wanted)
            return text[: root.start] + new + text[end:]
        if root.is_flow:
            return text[: root.start] + self._flow(root, held, wanted, "") + text[root.end :]
        start = self._line_start(root.entries[0].start)
        lines = self._block(root, start, held, wanted, "")
        return text[:start] + lines + text[self._line_end(root.end) :]

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _line_end(self, position: int) -> int:
        return self.text.find("\n", position) + 1 or len(self.text)

    def _fits(self, node: Node, wanted: Any) -> bool:
        """Whether the node can be edited entry by entry."""
        is_pair = node.is_flow and self.text[node.start] not in "[{"
        return bool(node.entries and wanted and not is_pair) and isinstance(
            wanted, _TYPES[node.kind]
        )

    def _stays(self, node: Node, held: Any, wanted: Any) -> bool:
        if node.kind is Kind.ALIAS:
            return node.anchor in self.anchors and self.anchors[node.anchor] == wanted
        if node.anchor and (held == wanted or self._fits(node, wanted)):
            self.anchors[node.anchor] = wanted
        return bool(held == wanted) and not self._fits(node, wanted)

    def _is_untouched(self, row: _Row, place: str) -> bool:
        """Whether the entry can be copied without a look inside."""
        if self.has_anchors or row.held != row.wanted:
            return False
        return not any(f"{path}.".startswith(f"{_inside(place, row)}.") for path in self.ordered)

    def _rows(self, node: Node, held: Any, wanted: Any, place: str) -> list[_Row]:
        if node.kind is Kind.LIST:
            pairs = zip(item_sources(held, wanted), wanted, strict=True)
            return [_Row(n, "", None if n is None else held[n], item) for n, item in pairs]
        # A key such as `0x10` is not read as it is written.
        keys = [e.key if e.key in held else str(self.load(e.key)) for e in node.entries]
        sources = {key: index for index, key in enumerate(keys)}
        if _MERGE in sources and _MERGE not in held:
            shared = self._shared(node.entries[sources[_MERGE]].value)
            merged = {key: value for part in shared[::-1] for key, value in part.items()}
            if shared and merged.keys() <= wanted.keys():
                own = {k: v for k, v in wanted.items() if k in sources or merged.get(k, ...) != v}
                is_list = node.entries[sources[_MERGE]].value.kind is Kind.LIST
                merge = {_MERGE: shared if is_list else shared[0]}
                held, wanted = merge | held, merge | own
        order = [*wanted] if place in self.ordered else key_order(keys, [*wanted])
        return [_Row(sources.get(key), key, held.get(key), wanted[key]) for key in order]

    def _shared(self, merge: Node) -> list[dict[str, Any]]:
        """The mappings that a `<<` key brings in, or none if one of them has gone."""
        aliases = [entry.value for entry in merge.entries] if merge.kind is Kind.LIST else [merge]
        found = [self.anchors.get(a.anchor) for a in aliases if a.kind is Kind.ALIAS]
        mappings = [mapping for mapping in found if isinstance(mapping, dict)]
        return mappings if len(mappings) == len(aliases) else []

    def _flow(self, node: Node, held: Any, wanted: Any, place: str) -> str:
        new = []
        for row in self._rows(node, held, wanted, place):
            if row.source is None:
                label = f"{self.manner.inline(row.key)}: " if node.kind is Kind.MAPPING else ""
                new.append(Written(None, label + self.manner.inline(row.wanted, _quote(node))))
            else:
                new.append(Written(row.source, self._inline(node.entries[row.source], row, place)))
        old = [Span(entry.start, entry.value.end) for entry in node.entries]
        return bracketed(self.text, Span(node.start, node.end), old, new)

    def _inline(self, entry: Entry, row: _Row, place: str) -> str:
        node, head = entry.value, self.text[entry.start : entry.value.start]
        if self._stays(node, row.held, row.wanted):
            return self.text[entry.start : node.end]
        if self._fits(node, row.wanted):
            return head + self._flow(node, row.held, row.wanted, _inside(place, row))
        return head + " " * (node.start == node.end) + self.manner.inline(row.wanted, node.style)

    def _block(self, node: Node, start: int, held: Any, wanted: Any, place: str) -> str:
        """Write a block list or mapping. Each entry keeps the comments above it."""
        entries = node.entries
        column = entries[0].start - self._line_start(entries[0].start)
        rows = self._rows(node, held, wanted, place)
        kept, above, left = {row.source for row in rows}, {}, ""
        for index, entry in enumerate(entries):
            gap = self.text[start : self._line_start(entry.start)]
            start = self._line_end(entry.value.end)
            if index in kept:
                above[index], left = left + gap, ""
            elif "#" in gap:
                left += gap
        lines = []
        for source, alike in groupby(rows, lambda row: row.source):
            run = list(alike)
            if source is None:
                is_list = node.kind is Kind.LIST
                new = [r.wanted for r in run] if is_list else {r.key: r.wanted for r in run}
                lines.append(self.manner.entry(new, column, _quote(node)))
            else:
                written = self._lines(entries[source], run[0], column, place)
                lines += above[source], " " * column, written
        return "".join(lines) + left

    def _lines(self, entry: Entry, row: _Row, column: int, place: str) -> str:
        text, node, end = self.text, entry.value, self._line_end(entry.value.end)
        if self._is_untouched(row, place):
            return text[entry.start : end]
        if self._fits(node, row.wanted) and node.is_flow:
            return self._inline(entry, row, place) + text[node.end : end]
        if self._stays(node, row.held, row.wanted):
            return text[entry.start : end]
        if not self._fits(node, row.wanted):
            return self._replaced(entry, row, column)
        first, below = node.entries[0].start, self._line_end(entry.mark)
        lines = self._block(node, below, row.held, row.wanted, _inside(place, row))
        if first < below:
            return text[entry.start : first] + lines.lstrip(" ")
        return text[entry.start : below] + lines

    def _replaced(self, entry: Entry, row: _Row, column: int) -> str:
        text, node, end = self.text, entry.value, self._line_end(entry.value.end)
        if node.style in ("|", ">") and row.held == f"{row.wanted}\n":
            # As when the block ended a file with no final line break, and now lines follow it.
            block = re.sub(r"([|>]\d?)\+?", r"\1-", text[node.start : end], count=1)
            return text[entry.start : node.start] + block
        sample = [row.wanted] if text[entry.mark - 1] == "-" else {"k": row.wanted}
        written = self.manner.entry(sample, column, node.style).lstrip(" ")
        first, _, rest = re.sub(r"^(?:-|k:)", "", written).partition("\n")
        if node.is_block:
            found = _COMMENT.match(text[entry.mark : self._line_end(entry.mark)])
            is_inner = node.entries and node.entries[0].start < self._line_end(entry.mark)
            comment = found[1] if found and not is_inner else ""
        else:
            comment = text[node.end : end - 1]
        if first and not rest and not node.is_block and node.start < node.end:
            return text[entry.start : node.start] + first.lstrip(" ") + comment + "\n"
        return text[entry.start : entry.mark] + first + comment + "\n" + rest


def _inside(place: str, row: _Row) -> str:
    return f"{place}.{row.key}" if place else row.key


def _quote(node: Node) -> str:
    """A new item of a list is quoted as the last one is."""
    return node.entries[-1].value.style if node.kind is Kind.LIST else ""
