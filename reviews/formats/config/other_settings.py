"""Hermes and dsh-review settings, read into a policy and written from one.

Their files also hold keys and commands. Only what is named here is ever taken.
"""

import re
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.policy.modes import known_modes
from reviews.domain.policy.schema import Data, NoiseFilter, Policy
from reviews.formats.config import yaml_text

_DSH_KEYS = {key: key for key in ("strength", "prompt", "reviewers", "when")}
_DSH_KEYS["minChangedLines"] = "min_changed_lines"

_YAML = ".yaml", ".yml", ".json"
_NOT_SETTINGS = {
    ".toml": "a TOML file, such as PR-Agent's settings",
    **dict.fromkeys([".md", ".mdc", ".markdown"], "Markdown, such as a reviewer's instructions"),
}
_ACCEPTED = "Only a policy, Hermes settings, an ignore file or dsh-review modes can be imported."


def read(text: str, name: str = "") -> Data:
    """The part of a policy that a policy file, these settings or a `.hermesignore` gives."""
    file = PurePath(name.replace("\\", "/").lower())
    if kind := _NOT_SETTINGS.get(file.suffix):
        raise UserError(f"{PurePath(name).name} is {kind}, so nothing was imported. {_ACCEPTED}")
    lines = (line.strip() for line in text.split("\n"))
    globs = [line for line in lines if line and line[0] != "#"]
    if not globs:
        raise UserError("The file has no settings in it, so nothing was imported.")
    if file.name.endswith("ignore") or (file.suffix not in _YAML and _are_globs(globs, file)):
        return {"noise_filter": {"ignore_files": globs}}
    data = yaml_text.load(text)
    if _at(data, "schema"):
        return dict(data)
    if found := _from_dsh(data) or _from_hermes(data):
        return found
    raise UserError(
        "This is not a policy, Hermes settings, an ignore file or dsh-review modes. A policy "
        'starts with `schema: 1`, and an ignore file has a name that ends in "ignore".'
    )


def _are_globs(lines: list[str], file: PurePath) -> bool:
    """Unless the file's name speaks for it, a line with a space in it is taken for prose."""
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
