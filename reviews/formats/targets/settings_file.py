"""Add ocr-web's settings to a reviewer's YAML, TOML or JSON file, and remove them again.

An `x-ocr-web` record in the file lists what was added, so that the team's own settings can always
be told apart.
"""

import json
import re
from copy import deepcopy
from types import ModuleType
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import short_id
from reviews.formats.config import json_text, toml_text, yaml_text
from reviews.formats.targets.blocks import Block, with_block
from reviews.formats.targets.layout import Layout

RECORD = "x-ocr-web"
# What the readers raise on a file, or a record in it, that has another shape than they expect.
UNREADABLE = ValueError, TypeError, AttributeError, RecursionError, UserError

_LAYOUT = "(layout)"
_RECORD_LINE = re.compile(rf"(?m)^[ \t]*# {RECORD}: (\{{.*\}})[ \t]*$\n?")
_SYNTAXES: dict[str, ModuleType] = {"json": json_text, "toml": toml_text}


class SettingsFile:
    """One settings file, split into the team's settings (`theirs`) and the record of ours."""

    def __init__(self, path: str, text: str) -> None:
        self._syntax = _SYNTAXES.get(path.rpartition(".")[2], yaml_text)
        self._body, self.record = self._opened(self._within_limit(text))
        self._layout = Layout.model_validate(self.record.pop(_LAYOUT, {}))
        self._data = self._load(self._body)
        self.theirs = _without_ours(self._data, self.record)
        """The settings that are not ours."""

    def with_ours(self, wanted: dict[str, Any]) -> str:
        """The text with these settings in place of our earlier ones. Empty when nothing is left."""
        changed, record = _with_ours(self.theirs, wanted)
        original = self._rewritten(self._body, self.theirs)
        if self.record:
            original = self._layout.restore(original, self._is_theirs)
        if not record:
            return original
        text = self._rewritten(self._body, _in_order(changed, self._data))
        if self._syntax is not json_text and not text.endswith("\n"):
            text = self._rewritten(text + "\n", changed)
        layout = Layout.between(self._rewritten(text, self.theirs), original)
        if kept := layout.model_dump(mode="json", exclude_defaults=True):
            record[_LAYOUT] = kept
        if self._syntax is json_text:
            return self._within_limit(json_text.rewrite(text, self._load(text) | {RECORD: record}))
        return self._within_limit(f"{text}# {RECORD}: {json.dumps(record)}\n")

    def _within_limit(self, text: str) -> str:
        """Return the text, or raise if it is too large to be parsed again later."""
        if len(text) > (most := self._syntax.MAX_CHARS):
            raise UserError(f"with the policy's settings, it may have at most {most // 1024} KiB")
        return text

    def _load(self, text: str) -> dict[str, Any]:
        data = self._syntax.load(text)
        if not isinstance(data, dict | None):
            raise UserError("it does not hold settings with their values")
        return data or {}

    def _is_theirs(self, text: str) -> bool:
        try:
            return self._load(text) == self.theirs
        except UNREADABLE:
            return False

    def _rewritten(self, text: str, data: dict[str, Any]) -> str:
        if self._load(text) == data:
            return text
        changed: str = self._syntax.rewrite(
            text, data or (None if self._syntax is yaml_text else {})
        )
        if self._load(changed) != data:
            raise UserError("it is laid out in a way that cannot be edited safely")
        return changed if data or "#" in changed else ""

    def _opened(self, text: str) -> tuple[str, dict[str, Any]]:
        if self._syntax is json_text:
            data = self._load(text)
            record = data.pop(RECORD, {})
            return self._rewritten(text, data), record
        # A line of a prompt may look like the record. Numbering each shows which are inside values.
        numbered = re.sub(RECORD, lambda found: f"{RECORD}-{found.start()}", text)
        in_values = {*re.findall(rf"{RECORD}-(\d+)", repr(self._load(numbered)))}
        for line in reversed([*_RECORD_LINE.finditer(text)]):
            if str(text.index(RECORD, line.start())) not in in_values:
                return text[: line.start()] + text[line.end() :], json.loads(line[1])
        return text, {}


def _slot(data: dict[str, Any], dotted: str) -> tuple[dict[str, Any], str]:
    *parents, key = dotted.split(".")
    for parent in parents:
        data[parent] = data.get(parent) or {}
        data = data[parent]
    return data, key


def _spelled(item: object) -> str:
    return json.dumps(item, sort_keys=True, default=str)


def _mark(item: object) -> str:
    return short_id(_spelled(item))[:8]


def _without_ours(data: dict[str, Any], record: dict[str, Any]) -> dict[str, Any]:
    """Remove the settings that the record lists. One that a person has edited since is kept."""
    data = deepcopy(data)
    for dotted, ours in record.items():
        holder, key = _slot(data, dotted)
        value = holder.get(key)
        if "items" in ours:
            if isinstance(value, list):
                marks = set(ours["items"])
                value = [item for item in value if _mark(item) not in marks]
            if "was" in ours and value == _listed(ours["was"]):
                value = ours["was"]
        elif "is" not in ours:
            value = with_block(value or "", "")
        elif value == ours["is"]:
            value = ours.get("was")
        if value in (None, "", []) and not ("was" in ours and key in holder):
            holder.pop(key, None)
        else:
            holder[key] = value
        if not holder and "." in dotted:
            del data[parent := dotted.split(".")[0]]
            data |= {parent: ours["within"]} if "within" in ours else {}
    return data


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) and value else value or []


def _with_ours(
    theirs: dict[str, Any], wanted: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Add the wanted settings. Returns the new settings, and the record of what was added.

    For each key, the record has `items` (hashes of the list items that we added) or `is` (the value
    that we set). It may also have `was` (the earlier value) and `within` (the empty section that
    held the key).
    """
    data, record = deepcopy(theirs), dict[str, Any]()
    for dotted, value in wanted.items():
        if value in (None, "", []):
            continue
        holder, key = _slot(data, dotted)
        before = holder.get(key)
        ours: dict[str, Any] = {"was": before} if key in holder and not before else {}
        if isinstance(value, list):
            held = set(map(_spelled, _listed(before)))
            if not (added := [item for item in value if _spelled(item) not in held]):
                continue
            ours |= {"was": before} if isinstance(before, str) else {}
            holder[key], ours["items"] = [*_listed(before), *added], [*map(_mark, added)]
        elif isinstance(value, Block):
            holder[key] = with_block(before or "", value)
        elif value == before:
            continue
        else:
            ours = {"is": value} | ({"was": before} if key in holder else {})
            holder[key] = value
        if "." in dotted and not (section := theirs.get(dotted.split(".")[0], True)):
            ours["within"] = section
        record[dotted] = ours
    return data, record


def _in_order(data: Any, model: Any) -> Any:
    """Order the keys of `data` as in `model`, so that restored keys return to their places."""
    if not (isinstance(data, dict) and isinstance(model, dict)):
        return data
    return {key: _in_order(data[key], model.get(key)) for key in model | data if key in data}
