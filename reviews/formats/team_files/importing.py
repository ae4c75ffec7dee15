"""Combine several reviewers' config files into policy settings, with a report on each file."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.policy.modes import STARTERS
from reviews.domain.policy.places import listed
from reviews.domain.policy.schema import Data
from reviews.domain.policy.values import MAX_LIST_ITEMS
from reviews.formats.config import yaml_text
from reviews.formats.team_files import words
from reviews.formats.team_files.globs import reach
from reviews.formats.team_files.prose import Text, sentences_of, unsaid
from reviews.formats.team_files.reading import SINGLE, Left, Said, Setting
from reviews.formats.team_files.registry import by_depth, read_file, target_at

# The rest of a policy needs room too.
ROOM = yaml_text.MAX_CHARS * 7 // 8


class Taken(NamedTuple):
    """One line of an import's report: a key of the file, and the policy setting that it became."""

    source: str
    """The key in the config file. Empty for the text of a Markdown file."""
    setting: Setting
    values: list[str]
    """Its value, its globs, or the paths of its prompts. Empty for a general text."""

    def __str__(self) -> str:
        values = f": {', '.join(self.values)}" if self.values else ""
        return f"{self.source or 'the text'} → {self.setting}{values}"


class Replaced(NamedTuple):
    """A single value of the policy that an import changes."""

    setting: Setting
    was: str | int
    now: str | int


@dataclass
class FileReport:
    """What was imported from one file, what was not, and why."""

    path: str
    target: str
    said: list[Said] = field(default_factory=list)
    """What was taken, in full."""
    left: list[Left] = field(default_factory=list)
    """What stays in the team's file only, and why."""
    notes: list[str] = field(default_factory=list)
    """Where the policy will behave differently from the file. Each is a sentence from `words`."""
    fault: str = ""
    """Why the file could not be read. Nothing was taken from it then."""

    @property
    def taken(self) -> list[Taken]:
        found: dict[tuple[str, Setting], dict[str, None]] = defaultdict(dict)
        for source, setting, value, path in self.said:
            is_short = setting in (*SINGLE, Setting.IGNORE_FILES)
            found[source, setting][str(value) if is_short else path] = None
        return [Taken(*key, [*filter(None, values)]) for key, values in found.items()]

    @property
    def left_by_reason(self) -> dict[str, list[str]]:
        """Group the settings that were left out by reason. The list is empty for a whole file."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for source, why in self.left:
            found[why][source] = None
        return {why: [*filter(None, sources)] for why, sources in found.items()}

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "target": self.target,
            "taken": [taken._asdict() for taken in self.taken],
            "not_taken": [left._asdict() for left in self.left],
            "notes": self.notes,
            "fault": self.fault,
        }


@dataclass(frozen=True)
class Imported:
    """The settings from several files, ready to be added to a policy with `onto`."""

    files: list[FileReport]

    @property
    def said(self) -> list[Said]:
        return [said for file in self.files for said in file.said]

    @property
    def data(self) -> Data:
        """The part of a policy that the files give. Empty when they hold nothing for one."""
        return self.onto({})

    def replaced_in(self, policy: Data) -> list[Replaced]:
        """The single values that the import would change in this policy."""
        given = self._single
        held = {setting: _value(setting, policy) for setting in given}
        return [Replaced(s, held[s], now) for s, now in given.items() if held[s] not in (None, now)]

    def onto(self, policy: Data) -> Data:
        """Return the settings to merge into this policy, with the files' texts added to its own.

        `add_to_draft`, `extend_policy` and `with_part` accept this method in place of the settings.
        """
        part: Data = {}
        for setting, value in self._single.items():
            if value != _value(setting, policy):
                _put(part, _place(setting, policy), value)
        for setting in Setting.PERSONA, Setting.INSTRUCTIONS:
            text = Text(str(_at(policy, setting) or ""))
            for said in self._of(setting):
                text.add(str(said.value))
            if text.has_grown:
                _put(part, setting, str(text))
        for setting, added in (Setting.IGNORE_FILES, _rules), (Setting.PATH_PROMPT, _prompts):
            held = listed(_at(policy, setting))
            if entries := added(held, self._of(setting)):
                _put(part, setting, entries)
            if (count := len({*map(_name, [*held, *entries])})) > MAX_LIST_ITEMS:
                raise UserError(
                    f"Nothing was imported, because {setting} would have {count:,} items, and a "
                    f"policy may have {MAX_LIST_ITEMS}."
                )
        return part

    def _of(self, setting: Setting) -> list[Said]:
        return [said for said in self.said if said.setting == setting]

    @property
    def _single(self) -> dict[Setting, str | int]:
        return {said.setting: said.value for said in self.said if said.setting in SINGLE}


def read_files(files: Mapping[str, str]) -> Imported:
    """Import config files, given as {path: text}. A path that no reviewer reads is skipped."""
    known = sorted(filter(target_at, files), key=by_depth)
    return combined([report_on(path, files[path]) for path in known])


def report_on(path: str, text: str) -> FileReport:
    try:
        reading = read_file(path, text)
    except UserError as error:
        return FileReport(path, target_at(path), fault=str(error))
    return FileReport(path, target_at(path), reading.said, reading.left, reading.notes)


def combined(files: list[FileReport]) -> Imported:
    """Combine the files' settings.

    A value on which the files disagree, or for which a policy has no room, is moved to its file's
    `left` list.
    """
    values = {(s.setting, s.value) for file in files for s in file.said if s.setting in SINGLE}
    disputed = Counter(setting for setting, _ in values)
    room, counts = ROOM, Counter[Setting]()
    # The smallest go first, so that one long text for many paths does not crowd out the rest.
    for file in sorted(files, key=lambda file: sum(len(str(said.value)) for said in file.said)):
        offered, file.said = file.said, []
        for said in offered:
            if disputed[said.setting] > 1:
                file.left.append(Left(f"{said.source}: {said.value}", words.DISAGREE))
            elif (size := _size(said)) > room or counts[said.setting] == MAX_LIST_ITEMS:
                name = said.value if said.setting == Setting.IGNORE_FILES else said.path
                file.left.append(Left(f"{said.source}: {name}".strip(": "), words.TOO_MUCH))
            else:
                room -= size
                counts[said.setting] += 1
                file.said.append(said)
        if offered and not file.said:
            # The notes are about how the policy will use what it took.
            file.notes = []
        settings = {said.setting for said in file.said}
        file.notes += [words.FILES_FOR_ALL] * (Setting.IGNORE_FILES in settings)
        file.notes += [words.LIMITS_FOR_ALL] * bool({Setting.CAP, Setting.MIN_SEVERITY} & settings)
    return Imported(files)


def _size(said: Said) -> int:
    """Estimate how many characters a setting takes as YAML."""
    text = str(said.value)
    is_long = said.setting not in (*SINGLE, Setting.IGNORE_FILES) and len(text) <= ROOM
    return len(said.path) + 30 + (_dumped_size(text) if is_long else len(text))


@lru_cache(maxsize=4)
def _dumped_size(text: str) -> int:
    return len(yaml_text.dump({"prompts": {"paths": [{"prompt": text}]}}))


def _rules(held: list[Any], said: list[Said]) -> list[Any]:
    """Select the imported rules that the policy does not have yet, in any spelling."""
    known, new = {*map(reach, held)}, dict[frozenset[str], str | int]()
    for one in said:
        new.setdefault(reach(one.value), one.value)
    return [rule for forms, rule in new.items() if forms not in known]


def _prompts(held: list[Any], said: list[Said]) -> list[Any]:
    """The path prompts to add or extend.

    A new text for the same files is appended to the old one.
    """
    entries, texts = defaultdict(list), dict[frozenset[str], tuple[str, Text]]()
    for entry in held:
        entries[reach(entry["path"])].append(entry)
    for one in said:
        first, *others = entries[forms := reach(one.path)] or [{"path": one.path, "prompt": ""}]
        if forms not in texts:
            texts[forms] = first["path"], Text(str(first["prompt"]))
        if unsaid(str(one.value), sentences_of(str(entry["prompt"]) for entry in others)):
            texts[forms][1].add(str(one.value))
    return [{"path": path, "prompt": str(text)} for path, text in texts.values() if text.has_grown]


def _name(item: Any) -> str:
    return str(item["path"] if isinstance(item, dict) else item)


def _place(setting: Setting, policy: Data) -> list[str]:
    if setting == Setting.STRENGTH:
        return ["modes", str(policy.get("default_mode") or "balanced"), "strength"]
    return setting.split(".")


def _value(setting: Setting, policy: Data) -> Any:
    value = _at(policy, place := _place(setting, policy))
    if value is None and setting == Setting.STRENGTH:
        is_stated = place[1] in (policy.get("modes") or {})
        return "standard" if is_stated else STARTERS.get(place[1], {}).get("strength")
    return value


def _at(data: Any, place: list[str] | str) -> Any:
    for key in place.split(".") if isinstance(place, str) else place:
        data = (data or {}).get(key)
    return data


def _put(data: Data, place: list[str] | str, value: object) -> None:
    *parents, key = place.split(".") if isinstance(place, str) else place
    for parent in parents:
        data = data.setdefault(parent, {})
    data[key] = value
