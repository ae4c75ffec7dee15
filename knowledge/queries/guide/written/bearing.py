"""Decide whether a rule from a parent folder's file applies to this folder."""

import posixpath
import re

from knowledge.queries.guide.written.judging import Rule
from reviews.domain.findings.moves import is_within
from reviews.queries.places import Place

_PATH = re.compile(r"(?<![\w./-])(?:\./|/)?([\w.-]{1,80}+/[\w./-]{0,200}+)", re.ASCII)
_WORD = re.compile(r"[a-z][a-z0-9_-]{1,40}+|前端|后端")
_IN_ENGLISH = {"前端": "frontend", "后端": "backend"}
# Folders that any change may touch, or whose names do not identify a part of the project.
_SHARED = {
    *("test", "tests", "testing", "spec", "doc", "docs", "scripts", "tools", "bin", "build", "ci"),
    *("changelog", "changelog.d", "changes", "news", ".changeset", ".github", "src", "lib"),
    *("common", "shared", "utils", "config", "style", "styles", "types", "errors", "logging"),
}
_SCRIPTS = {".js", ".jsx", ".mjs", ".ts", ".tsx", ".vue", ".svelte"}
_ENDINGS = {
    **dict.fromkeys(("javascript", "typescript", "react", "vue", "eslint", "frontend"), _SCRIPTS),
    **{name: {".py", ".pyi"} for name in ("python", "django", "pytest", "ruff", "mypy")},
    **{name: {".rs"} for name in ("rust", "cargo", "clippy", "rustfmt")},
    **{name: {".go"} for name in ("golang", "gofmt", "golangci-lint")},
    **{name: {f".{name}"} for name in ("java", "php", "swift", "dart")},
    "kotlin": {".kt"},
    "ruby": {".rb"},
}


class Bearing:
    """Decides whether a rule from a parent folder's file is relevant to one file or folder."""

    def __init__(self, place: Place) -> None:
        self._here = place.path
        self._endings = {posixpath.splitext(path)[1] for path in place.files}
        self._folders = set[str]()
        for folder in map(posixpath.dirname, place.tree.paths if place.path else ()):
            while folder and folder not in self._folders:
                self._folders.add(folder)
                folder = posixpath.dirname(folder)

    def of(self, rule: Rule, home: str) -> int:
        """Return 1 if the rule names this place, -1 if it names only others, and otherwise 0.

        `home` is the folder that the rule's file applies to.
        """
        if self._here == home:
            return 0
        headings = " ".join([*rule.headings[1:-1], rule.heading])
        titles = _words(headings)
        named = [*_PATH.findall(f"{headings} {rule.text}"), *titles]
        folders = {self._folder(name, base) for name in named for base in (home, "")} - {""}
        if any(is_within(self._here, folder) for folder in folders - {home}):
            return 1
        if folders and not any(is_within(f, self._here) or f == home for f in folders):
            return -1
        kinds = [_ENDINGS[word] for word in titles | _words(rule.text) if word in _ENDINGS]
        return -bool(kinds and self._endings and all(map(self._endings.isdisjoint, kinds)))

    def _folder(self, name: str, base: str) -> str:
        """The folder that has this name or holds this file, unless everyone works in it."""
        path = posixpath.join(base, name.rstrip("./"))
        folder = path if path in self._folders else posixpath.dirname(path) * ("/" in name)
        steps = folder.split("/")
        is_shared = steps[-1] in _SHARED or steps[0] in _SHARED - {"src", "lib"}
        return folder if folder in self._folders and not is_shared else ""


def _words(text: str) -> set[str]:
    return {_IN_ENGLISH.get(word, word) for word in _WORD.findall(text.lower())}
