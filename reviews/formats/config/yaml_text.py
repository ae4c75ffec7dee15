"""Read YAML, and change it without losing what people wrote around the values."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from reviews.domain.errors import UserError
from reviews.domain.line_diff import BoundedMatcher
from reviews.formats.config import yaml_quick
from reviews.formats.config.yaml_editing import Editor
from reviews.formats.config.yaml_spans import Kind, root_of, scalar_lines
from reviews.formats.config.yaml_writing import Manner

MAX_CHARS = 256 * 1024
MAX_DEPTH = yaml_quick.MAX_DEPTH
MAX_VALUES = 50_000

# What ruamel raises when a tag such as !!set or !!int does not fit its value.
_MISUSED_TAG = ValueError, TypeError, LookupError, AssertionError, AttributeError
# Copied from a web page or typed with a Chinese keyboard, these look like YAML's space or colon.
_SPACE = "[\xa0\u2000-\u200b\u202f\u3000]"
_LOOKALIKE = re.compile(
    rf"(?m)^ *(?:- +)*(?:[-\w]+(?=\uff1a)|-|[-\w]+: *)?(?P<char>{_SPACE}|\uff1a)", re.ASCII
)
# Valid YAML, in which a line that was meant as a key or a list item is read as text.
_MISREAD = re.compile(
    rf"(?m)^ *+(?P<text>-|[a-z_]+:|(?=(?:{_SPACE}| )++(?:-|[a-z_]+:)))(?P<char>{_SPACE})"
)
_HINTS = {
    r"character '\t'": "Indent with spaces, not with tabs",
    "character '`'": "Remove any ``` lines around the YAML, and quote a value that starts with `",
}


class BadYaml(UserError):
    """A text is not valid YAML, or not a valid policy. It has the cause and the line."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f"line {line}: {cause}" if line else cause)
        self.cause, self.line = cause, line


def _too_many() -> BadYaml:
    return BadYaml(f"With its aliases expanded this has over {MAX_VALUES:,} values.")


class _Expansion:
    """Counts the size of expanded aliases while parsing, to refuse a file that would explode."""

    def __init__(self) -> None:
        self._total = 0
        self._sizes: dict[str | None, int] = {}
        self._open: list[tuple[str | None, int]] = []

    def count(self, event: Any) -> None:
        if isinstance(event, events.CollectionStartEvent):
            self._open.append((event.anchor, self._total))
        if isinstance(event, events.CollectionEndEvent):
            anchor, before = self._open.pop()
            self._sizes[anchor] = self._total - before
        elif isinstance(event, events.AliasEvent):
            self._total += self._sizes.get(event.anchor, 1)
        else:
            self._total += 1
        # Keys count here too.
        if self._total > 3 * MAX_VALUES:
            raise _too_many()


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    return yaml


# Reading is slow, and one edit reads the same few texts several times.
@lru_cache(maxsize=8)
def document(text: str) -> Any:
    """Parse YAML with its comments and line numbers. The result is cached, so do not change it."""
    if len(text) > MAX_CHARS:
        raise BadYaml(f"The file is longer than {MAX_CHARS // 1024} KiB.")
    misread = {found.start("text"): found for found in _MISREAD.finditer(text)}
    depth, quoted_until, expansion = 0, 0, _Expansion()
    try:
        for event in _yaml().parse(text):
            if isinstance(event, events.ScalarEvent):
                if event.style:
                    quoted_until = event.end_mark.index
                elif found := misread.get(event.start_mark.index):
                    raise _naming(found)
            expansion.count(event)
            depth += isinstance(event, events.CollectionStartEvent)
            depth -= isinstance(event, events.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise BadYaml(f"This is nested more than {MAX_DEPTH} deep.")
        return _yaml().load(text)
    except (YAMLError, *_MISUSED_TAG) as error:
        mark = getattr(error, "problem_mark", None)
        line_end = (text.find("\n", mark.index) + 1 or len(text)) if mark else 0
        if found := _LOOKALIKE.search(text, quoted_until, line_end):
            raise _naming(found) from None
        cause = getattr(error, "problem", None) or str(error).split("\n")[0]
        if "alias" in cause or "anchor" in str(error):
            cause += '. Put a value that starts with * in quotes, as in "*.lock"'
        cause += "".join(f". {hint}" for words, hint in _HINTS.items() if words in cause)
        raise BadYaml(f"not valid YAML: {cause}", mark and mark.line + 1) from None


def _naming(lookalike: re.Match[str]) -> BadYaml:
    name, code = unicodedata.name(lookalike["char"]).lower(), f"U+{ord(lookalike['char']):04X}"
    meant = "colon and a space" if "colon" in name else "space"
    cause = f"YAML cannot read the {name} ({code}) here. Replace it with an ordinary {meant}."
    return BadYaml(cause, lookalike.string.count("\n", 0, lookalike.end()) + 1)


def _quickly(text: str) -> yaml_quick.Reading | None:
    return None if len(text) > MAX_CHARS or _MISREAD.search(text) else yaml_quick.read(text)


def load(text: str) -> Any:
    reading = _quickly(text)
    return plain(reading.data if reading else document(text))


def line_in(text: str, place: Sequence[int | str]) -> int | None:
    """As `line_of`, for a text that is valid YAML."""
    if not _quickly(text):
        return line_of(document(text), place)
    node, start = root_of(text), None
    for step in place:
        if isinstance(step, str):
            found = [entry for entry in node.entries if entry.key == step and step]
        else:
            found = node.entries[step : step + 1] if node.kind is Kind.LIST else []
        if not found:
            break
        node = found[0].value
        start = found[0].start if isinstance(step, str) else node.start
    return None if start is None else text.count("\n", 0, start) + 1


def plain(node: Any) -> Any:
    """Convert parsed YAML to plain Python values.

    A few aliases can expand to billions of values, so the values are counted against a limit.
    """
    budget = MAX_VALUES

    def convert(value: Any, depth: int) -> Any:
        nonlocal budget
        budget -= 1 + (len(value) // 100 if isinstance(value, str) else 0)
        if budget < 0 or depth > MAX_DEPTH:
            raise _too_many()
        if type(value) is str:
            return value
        if isinstance(value, dict):
            return {str(key): convert(inner, depth + 1) for key, inner in value.items()}
        if isinstance(value, list):
            return [convert(inner, depth + 1) for inner in value]
        if value is None or isinstance(value, bool):
            return value
        return next((kind(value) for kind in (int, float) if isinstance(value, kind)), str(value))

    return convert(node, 0)


def line_of(node: Any, place: Sequence[int | str]) -> int | None:
    """The line of a value, or of the nearest thing around it that is there."""
    line = None
    for step in place:
        try:
            line = (node.lc.key(step) if isinstance(step, str) else node.lc.item(step))[0] + 1
            node = node[step]
        except (LookupError, TypeError, AttributeError):
            break
    return line


def dump(data: Any) -> str:
    return Manner().block(data)


def rewrite(text: str, data: Any, ordered: Collection[str] = ()) -> str:
    """Return the text edited to hold this data. Unchanged parts keep their formatting.

    Lists take the data's order. Keys keep the text's order, except in the mappings that `ordered`
    names by their dotted paths.
    """
    held = load(text)
    if held == data and all(_keys(held, place) == _keys(data, place) for place in ordered):
        return text
    text = text and text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n") + "\n"
    held, root, usual = load(text), root_of(text), Manner.of(text)
    # A block of text would swallow a deeply indented comment below it, and quotes do not.
    for manner in usual, replace(usual, uses_blocks=False):
        with suppress(LookupError, TypeError):
            changed = Editor(text, manner, ordered, load, has_anchors=not _quickly(text)).document(
                root, held, data
            )
            if _holds(changed, data):
                return with_comments(changed, text)
    # Sets, and keys that are themselves lists, cannot be edited in place.
    return with_comments(usual.block(data), text)


def _keys(data: Any, place: str) -> list[str]:
    for key in filter(None, place.split(".")):
        data = data.get(key) if isinstance(data, dict) else None
    return list(data) if isinstance(data, dict) else []


def _holds(text: str, data: Any) -> bool:
    try:
        return bool(load(text) == data)
    except BadYaml:
        return False


def comments(text: str) -> dict[int, str]:
    """The lines that are only a comment, by index."""
    if "#" not in text:
        return {}
    inside = scalar_lines(text)
    lines = enumerate(text.split("\n"))
    return {n: line for n, line in lines if line.lstrip().startswith("#") and n not in inside}


def with_comments(text: str, source: str, only: Iterable[str] | None = None) -> str:
    """Put back the source's comments that the text lacks, each near the line that followed it."""
    present = {line.strip() for line in text.split("\n")}
    if all(line.strip() in present for line in re.findall(r"(?m)^[ \t]*#.*", source)):
        return text
    wanted = None if only is None else {line.strip() for line in only}
    lost = {
        n: line.strip()
        for n, line in comments(source).items()
        if line.strip() not in present and (wanted is None or line.strip() in wanted)
    }
    if not lost:
        return text
    lines = text.rstrip("\n").split("\n")
    old, new = ([line.strip() for line in side] for side in (source.split("\n"), lines))
    blocks = BoundedMatcher(old, new, autojunk=False).get_matching_blocks()
    ends, above = [a + size for a, _, size in blocks], defaultdict[int, list[str]](list)
    for n, comment in lost.items():
        a, b, _ = blocks[min(bisect_right(ends, n), len(blocks) - 1)]
        above[b + max(0, n - a)].append(comment)
    restored = "".join(
        "".join(f"{line[: len(line) - len(line.lstrip())]}{comment}\n" for comment in above[n])
        + (f"{line}\n" if n < len(lines) else "")
        for n, line in enumerate([*lines, ""])
    )
    return restored if _holds(restored, load(text)) else "\n".join([*lost.values(), text])
