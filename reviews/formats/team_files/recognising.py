"""Work out which reviewer an uploaded file is for, from its name or its content."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from reviews.domain.errors import UserError
from reviews.formats.config import toml_text
from reviews.formats.targets.settings_file import RECORD, UNREADABLE
from reviews.formats.team_files.readers import coderabbit, copilot, gemini, ocr, pr_agent
from reviews.formats.team_files.registry import target_at

PATH_INSTRUCTIONS = ".github/instructions/copy.instructions.md"
BUGBOT = ".cursor/BUGBOT.md"

# A part of a name, and where such a file belongs.
_MARKDOWN = {
    "copilot-instructions": copilot.PATHS[0],
    ".instructions.": PATH_INSTRUCTIONS,
    "styleguide": gemini.PATHS[1],
    "bugbot": BUGBOT,
}
_SETTINGS = {
    **dict.fromkeys(["coderabbit.yaml", "coderabbit.yml"], coderabbit.PATHS[0]),
    "pr_agent.toml": pr_agent.PATHS[0],
}
_CODERABBIT = {
    *("reviews", "tone_instructions", "early_access", "enable_free_tier", "inheritance"),
    *("code_generation", "issue_enrichment", "remote_config"),
}
_CODERABBIT_TOO = {"language", "chat", "knowledge_base"}
_GEMINI = {"code_review", "have_fun", "memory_config", "ignore_patterns"}
_PR_AGENT = re.compile(r"config|ignore|pr_\w++|review_agent\w*+|(?:github|gitlab)\w*+|checks")


def is_in_place(name: str) -> bool:
    """Whether the name is the file's whole path in a repository."""
    path = PurePosixPath(name)
    return bool(target_at(name)) and not path.is_absolute() and not {"..", "."} & {*name.split("/")}


def is_markdown(name: str) -> bool:
    return name.lower().removesuffix(".txt").endswith((".md", ".markdown"))


def by_name(name: str, text: str) -> str:
    """The path at which a reviewer reads such a file. Empty when the name does not say."""
    last = PurePosixPath(name).name.lower().removesuffix(".txt")
    if is_markdown(last) or not PurePosixPath(last).suffix:
        with suppress(UserError):
            if "applyTo" in copilot.front_matter(text)[0] and "copilot-instructions" not in last:
                return PATH_INSTRUCTIONS
    if is_markdown(last):
        named = (path for part, path in _MARKDOWN.items() if part in last)
        return next(named, "REVIEW.md" * (last == "review.md"))
    for path in gemini.PATHS[0], ocr.PATHS[0]:
        if f"/{name}".endswith(f"/{path}"):
            return path
    return _SETTINGS.get(last.lstrip("._"), "")


def by_tables(text: str) -> str:
    """PR-Agent's path, if the text is TOML with one of its tables."""
    with suppress(*UNREADABLE):
        tables = (key for key, value in toml_text.load(text).items() if isinstance(value, dict))
        return pr_agent.PATHS[0] * any(map(_PR_AGENT.fullmatch, tables))
    return ""


def by_keys(data: Any) -> str:
    """Recognise a settings file by its keys, and return its usual path. "" if unknown."""
    keys = data.keys() - {RECORD} if isinstance(data, dict) else set()
    if not keys:
        return ""
    if "json-schema.org" in str(data.get("$schema")) and "properties" in keys:
        raise UserError(
            "This is a JSON Schema. It describes what a settings file may hold and has no "
            "settings of its own, so nothing was imported."
        )
    if keys & _CODERABBIT or keys <= _CODERABBIT_TOO:
        return coderabbit.PATHS[0]
    if keys & _GEMINI:
        return gemini.PATHS[0]
    rules = data.get("rules") if isinstance(data.get("rules"), list) else []
    has_rule = any(isinstance(entry, dict) and {"path", "rule"} <= entry.keys() for entry in rules)
    is_bare = keys <= {"rules", "exclude", "include"} and not data.get("rules")
    return ocr.PATHS[0] * (has_rule or is_bare)
