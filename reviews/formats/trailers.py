"""Find a commit message's trailers, wherever people really put them.

Git reads only the last paragraph, and one odd line voids it. Here a well-known key counts anywhere,
and any other key counts inside a paragraph that is plainly a block of trailers.
"""

import re
from functools import lru_cache

Trailer = tuple[str, str]

_PARAGRAPH_BREAK = re.compile(r"\n(?:[ \t]*\n)+")
_KEY_LINE = re.compile(r"([ \t]*+)([A-Za-z0-9][A-Za-z0-9_-]*+)[ \t]*+[:：](?!//|:)(.*)")
_ANY_KEY_LINE = re.compile(f"^{_KEY_LINE.pattern}", re.MULTILINE)
_WELL_KNOWN = re.compile(
    r"[\w-]+[-_]by|review(?:ers?|ed|ed-on|-status|-verdict|-policy-version)"
    r"|change-id|pr-url|co-authors?|git-svn-id|sentry-event-id"
)
# Conventional-commit types, as squashed subjects carry them, and git's own list of conflicts.
_NEVER_KEYS = re.compile(r"(?:bug|hot)?fix|feat|docs?|perf|chore|refactor|style|tests?|build|ci")
# Lines that sit among trailers without being one.
_FILLER = re.compile(
    r"#|-{3,}\s*$|\(cherry picked from |https?://"
    r"|(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|updates?|refs?|for) +\S*[#-]\d",
    re.IGNORECASE,
)
_WRAPPED_PERSON = re.compile(r"[^<>:]{0,80}<[^<>\s][^<>\s@]*+@[^<>\s]++>")


@lru_cache(maxsize=1024)
def is_well_known(key: str) -> bool:
    return bool(_WELL_KNOWN.fullmatch(key.lower()))


def well_known_key(line: str) -> bool:
    return bool((found := _KEY_LINE.match(line)) and is_well_known(found[2]))


def trailers(body: str) -> list[Trailer]:
    """List the trailers of a commit message. `body` is the text after the subject, with LF ends."""
    found: list[list[Trailer]] = []
    at_end = True
    for paragraph in reversed(_PARAGRAPH_BREAK.split(body)):
        if not at_end and not _ANY_KEY_LINE.search(paragraph):
            continue
        entries, prose = _read(paragraph)
        known = [entry for entry in entries if is_well_known(entry[0]) and entry[1]]
        if not prose:
            is_block = at_end or bool(known) or all(_looks_made_up(key) for key, _ in entries)
        else:
            # Git's own rule: a known trailer, and no more than three other lines for each.
            is_block = at_end and bool(known) and prose <= 3 * len(entries)
        if is_block:
            found.append([entry for entry in entries if _is_real(entry, at_end)])
        else:
            found.append(known)
        at_end = at_end and not prose and all(key == "Conflicts" for key, _ in entries)
    return [trailer for block in reversed(found) for trailer in block]


def _looks_made_up(key: str) -> bool:
    """Whether a key looks like a tool's own, such as `Entire-Checkpoint`, unlike `Note` or
    `SHOP-1`.
    """
    return "-" in key and key[0].isupper() and not key[-1].isdigit()


def _is_real(entry: Trailer, at_end: bool) -> bool:
    key, value = entry
    return bool(value or at_end) and key != "Conflicts" and not _NEVER_KEYS.fullmatch(key)


def _read(paragraph: str) -> tuple[list[Trailer], int]:
    """A paragraph's `key: value` entries, unfolded, and how many lines of prose it has."""
    entries: list[tuple[str, list[str]]] = []
    # The entry that is being read. While `indent` is not None, the next line may continue it.
    key, value_lines = "", list[str]()
    prose = 0
    indent: int | None = None
    for line in paragraph.split("\n"):
        text = line.strip()
        if indent is not None and line[: indent + 1].isspace():
            value_lines.append(text)
        elif (found := _KEY_LINE.match(line)) and (not found[1] or is_well_known(found[2])):
            spaces, key, value = found.group(1, 2, 3)
            indent, value_lines = len(spaces), [value.strip()]
            entries.append((key, value_lines))
        elif indent is not None and _wraps(key, value_lines[-1], text):
            value_lines.append(text)
        else:
            indent = None
            prose += bool(text) and not _FILLER.match(text)
    return [(key, " ".join(parts).strip()) for key, parts in entries], prose


def _wraps(key: str, previous: str, line: str) -> bool:
    """Whether the line continues a long list of reviewers, which editors wrap without indenting."""
    return is_well_known(key) and (previous.endswith(",") or bool(_WRAPPED_PERSON.match(line)))
