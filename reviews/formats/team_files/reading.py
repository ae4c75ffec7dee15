"""The result of parsing one reviewer's config file, and the helpers that the readers share."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.limits import MAX_NUMBER
from reviews.domain.policy.values import MAX_LIST_ITEMS
from reviews.formats.targets.blocks import with_block
from reviews.formats.targets.settings_file import UNREADABLE, SettingsFile
from reviews.formats.team_files import globs, words

# Each pattern is compiled to check it. A policy has room for a quarter of these in a list.
MAX_PATTERNS = 4 * MAX_LIST_ITEMS


class Setting(StrEnum):
    """A policy setting that can be imported."""

    IGNORE_FILES = "noise_filter.ignore_files"
    MIN_SEVERITY = "noise_filter.min_severity"
    CAP = "noise_filter.max_comments_per_pr"
    STRENGTH = "strength"
    PERSONA = "prompts.persona"
    INSTRUCTIONS = "prompts.instructions"
    PATH_PROMPT = "prompts.paths"


SINGLE = Setting.MIN_SEVERITY, Setting.CAP, Setting.STRENGTH
"""A policy has one value for each of these. The other settings add up."""


class Said(NamedTuple):
    """One value from a config file, converted to a policy setting."""

    source: str
    """The key in the config file. Empty for the text of a Markdown file."""
    setting: Setting
    value: str | int
    path: str = ""
    """For a path prompt, its gitignore rule."""


class Left(NamedTuple):
    """Something in a config file that was not imported, with the reason."""

    source: str
    why: str
    """A sentence of `words`, so a page can translate it."""


Translation = Callable[[str], list[str]]


class Reading:
    """Collects what a reader finds in one config file: `said` is imported, and `left` is not.

    A reader calls `pop` for each key that it knows, and passes the value to `exclude` or
    `instruct`. Keys that nobody pops are reported as not imported.
    """

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        self.said: list[Said] = []
        self.notes: list[str] = []
        self._left: list[Left] = []
        self._settings = settings or {}

    @classmethod
    def of_settings(cls, path: str, text: str) -> "Reading":
        """Start reading a YAML, TOML or JSON file. Settings that ocr-web published are skipped."""
        try:
            return cls(SettingsFile(path, text).theirs)
        except ValueError as error:
            raise UserError(f"not valid {path.rpartition('.')[2].upper()}: {error}") from error
        except UNREADABLE as error:
            raise UserError(str(error)) from error

    @classmethod
    def of_markdown(cls, text: str, glob: str = "**") -> "Reading":
        reading = cls()
        reading.instruct("", with_block(text, ""), glob)
        return reading

    @property
    def left(self) -> list[Left]:
        return [*self._left, *(Left(key, words.NO_PLACE) for key in _keys(self._settings))]

    def leave(self, source: str, why: str) -> None:
        self._left.append(Left(source, why))

    def pop(self, dotted: str, kind: type) -> Any:
        """Remove and return the value at this key. None if it is missing or of another type."""
        *parents, key = dotted.split(".")
        holder: Any = self._settings
        for parent in parents:
            holder = holder.get(parent) if isinstance(holder, dict) else None
        value = holder.pop(key, None) if isinstance(holder, dict) else None
        if isinstance(value, str) and kind is list:
            value = [value] if value else []
        elif isinstance(value, str) and kind is int and value.isdecimal() and len(value) < 10:
            value = int(value)
        if value is None or type(value) is kind:
            return value
        self.leave(dotted, words.UNKNOWN_VALUE)
        return None

    def cap(self, dotted: str) -> None:
        if (most := self.pop(dotted, int)) is None:
            return
        if 0 <= most <= MAX_NUMBER:
            self.said.append(Said(dotted, Setting.CAP, most))
        else:
            self.leave(f"{dotted}: {most}", words.HIDES_NOTHING)

    def exclude(self, source: str, pattern: object, translate: Translation = globs.whole) -> None:
        rules = self._rules(source, pattern, translate)
        self.said += [Said(source, Setting.IGNORE_FILES, rule) for rule in rules]

    def instruct(
        self, source: str, text: object, glob: object = "**", to: Setting = Setting.INSTRUCTIONS
    ) -> None:
        """Import a text: as general instructions if `glob` matches every file, else as a path
        prompt.
        """
        if not isinstance(text, str | None):
            self.leave(source, words.UNKNOWN_VALUE)
        elif text := storable(text or "").replace("\r\n", "\n").strip():
            if _names_a_file(text):
                self.leave(f"{source}: {text}".removeprefix(": "), words.IN_ANOTHER_FILE)
            elif isinstance(glob, str) and globs.is_everything(glob):
                self.said.append(Said(source, to, text))
            else:
                rules = self._rules(source, glob, globs.whole)
                self.said += [Said(source, Setting.PATH_PROMPT, text, rule) for rule in rules]

    def _rules(self, source: str, pattern: object, translate: Translation) -> list[str]:
        if len(self.said) + len(self._left) > MAX_PATTERNS:
            self.leave(source, words.TOO_MUCH)
            return []
        rules = translate(pattern) if isinstance(pattern, str) else []
        if not rules:
            self.leave(f"{source}: {pattern}".removeprefix(": "), words.NO_SUCH_RULE)
        elif any(rule.startswith("/*") for rule in rules) and words.TOP_ONLY not in self.notes:
            self.notes.append(words.TOP_ONLY)
        return rules


def _names_a_file(text: str) -> bool:
    """Whether a text is only a file name, as an `ocr` rule or a symbolic link's content can be."""
    is_one_word = text.isascii() and len(text.split(maxsplit=1)) == 1
    return is_one_word and text.lower().endswith((".md", ".txt", ".markdown"))


def _keys(settings: dict[str, Any]) -> Iterator[str]:
    """The dotted names of the settings, two levels deep, which is enough detail for a report."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in value)
        else:
            yield str(key)
