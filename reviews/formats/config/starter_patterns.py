"""The starter patterns, read from `starter_patterns.yaml`, which explains its own keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from reviews.domain.policy.schema import Data, Pattern
from reviews.domain.policy.values import covers, path_matcher
from reviews.formats.config import yaml_text

_NOT_A_COMMENT = r"(?m)^[ \t]*(?:[^\s#/*].*)?"


class Example(NamedTuple):
    """A piece of code, with its path, that a starter pattern is tested on."""

    path: str
    text: str


@dataclass(frozen=True)
class Starter:
    """A built-in pattern, with examples of code that it should and should not match."""

    pattern: Pattern
    languages: tuple[str, ...]
    """Empty when it is for every file."""
    is_on_request: bool
    matching: tuple[Example, ...]
    harmless: tuple[Example, ...]

    @property
    def entry(self) -> Data:
        """The pattern as data for a policy or a pattern file."""
        return {key: value for key, value in self.pattern.model_dump(mode="json").items() if value}


@cache
def _file() -> Data:
    return dict(yaml_text.load((files(__package__) / "starter_patterns.yaml").read_text("utf-8")))


def languages() -> Mapping[str, list[str]]:
    """The files of each language, by gitignore rules."""
    return dict(_file()["languages"])


def languages_of(paths: Iterable[str]) -> list[str]:
    """List the languages of these files, ignoring vendored files."""
    is_vendored = path_matcher(tuple(_file()["vendored"]))
    own = [path for path in paths if not is_vendored(path)]
    return [name for name, globs in languages().items() if any(covers(globs, p) for p in own)]


@cache
def starters() -> tuple[Starter, ...]:
    return tuple(_starter(entry) for entry in _file()["patterns"])


def _starter(entry: Data) -> Starter:
    names = tuple(entry.get("languages", ()))
    covered = [glob for name in names for glob in languages()[name]]
    skipped = _file()["vendored"] + ([] if entry.get("in_tests") else _file()["tests"])
    derived = {
        "regex": entry.get("regex") or f"{_NOT_A_COMMENT}(?:{'|'.join(entry['any_of'])})",
        "paths": [*covered, *(f"!{glob}" for glob in skipped)] if covered else [],
        "link": f"https://cwe.mitre.org/data/definitions/{entry['cwe'].removeprefix('CWE-')}.html",
    }
    stated = {key: value for key, value in entry.items() if key in Pattern.model_fields}
    return Starter(
        Pattern.model_validate(stated | derived),
        names,
        entry.get("on_request", False),
        tuple(map(Example._make, entry["matching"])),
        tuple(map(Example._make, entry["harmless"])),
    )
