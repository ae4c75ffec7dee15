"""Import other tools' settings files into a policy, and export a policy for Hermes and dsh-review.

Hermes and dsh-review are self-hosted reviewers. Their settings can also hold API keys and commands,
so only the settings that this module names are imported.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import PurePath
from typing import Any, NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.policy.merge import layered
from reviews.domain.policy.modes import known_modes
from reviews.domain.policy.schema import Data, NoiseFilter, Policy
from reviews.domain.redaction import redact
from reviews.formats.config import json_text, policy_file, toml_text, yaml_text
from reviews.formats.team_files import recognising, words
from reviews.formats.team_files.importing import FileReport, Imported, combined, report_on

_DSH_KEYS = {key: key for key in ("strength", "prompt", "reviewers", "when")}
_DSH_KEYS["minChangedLines"] = "min_changed_lines"

_YAML = ".yaml", ".yml", ".json"
_ACCEPTED = (
    "You can import a policy, the files of CodeRabbit, PR-Agent, Gemini, Copilot, Claude, Bugbot "
    "and alibaba ocr, Hermes settings, an ignore file and dsh-review modes."
)


class Given(NamedTuple):
    """The parsed contents of the files that someone asked to import."""

    parts: list[Data]
    """Parts from policy files, Hermes and dsh-review, whose settings need no conversion."""
    imported: Imported

    def onto(self, policy: Data) -> Data:
        """Return the settings to merge into this policy."""
        parts = reduce(layered, self.parts, Data())
        if not self.imported.said:
            return parts
        policy_file.validated(Policy, policy := layered(policy, parts))
        return layered(parts, self.imported.onto(policy))


def read(text: str, name: str = "") -> Data:
    """The part of a policy that one file gives."""
    found = _read(name, text, {})
    return combined([found]).data if isinstance(found, FileReport) else found


def read_all(files: Iterable[tuple[str, str]], paths: Mapping[str, str]) -> Given:
    """Parse files, given as pairs of a name and a text.

    `paths` maps the text of each reviewer's file in the repository to its path, to recognise
    copies.
    """
    parts, reports = list[Data](), list[FileReport]()
    for name, text in files:
        try:
            found = _read(name, text, paths)
            if isinstance(found, FileReport):
                reports.append(found)
            else:
                parts.append(found)
        except UserError as error:
            raise UserError(f"{name}: {error}") from error
    return Given(parts, combined(reports))


def _read(name: str, text: str, paths: Mapping[str, str]) -> Data | FileReport:
    """Work out what kind of file this is, and parse it.

    The name is tried before the content, because many kinds of file can hold the same text.
    """
    name, text = name.replace("\\", "/"), text.replace("\r\n", "\n")
    file = PurePath(name.lower())
    if recognising.is_in_place(name):
        return _report(name, name, text)
    if paths and (path := paths.get(redact(text).strip())):
        return _report(path, path, text)
    if path := recognising.by_name(name, text):
        return _report(name, path, text)
    if recognising.is_markdown(name):
        # Every reviewer's instructions are plain Markdown, so whose they are is not known.
        report = _report(name, "REVIEW.md", text)
        return replace(report, target="", notes=[words.FOLDER_UNKNOWN] * bool(report.said))
    if file.suffix not in _YAML and (path := recognising.by_tables(text)):
        return _report(name, path, text)
    lines = (line.strip() for line in text.split("\n"))
    globs = [line for line in lines if line and line[0] != "#"]
    if not globs:
        raise UserError("The file has no settings in it, so nothing was imported.")
    if file.suffix in (".toml", ".mdc"):
        raise UserError(f"{_why_not(file.suffix, text)}, so nothing was imported. {_ACCEPTED}")
    if file.name.endswith("ignore") or (file.suffix not in _YAML and _are_globs(globs, file)):
        return {"noise_filter": {"ignore_files": globs}}
    data = _loaded(text, file)
    if _at(data, "schema"):
        return dict(data)
    if found := _from_dsh(data) or _from_hermes(data):
        return found
    if path := recognising.by_keys(data):
        return _report(name, path, text)
    raise UserError(
        f"This is not a policy or a file of a known reviewer. {_ACCEPTED} A policy starts with "
        '`schema: 1`, instructions have a name that ends in ".md", and an ignore file has one '
        'that ends in "ignore".'
    )


def _report(name: str, path: str, text: str) -> FileReport:
    """Parse a file as if it were at `path` in a repository, and report on it as `name`."""
    report = report_on(path, text)
    if report.fault:
        raise UserError(report.fault)
    if path == recognising.BUGBOT != name and report.said:
        report.notes.append(words.FOLDER_UNKNOWN)
    return replace(report, path=name)


def _loaded(text: str, file: PurePath) -> Any:
    """Parse a settings file. JSON is tried as YAML first, since that is more forgiving."""
    try:
        return yaml_text.load(text)
    except yaml_text.BadYaml:
        if file.suffix != ".json" or len(text) > json_text.MAX_CHARS:
            raise
    try:
        return json_text.load(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"not valid JSON: {error}") from error


def _why_not(suffix: str, text: str) -> str:
    if suffix == ".mdc":
        return "This is a rule for Cursor's editor, and Bugbot's rules are in .cursor/BUGBOT.md"
    try:
        toml_text.load(text)
    except (ValueError, RecursionError) as error:
        return f"This is not valid TOML ({error})"
    return "This TOML file has none of PR-Agent's tables"


def _are_globs(lines: list[str], file: PurePath) -> bool:
    """Whether the lines look like an ignore file.

    A line with a space counts as prose, unless the file has "ignore" in its name.
    """
    foreign = r'[=:"<]' if "ignore" in file.name else r'[=:"<\s]'
    return not any(re.search(foreign, line) for line in lines)


def _at(data: Any, *keys: str) -> Any:
    with suppress(LookupError, TypeError):
        for key in keys:
            data = data[key]
        return data


def _from_hermes(data: Any) -> Data:
    rules = {key: _at(data, "noise_filter", key) for key in NoiseFilter.model_fields}
    if skipped := _at(data, "review", "auto_review", "skip_paths"):
        listed = (v if isinstance(v, list) else [v] for v in (rules["ignore_files"] or [], skipped))
        rules["ignore_files"] = [glob for globs in listed for glob in globs]
    if (cap := _at(data, "review", "severity", "max_comments_per_pr")) is not None:
        rules["max_comments_per_pr"] = cap
    rules = {key: value for key, value in rules.items() if value is not None}
    found: Data = {"noise_filter": rules} if rules else {}
    if _at(data, "review", "severity", "blocking_on_check"):
        found["modes"] = {"balanced": {"fail_on": "critical"}}
    return found


def _from_dsh(data: Any) -> Data:
    entries = data if isinstance(data, list) else []
    config = next((_at(e, "config") for e in entries if _at(e, "id") == "review"), data)
    if not isinstance(given := _at(config, "modes"), dict):
        return {}
    modes = {}
    for name, mode in given.items():
        values = {ours: _at(mode, theirs) for theirs, ours in _DSH_KEYS.items()}
        values["reviewers"] = values["reviewers"] or _at(config, "defaultReviewers")
        modes[name] = {key: value for key, value in values.items() if value is not None}
    default = _at(config, "defaultMode")
    return {"modes": modes} | ({"default_mode": default} if default else {})


def hermes(policy: Policy) -> str:
    rules = policy.noise_filter.model_dump(mode="json", exclude_unset=True)
    mode = known_modes(policy)[policy.default_mode or "balanced"]
    severity: Data = {"blocking_on_check": bool(mode.fail_on)}
    if "max_comments_per_pr" in rules:
        severity["max_comments_per_pr"] = rules.pop("max_comments_per_pr")
    review = {"auto_review": {"skip_paths": rules.pop("ignore_files", [])}, "severity": severity}
    return yaml_text.dump({"noise_filter": rules, "review": review})


def dsh_review(policy: Policy) -> str:
    modes = {}
    for name, mode in policy.modes.items():
        values = mode.model_dump(mode="json", exclude_unset=True)
        modes[name] = {theirs: values[ours] for theirs, ours in _DSH_KEYS.items() if ours in values}
    config = ({"defaultMode": policy.default_mode} if policy.default_mode else {}) | {
        "modes": modes
    }
    note = "# An override replaces the whole `config`, so add your reviewers to it.\n"
    return note + yaml_text.dump([{"id": "review", "config": config}])


DOWNLOADS = {"hermes": hermes, "dsh-review": dsh_review}
