"""Who owns a file by CODEOWNERS, as each forge documents its matching."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

import re2

PLACES = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    "gitlab": ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
    "gitea": ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"),
}
"""Each forge reads only the first of these that exists."""
MAX_LINES = 20_000
MAX_PATTERN_CHARS = 500
MAX_EFFORT = 50_000

_SECTION = re.compile(r"\^?\[([^\]]{1,200}+)\](?:\[\d{1,9}\])?(?=\s|$)")
_WORD = re.compile(r"(?:\\.|[^\s\\])++")
_OWNER = re.compile(r"@@?[\w./-]{1,200}|[\w.+-]{1,100}@[\w.-]{1,200}")
_GLOB_PIECE = re.compile(r"\\.|(?<![^/])\*\*/|\*\*?|\[[^]/]{1,40}\]|.")
_WILD = {"**/": "(?:.*/)?", "**": "[^/]*", "*": "[^/]*", "?": "[^/]"}


class Entry(NamedTuple):
    """One line of a CODEOWNERS file."""

    pattern: str
    owners: tuple[str, ...]
    line: int
    section: str = ""

    @property
    def is_negative(self) -> bool:
        return self.pattern.startswith("!")


def place_of(forge: str, paths: Container[str]) -> str:
    """Find the CODEOWNERS file that the forge reads.

    With no known forge, try every forge's paths.
    """
    places = PLACES.get(forge) or [place for some in PLACES.values() for place in some]
    return next((place for place in places if place in paths), "")


def _dialect(path: str, text: str) -> str:
    lines = [line.strip() for line in text.split("\n")]
    if path.startswith(".gitlab/") or any(map(_SECTION.match, lines)):
        return "gitlab"
    is_regex = any(re.match(r"!?(?:[^\s#]{0,200}/)?\.\*(?:\\|\s)", line) for line in lines)
    is_glob = any(line.startswith(("*", "/")) for line in lines)
    in_its_folder = path.startswith((".gitea/", ".forgejo/"))
    return "gitea" if in_its_folder or (is_regex and not is_glob) else "github"


class Owners:
    """A parsed CODEOWNERS file. All its patterns are matched in one pass over a path."""

    def __init__(self, path: str, text: str, forge: str = "") -> None:
        self.forge = forge if forge in PLACES else _dialect(path, text)
        self._entries: list[Entry] = []
        self.effort = 0
        """The length of the patterns that are not plain paths, which is what a match costs."""
        options = re2.Options()
        options.log_errors, options.max_mem = False, 64 << 20
        self._patterns = re2.Set.FullMatchSet(options)
        for entry in self._read(text):
            # As on the forges, a line that cannot be read is passed over.
            with suppress(re2.error):
                self._patterns.Add(regex := self._regex(entry.pattern.removeprefix("!")))
                self.effort += len(regex) * bool(re.search(r"[*{+](?!\)\?$|$)", regex))
                self._entries.append(entry)
        self._negatives = {n for n, entry in enumerate(self._entries) if entry.is_negative}
        try:
            self._patterns.Compile()
        except re2.error:
            self._entries = []

    def of(self, path: str) -> list[Entry]:
        """The lines that give this file an owner."""
        if not self._entries or self.effort > MAX_EFFORT:
            return []
        matched = set(self._patterns.Match(path.encode(errors="replace")) or ())
        if self.forge == "gitea":
            return [self._entries[n] for n in sorted(matched ^ self._negatives)]
        sections: dict[str, list[Entry]] = defaultdict(list)
        for entry in (self._entries[n] for n in sorted(matched)):
            sections[entry.section.casefold()].append(entry)
        return [
            entries[-1]
            for entries in sections.values()
            if entries[-1].owners and not any(entry.is_negative for entry in entries)
        ]

    def _read(self, text: str) -> Iterator[Entry]:
        section, defaults = "", tuple[str, ...]()
        for number, line in enumerate(map(str.strip, text.split("\n")[:MAX_LINES]), 1):
            if self.forge == "gitlab" and (header := _SECTION.match(line)):
                section, defaults = header[1], self._owners(line[header.end() :].split())
                continue
            pattern, *rest = _WORD.findall(line) or ["#"]
            if pattern.startswith("#") or len(pattern) > MAX_PATTERN_CHARS:
                continue
            entry = Entry(pattern, self._owners(rest) or defaults, number, section)
            is_invalid = entry.is_negative if self.forge == "github" else not entry.owners
            if not is_invalid or (self.forge == "gitlab" and entry.is_negative):
                yield entry

    def _owners(self, words: list[str]) -> tuple[str, ...]:
        """Extract a line's owners.

        GitLab has no trailing comments, so names after `#` count there.
        """
        comment = next((n for n, word in enumerate(words) if word.startswith("#")), None)
        named = words if self.forge == "gitlab" else words[:comment]
        return tuple(dict.fromkeys(filter(_OWNER.fullmatch, named)))

    def _regex(self, pattern: str) -> str:
        if self.forge == "gitea":
            return re.sub(r"\\(.)", r"\1", pattern)
        is_lab = self.forge == "gitlab"
        is_rooted = pattern.startswith("/") or (not is_lab and "/" in pattern.rstrip("/"))
        body = "".join(
            _WILD.get(piece)
            or (piece.replace("[!", "[^") if is_lab and len(piece) > 2 else "")
            or re2.escape(piece.removeprefix("\\"))
            for piece in _GLOB_PIECE.findall(pattern.removeprefix("/"))
        )
        if pattern.endswith("/"):
            body += ".+"
        elif not is_lab and not pattern.endswith("/*"):
            # On GitHub a name also stands for a folder, but `docs/*` stops at the files in it.
            body += "(?:/.+)?"
        return body if is_rooted else f"(?:.*/)?{body}"
