"""Recognise the files that hold a team's rules, and say which folder each applies to."""

import posixpath
import re
from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from reviews.formats.team_files.registry import target_at

# A file this short that links to another is only a signpost.
SIGNPOST_CHARS = 1500
MOST_REFERENCES = 4


class Kind(IntEnum):
    """Of two files in one folder, the one with the lower number is shown first."""

    CONTRIBUTING = 0
    STYLE = 1
    AGENTS = 2
    REVIEWER = 3
    TEMPLATE = 4


class File(NamedTuple):
    """A file of rules, with the folder that they apply to."""

    path: str
    kind: Kind
    folder: str
    language: str = ""
    """Set when its name or its folder's says so."""


_PROSE = re.compile(r"(?i)\.(?:md|mdx|mdc|markdown|rst|txt)$")
_LANGUAGES = {
    *("en", "zh", "cn", "ja", "jp", "ko", "kr", "de", "fr", "es", "it", "pt", "ru", "tr", "vi"),
    *("ar", "pl", "uk", "th", "tw", "fa", "hi", "nl"),
}
_LANGUAGE = re.compile(r"[._-]([a-z]{2})(?:[_-](?:[a-z]{2}|han[st]))?$")
_NAMES = {
    Kind.CONTRIBUTING: re.compile(
        r"contribut(?:ing|e|ion|ions|or|ors(?=.))(?:guide(?:lines?)?)?|hacking|submittingpatches"
        r"|贡献指南|参与贡献"
    ),
    Kind.STYLE: re.compile(
        r"(?:[a-z]{0,12}styleguide(?:lines)?|(?:code|coding)(?:style|standards?|conventions?|rules"
        r"|guide(?:lines)?)|conventions|style|(?:code)?reviewguide(?:lines)?)"
        r"|(?:代码|编码|开发|提交)规范"
    ),
    Kind.TEMPLATE: re.compile(r"pullrequesttemplate"),
}
_CHAPTER = re.compile(
    r"(?:docs?/)?contribut(?:ing|e)/(?:readme|index|pullrequests?|commits?|testing)"
)
_OLD_DOCS = re.compile(r"docs?/(?:v?\d|archive|versioned)")
_AGENTS = re.compile(r"(?:AGENTS?|CLAUDE|GEMINI|QWEN)\.md|\.(?:cursor|windsurf|cline)rules")
_RULE_FOLDER = re.compile(
    r"(?:^|/)\.(?:(?:cursor|claude|windsurf|agents?|trae|continue|roo)/rules|clinerules"
    r"|kiro/steering)/"
)
_TEMPLATE_FOLDER = re.compile(
    r"(?i)\.(?:git(?:hub|ea)/pull_request_template/[^/]+|gitlab/merge_request_templates/default)\.md"
)
# A file in one of these folders applies to the folder above it.
_BESIDE = {
    *(".github", ".gitlab", ".gitea", ".gitee", ".forgejo", ".claude", ".codex", ".gemini"),
    *(".agent", ".agents", ".junie", ".cursor"),
}
_DOCS = {"docs", "doc", "documentation", "contribute", "contributing", "devdocs", "dev-docs"}
_NOT_OURS = {"node_modules", "vendor", "third_party", "third-party", "testdata", "fixtures"}
_REFERENCE = re.compile(r"(?m)^(?:@|\.\. include:: |```\{include\} )([\w./-]{1,200})[ \t]*+$")
_OF_RULES = re.compile(r"(?i)style|conventions|guidelines|standards|规范")
_LINK = re.compile(r"\]\(([\w./-]{1,200})[)#]")


def file_at(path: str) -> File | None:
    *folders, name = path.split("/")
    if not _NOT_OURS.isdisjoint(folders) or _OLD_DOCS.match(path):
        return None
    if target_at(path):
        return File(path, Kind.REVIEWER, path.rpartition("/.cursor/")[0])
    if _TEMPLATE_FOLDER.fullmatch(path):
        return File(path, Kind.TEMPLATE, "")
    if (found := _RULE_FOLDER.search(path)) and _PROSE.search(name):
        return File(path, Kind.AGENTS, path[: found.start()])
    home = folders[:-1] if folders and folders[-1] in _BESIDE else folders
    if _AGENTS.fullmatch(name):
        return File(path, Kind.AGENTS, "/".join(home))
    stem, language = _stem(name)
    kind = next((kind for kind, names in _NAMES.items() if names.fullmatch(stem)), None)
    if kind is None and _CHAPTER.fullmatch("/".join([*folders, stem]).lower()):
        return File(path, Kind.CONTRIBUTING, "", language)
    if kind is None:
        return None
    if folders and folders[0].lower() in _DOCS:
        home = []
    if kind == Kind.TEMPLATE and home:
        return None
    in_folder = next(
        filter(None, (_language(f"-{step.lower()}", whole=True) for step in folders)), ""
    )
    return File(path, kind, "/".join(home), language or in_folder)


def _stem(name: str) -> tuple[str, str]:
    """The name without its extension, language and punctuation. Empty for a file of code."""
    stem = _PROSE.sub("", name)
    if stem == name and ("." in name or name.islower()):
        return "", ""
    if language := _language(stem := stem.lower()):
        stem = _LANGUAGE.sub("", stem)
    return re.sub(r"[ _-]", "", stem), language


def _language(name: str, whole: bool = False) -> str:
    found = _LANGUAGE.fullmatch(name) if whole else _LANGUAGE.search(name)
    code = found[1] if found and found[1] in _LANGUAGES else ""
    return "zh" if code == "cn" else code


def in_language(files: Iterable[File], language: str) -> list[File]:
    """Keep one translation of each file: the reader's language, or else the original."""
    listed = list(files)

    def rank(file: File) -> int:
        return 0 if file.language == language else 1 if file.language in ("", "en") else 2

    def is_first(file: File) -> bool:
        translations = (
            other for other in listed if (other.kind, other.folder) == (file.kind, file.folder)
        )
        return rank(file) == min(map(rank, translations)) or (
            not file.language and language == "en"
        )

    return [file for file in listed if is_first(file)]


def references(file: File, text: str, paths: Container[str]) -> Iterator[File]:
    """List the files that a file imports or points to, including style guides that it links to."""
    named = _REFERENCE.findall(text)
    if file.kind in (Kind.CONTRIBUTING, Kind.AGENTS):
        is_signpost = len(text) <= SIGNPOST_CHARS
        named += (
            n for n in _LINK.findall(text) if is_signpost or _OF_RULES.search(n.rpartition("/")[2])
        )
    if is_link(text):
        named = [text]
    here = posixpath.dirname(file.path)
    found = (posixpath.normpath(posixpath.join(here, name)).lstrip("/") for name in named)
    wanted = [
        path
        for path in dict.fromkeys(found)
        if path in paths and _PROSE.search(path)
        # A file that `file_at` recognises applies to its own folder only.
        if is_link(text) or not file_at(path)
        if is_link(text) or not re.search(r"(?i)conduct|licen[sc]e|readme|security|change", path)
    ]
    return (file._replace(path=path) for path in wanted[:MOST_REFERENCES])


def is_link(text: str) -> bool:
    """Say whether a file looks like a symbolic link, which git stores as its target's path."""
    return len(text) < 300 and text.split() == [text] and bool(_PROSE.search(text))
