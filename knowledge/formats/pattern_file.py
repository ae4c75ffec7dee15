"""Pattern YAML: one pattern, a list of them, or a list under `patterns`, as a policy has it.

A library that is too large for one YAML document is written as several, called parts.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import Data, Pattern
from reviews.domain.policy.values import MAX_LIST_ITEMS
from reviews.formats.config import policy_file, starter_patterns, yaml_text

HISTORY = "false_positives"
EXAMPLES = "example_findings"
NEXT_PART = "--- # The library continues.\n"
MAX_FILE_CHARS = 4 * 2**20
_LIST_HEAD = "patterns:\n"
_SYNONYMS = {
    "id": "pattern_id name",
    "regex": "pattern regexp",
    "message": "description title name",
    "fix": "fix_template suggestion",
    "cwe": "cwe_id",
    "link": "wiki wiki_link wiki_url url",
    "paths": "files",
    HISTORY: "false_positive_history fp_history history",
}


class Entry(NamedTuple):
    """One pattern as read from a file, with the extra data that a policy does not hold."""

    pattern: Pattern
    false_positives: list[Any]
    unread: list[str]
    """The keys that were not recognised, which the import warns about."""
    examples: Sequence[str] = ()
    """The ids of the findings that it was made from."""


def read(text: str) -> list[Entry]:
    if len(text) > MAX_FILE_CHARS:
        raise UserError(
            f"The file is longer than {MAX_FILE_CHARS >> 20} MiB. If it is an export, split it "
            "into several files at the lines that start with ---."
        )
    parts = re.split(f"(?m)^{re.escape(NEXT_PART)}", text.replace("\r\n", "\n"))
    parts = [part for part in parts if part] or [text]
    entries: dict[str, Entry] = {}
    for number, part in enumerate(parts, 1):
        try:
            _read_part(part, entries)
        except UserError as error:
            if len(parts) == 1:
                raise
            raise UserError(f"Part {number}: {error}") from error
    return list(entries.values())


def _read_part(text: str, entries: dict[str, Entry]) -> None:
    data = yaml_text.load(text)
    items = data.get("patterns", [data]) if isinstance(data, dict) else data
    if not isinstance(items, list) or not 0 < len(items) <= MAX_LIST_ITEMS:
        raise UserError(f"Give a pattern, or a list of up to {MAX_LIST_ITEMS} of them.")
    for number, item in enumerate(items, 1):
        try:
            entry = _entry(item)
        except UserError as error:
            raise UserError(f"Pattern {number}: {error}") from error
        if entries.setdefault(entry.pattern.id, entry) is not entry:
            raise UserError(f"Pattern {number}: the id {entry.pattern.id} is used twice.")


def _entry(item: object) -> Entry:
    if not isinstance(item, dict):
        raise UserError("give keys with their values")
    given = {re.sub(r"[ -]", "_", str(key).lower()): value for key, value in item.items()}
    values = {}
    for name in *Pattern.model_fields, HISTORY:
        if key := next((k for k in (name, *_SYNONYMS.get(name, "").split()) if k in given), None):
            values[name] = given.pop(key)
    # Through JSON, dates become text.
    history = json.loads(json.dumps(values.pop(HISTORY, None) or [], default=str, skipkeys=True))
    examples = [str(id) for id in _listed(given.pop(EXAMPLES, None) or [])]
    return Entry(policy_file.validated(Pattern, values), _listed(history), list(given), examples)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def write(entries: Iterable[tuple[Data, list[Any]]]) -> str:
    whole = (entry | {HISTORY: history} for entry, history in entries)
    listed = [{key: value for key, value in entry.items() if value} for entry in whole]
    parts: list[list[str]] = []
    room = 0
    for entry in listed:
        item = yaml_text.dump({"patterns": [entry]}).removeprefix(_LIST_HEAD)
        if len(item) > room or len(parts[-1]) == MAX_LIST_ITEMS:
            parts.append([])
            room = yaml_text.MAX_CHARS - len(_LIST_HEAD)
        parts[-1].append(item)
        room -= len(item)
    written = NEXT_PART.join(_LIST_HEAD + "".join(part) for part in parts)
    return written or yaml_text.dump({"patterns": []})


def starter_text() -> str:
    return write((starter.entry, []) for starter in starter_patterns.starters())
