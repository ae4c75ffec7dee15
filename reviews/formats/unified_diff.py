"""Read a unified diff. Its secrets are removed here, so nothing later can forget to."""

import json
import re
from collections.abc import Iterator
from io import StringIO

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from reviews.domain.errors import TooLarge, UnreadableFile
from reviews.domain.fields import storable, storable_path
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.redaction import redact
from reviews.domain.review.change import ChangedFile, Hunk, Line
from reviews.formats.diff_paths import Names, file_names

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NEXT_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_GIT_HEADER = re.compile(r"diff --git .*\n(?:(?:[a-z]|Binary files |GIT binary ).*\n)*+")
# git names a hunk by any line above it that starts with a letter, which may hold a secret.
_DEFINED = re.compile(
    r"(?:[\w<>\[\]*&,:.]++ ){0,6}?(?:def|class|module|struct|trait|interface|type) ([\w.:]++)"
    r"|(?:func \([^()]*+\) |[\w<>\[\]*&,: ]{0,80}?)(?<![\w:])([\w:~$]++) ?\("
)


def read(data: bytes) -> list[ChangedFile]:
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"The diff is larger than {MAX_FILE_BYTES >> 20} MiB.")
    text = _COLOUR.sub("", storable(data.decode(json.detect_encoding(data), "replace")))
    # Where LF ends the lines, a lone CR or a form feed is part of the code.
    if "\n" not in text:
        text = text.replace("\r", "\n")
    lines = [line.rstrip("\r") + "\n" for line in text.removesuffix("\n").split("\n")]
    if any(line.startswith("@@@ ") for line in lines):
        raise UnreadableFile("This is the combined diff of a merge. Compare with one parent.")
    try:
        patch = [file for part in _NEXT_FILE.split("".join(lines)) for file in _files(part)]
    except (UnidiffParseError, AttributeError, UnboundLocalError, ValueError) as error:
        raise UnreadableFile(f"The diff is damaged: {redact(str(error))[:200]}") from error
    if text.strip() and not patch:
        raise UnreadableFile("This is not a unified diff, as `git diff` writes one.")
    return patch


def _files(part: str) -> Iterator[ChangedFile]:
    """unidiff reads the hunks. It expects `a/` and `b/`, so git's header is read here."""
    found = _GIT_HEADER.match(part)
    header, rest = (found[0].split("\n"), part[found.end() :]) if found else ([], part)
    if header and not rest.startswith("--- "):
        is_binary = any(line.startswith(("Binary files ", "GIT binary ")) for line in header)
        yield _changed(file_names(header), [], is_binary)
        header = []
    for file in PatchSet(StringIO(rest, newline="\n")):
        above = header or [line.rstrip("\n") for line in file.patch_info or ()][-1:]
        names = file_names([*above, f"--- {file.source_file}", f"+++ {file.target_file}"])
        yield _changed(names, _hunks(file), file.is_binary_file)
        header = []


def _changed(names: Names, hunks: list[Hunk], is_binary: bool) -> ChangedFile:
    old, new = map(storable_path, names)
    return ChangedFile(new or old, old or new, hunks, is_binary, is_deleted=not new)


def _hunks(file: PatchedFile) -> list[Hunk]:
    hunks = []
    for hunk in file:
        lines = [line for line in hunk if line.is_added or line.is_removed or line.is_context]
        raw = [line.value.removesuffix("\n") for line in lines]
        clean = redact("\n".join(raw)).split("\n")
        sizes = (
            f"-{hunk.source_start},{hunk.source_length} +{hunk.target_start},{hunk.target_length}"
        )
        made = [
            Line(line.line_type, line.target_line_no or 0, text, source)
            for line, text, source in zip(lines, clean, raw, strict=True)
        ]
        above = hunk.target_start - bool(hunk.target_length)
        hunks.append(Hunk(f"@@ {sizes} @@", made, name_in(hunk.section_header), above))
    return hunks


def name_in(heading: str) -> str:
    """The function or class that a line defines, as far as that line alone can tell."""
    found = _DEFINED.match(redact(heading)[:120].strip())
    return (found[1] or found[2]).rstrip(":") if found else ""


def sendable(line: Line) -> str:
    return line.sendable
