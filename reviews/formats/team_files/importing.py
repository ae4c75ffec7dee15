"""Several reviewers' files as one policy, with an account of what each gave."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.policy.modes import STARTERS
from reviews.domain.policy.places import listed
from reviews.domain.policy.schema import Data
from reviews.domain.policy.values import MAX_LIST_ITEMS
from reviews.domain.wording import counted
from reviews.formats.config import yaml_text
from reviews.formats.team_files import prose, words
from reviews.formats.team_files.globs import reach
from reviews.formats.team_files.reading import SINGLE, Left, Said, Setting
from reviews.formats.team_files.registry import read_file, target_at

# The rest of a policy needs room too.
ROOM = yaml_text.MAX_CHARS * 7 // 8


class Taken(NamedTuple):
    source: str
    """The file's own name for it. Empty for the text of a Markdown file."""
    setting: Setting
    values: list[str]
    """Its value, its globs, or the paths of its prompts. Empty for a general text."""

    def __str__(self) -> str:
        values = f": {', '.join(self.values)}" if self.values else ""
        return f"{self.source or 'the text'} → {self.setting}{values}"


class Replaced(NamedTuple):
    setting: Setting
    was: str | int
    now: str | int


@dataclass
class FileReport:
    path: str
    target: str
    said: list[Said] = field(default_factory=list)
    """What was taken, in full."""
    left: list[Left] = field(default_factory=list)
    """What stays in the team's file only, and why."""
    notes: list[str] = field(default_factory=list)
    """Where the policy will act otherwise than the file did. Sentences of `words`."""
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
        """The sources that each sentence explains. None are named where it is the whole file."""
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
    files: list[FileReport]

    @property
    def said(self) -> list[Said]:
        return [said for file in self.files for said in file.said]

    @property
    def data(self) -> Data:
        """The part of a policy that the files give. Empty when they hold nothing for one."""
        return self.onto({})

    def replaced_in(self, policy: Data) -> list[Replaced]:
        """The single values that this policy has set otherwise."""
        given = {said.setting: said.value for said in self.said if said.setting in SINGLE}
        held = {setting: _value(setting, policy) for setting in given}
        return [Replaced(s, held[s], now) for s, now in given.items() if held[s] not in (None, now)]

    def onto(self, policy: Data) -> Data:
        """The part to lay over this policy, so that the files' texts add to its own.

        `add_to_draft`, `extend_policy` and `with_part` take this method in place of a part.
        """
        part: Data = {}
        prompts = _PathPrompts(listed(_at(policy, Setting.PATH_PROMPT)))
        ignored = {*map(reach, listed(_at(policy, Setting.IGNORE_FILES)))}
        for said in self.said:
            place, value = _place(said.setting, policy), said.value
            if said.setting == Setting.PATH_PROMPT:
                prompts.add(said.path, str(value))
            elif said.setting == Setting.IGNORE_FILES:
                if reach(value) not in ignored:
                    ignored.add(reach(value))
                    _put(part, place, [*listed(_at(part, place)), value])
            elif said.setting not in SINGLE:
                held = str(_at(part, place) or _at(policy, place) or "")
                if (text := prose.joined(held, str(value))) != held.strip():
                    _put(part, place, text)
            elif value != _value(said.setting, policy):
                _put(part, place, value)
        if prompts.changed:
            _put(part, Setting.PATH_PROMPT, [*prompts.changed.values()])
        for setting in Setting.IGNORE_FILES, Setting.PATH_PROMPT:
            count = len({*map(_name, [*listed(_at(policy, setting)), *listed(_at(part, setting))])})
            if count > MAX_LIST_ITEMS:
                raise UserError(
                    f"Nothing was imported, because {setting} would have {counted(count, 'item')}, "
                    f"and a policy may have {MAX_LIST_ITEMS}."
                )
        return part


def read_files(files: Mapping[str, str]) -> Imported:
    """From texts by their paths in a repository. A path that no reviewer reads is passed over."""
    known = sorted(filter(target_at, files), key=lambda path: (path.count("/"), path))
    return combined([report_on(path, files[path]) for path in known])


def report_on(path: str, text: str) -> FileReport:
    try:
        reading = read_file(path, text)
    except UserError as error:
        return FileReport(path, target_at(path), fault=str(error))
    return FileReport(path, target_at(path), reading.said, reading.left, reading.notes)


def combined(files: list[FileReport]) -> Imported:
    """What the files disagree on, and what no policy has room for, stays where it is."""
    values = {(s.setting, s.value) for file in files for s in file.said if s.setting in SINGLE}
    disputed = Counter(setting for setting, _ in values)
    room, counts = ROOM, Counter[Setting]()
    # The smallest go first, so that one long text for many paths does not crowd out the rest.
    for file in sorted(files, key=lambda file: sum(map(_size, file.said))):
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
        settings = {said.setting for said in file.said}
        file.notes += [words.FILES_FOR_ALL] * (Setting.IGNORE_FILES in settings)
        file.notes += [words.LIMITS_FOR_ALL] * bool({Setting.CAP, Setting.MIN_SEVERITY} & settings)
    return Imported(files)


def _size(said: Said) -> int:
    """About what it takes as YAML, where each line is indented."""
    text = f"{said.path}\n\n{said.value}"
    return len(text) + 10 * text.count("\n")


class _PathPrompts:
    """A second text for the same files joins the first, since a path names its prompt."""

    def __init__(self, entries: Iterable[Data]) -> None:
        self.changed: dict[str, Data] = {}
        self._held: dict[frozenset[str], list[Data]] = defaultdict(list)
        for entry in entries:
            self._held[reach(entry["path"])].append(dict(entry))

    def add(self, path: str, text: str) -> None:
        held = self._held[reach(path)]
        if prose.unsaid(text, prose.sentences_of(str(entry["prompt"]) for entry in held)):
            held[:] = held or [{"path": path, "prompt": ""}]
            held[0]["prompt"] = prose.joined(str(held[0]["prompt"]), text)
            self.changed[held[0]["path"]] = held[0]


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
