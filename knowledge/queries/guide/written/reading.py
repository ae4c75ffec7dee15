"""Read the team's files of rules from the clone, and cache the rules that are found in them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from knowledge.queries.guide.written import files, judging
from knowledge.queries.guide.written.files import File, Kind
from knowledge.queries.guide.written.judging import Rule
from knowledge.queries.guide.written.passages import passages
from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.findings.moves import is_within
from reviews.domain.redaction import redact
from reviews.formats.intake.encoding import utf8_of
from reviews.formats.targets.blocks import with_block
from reviews.formats.team_files import globs
from reviews.formats.team_files.reading import Setting
from reviews.formats.team_files.registry import read_file
from reviews.gateways.git import objects
from reviews.gateways.git.process import GitError
from reviews.queries.clones import existing_clone
from reviews.queries.places import Place, Tree

MOST_FILES = 60
MAX_FILE_BYTES = 512 << 10
MAX_BATCH_BYTES = 2 << 20
# Rules are looked for in this much of a file.
READ_CHARS = 64_000
READ_CHARS_IN_ALL = 8 * READ_CHARS
MOST_PROMPTS = 100

_FRONT_MATTER = re.compile(r"(?s)\s*+---[ \t]*+\n(.*?)(?<=\n)---[ \t]*+(?:\n|$)")
_SCOPE = re.compile(r"(?m)^(?:applyTo|globs|paths|fileMatchPattern):(.*+(?:\n[ \t]*+- .*+)*+)")
_ALWAYS = re.compile(r"(?m)^(?:alwaysApply: *true|trigger: *always_on|inclusion: *always)")
_ON_DEMAND = re.compile(r"(?m)^(?:alwaysApply|trigger|inclusion):")
# Such a file gives an agent one job, such as releasing, and its rules are for that job.
_ROLE = re.compile(r"(?i)\s*+(?:#[^\n]{0,80}+\s*+)??(?:#* ?role\b|you are )")
_OURS = re.compile(r"<!-- ocr-web guide\b")


@dataclass(frozen=True)
class Text:
    """A file's rules for one set of paths."""

    file: File
    rules: tuple[Rule, ...]
    paths: tuple[str, ...] = ()
    """Gitignore rules. With none, it is for the file's whole folder."""


def read(place: Place, paths: Iterable[str]) -> dict[str, str]:
    """Read files by path, with secrets removed. Large and binary files are left out."""
    blobs = {path: place.tree.blobs[path] for path in paths if path in place.tree.blobs}
    if blobs and (clone := existing_clone(place.repo)):
        with suppress(GitError):
            texts = _texts(clone, tuple(blobs.values()))
            return {path: texts[blob] for path, blob in blobs.items() if blob in texts}
    return {}


@lru_cache(maxsize=16)
def _texts(clone: Path, blobs: tuple[str, ...]) -> dict[str, str]:
    wanted, room = [], MAX_BATCH_BYTES
    for blob in objects.look_up(clone, blobs, "blob").values():
        if blob.size <= min(room, MAX_FILE_BYTES):
            wanted.append(blob)
            room -= blob.size
    found = objects.contents(clone, wanted)
    texts = ((sha, utf8_of(data).decode(errors="replace")) for sha, data in found)
    return {sha: redact(storable(text)) for sha, text in texts if "\0" not in text}


@lru_cache(maxsize=4)
def known_files(tree: Tree) -> list[File]:
    """List every file of rules in the repository, those of the deepest folders first."""
    found = filter(None, map(files.file_at, tree.paths))
    return sorted(found, key=lambda f: (-len(f.folder), f.kind, f.path.count("/"), f.path))


def files_for(place: Place, language: str = "") -> dict[File, str]:
    """Read the files that apply to a place, nearest first.

    A duplicate of another file is left out.
    """
    above = [file for file in known_files(place.tree) if is_within(place.path, file.folder)]
    chosen = above[: 4 * MOST_FILES]
    chosen = (files.in_language(chosen, language) if language else chosen)[:MOST_FILES]
    texts = read(place, (file.path for file in chosen))
    listed = [
        one
        for file in chosen
        for one in (file, *files.references(file, texts.get(file.path, ""), place.tree.blobs))
    ]
    texts |= read(place, (file.path for file in listed if file.path not in texts))
    by_text: dict[str, File] = {}
    for file in listed:
        text = texts.get(file.path, "")
        if text.strip() and not files.is_link(text) and not _OURS.search(text[:1000]):
            by_text.setdefault(text, file)
    totals = accumulate(min(len(text), READ_CHARS) for text in by_text)
    found = zip(by_text.items(), totals, strict=True)
    return {file: text for (text, file), total in found if total <= READ_CHARS_IN_ALL}


@lru_cache(maxsize=128)
def texts_in(file: File, text: str) -> Sequence[Text]:
    if file.kind == Kind.REVIEWER and not file.path.endswith(".md"):
        return list(_settings(file, text))
    body, paths = _teams_lines(text)[:READ_CHARS], list[str]()
    if front := _FRONT_MATTER.match(body):
        body = "\n" * front[0].count("\n") + body[front.end() :]
        scoped = _paths(file, front[1])
        if scoped is None:
            return []
        paths = scoped
    if file.path.endswith(".instructions.md") and not paths and _ROLE.match(body):
        return []
    cut = passages(body, is_markdown=file.path.lower().endswith((".md", ".mdc", ".mdx", "rules")))
    if file.kind == Kind.TEMPLATE:
        return [Text(file, tuple(judging.boxes_in(cut)))]
    return [Text(file, tuple(judging.rules_in(cut)), tuple(paths))]


def _teams_lines(text: str) -> str:
    """Blank the lines that ocr-web published into a file, so that the others keep their numbers."""
    marked = with_block(text, "")
    if marked == text:
        return text
    lines, own = text.split("\n"), marked.split("\n")
    start = next(
        (n for n, pair in enumerate(zip(lines, own, strict=False)) if len({*pair}) > 1), len(own)
    )
    return "\n".join([*own[:start], *[""] * (len(lines) - len(own)), *own[start:]])


def _paths(file: File, front_matter: str) -> list[str] | None:
    """Read the globs that a rules file applies to. None if unreadable, or only used on request.

    Cursor writes its globs in a way that is not YAML, so this parses the one key by itself.
    """
    if _ALWAYS.search(front_matter):
        return []
    scope = _SCOPE.search(front_matter)
    lines = (line.strip().removeprefix("- ") for line in (scope[1] if scope else "").split("\n"))
    named = (glob.strip("'\" ") for line in lines for glob in globs.split(line.strip("[]'\"")))
    given = [glob for glob in named if glob][:MOST_PROMPTS]
    if not given:
        is_asked_for = _ON_DEMAND.search(front_matter) or file.path.endswith(".instructions.md")
        return None if is_asked_for else []
    if any(map(globs.is_everything, given)):
        return []
    # Cursor and its like find `*.py` in every folder. Copilot does not.
    anywhere = "**/" * (file.kind == Kind.AGENTS)
    whole = (glob if "/" in glob else anywhere + glob for glob in given)
    inside = (g if is_within(g, file.folder) else f"{file.folder}/{g}" for g in whole)
    return [rule for glob in inside for rule in globs.whole(glob)][:MOST_PROMPTS] or None


def _settings(file: File, text: str) -> Iterator[Text]:
    try:
        said = read_file(file.path, text).said
    except UserError:
        return
    prompts: dict[str, list[str]] = {}
    for one in said:
        if one.setting in (Setting.INSTRUCTIONS, Setting.PATH_PROMPT):
            prompts.setdefault(str(one.value), []).append(one.path)
    for prompt, paths in list(prompts.items())[:MOST_PROMPTS]:
        rules = (replace(rule, line=line_of(rule.text, text)) for rule in prompt_rules(prompt))
        yield Text(file, tuple(rules), tuple(paths) if all(paths) else ())


def prompt_rules(prompt: str) -> list[Rule]:
    """Find the rules in a prompt, where people write one to a line, with or without bullets."""
    spaced = re.sub(r"(?<=[.。])\n(?=[^\sa-z])", "\n\n", prompt[:READ_CHARS])
    return list(judging.rules_in(passages(spaced)))


def line_of(said: str, text: str) -> int:
    """Where these words start in a file of settings, however it wraps and quotes them."""
    letters, ends = _letters(text)
    at = letters.find(re.sub(r"[\W_]", "", said)[:40])
    return bisect_right(ends, at) + 1 if at >= 0 else 1


@lru_cache(maxsize=2)
def _letters(text: str) -> tuple[str, list[int]]:
    lines = [re.sub(r"\\n|[\W_]", "", line) for line in text.split("\n")]
    return "".join(lines), list(accumulate(map(len, lines)))
