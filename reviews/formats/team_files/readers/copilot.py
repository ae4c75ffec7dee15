"""Copilot's instructions: one file for the whole repository, and others that name their paths."""

import re
from typing import Any

from reviews.domain.errors import UserError
from reviews.formats.config import yaml_text
from reviews.formats.targets.blocks import with_block
from reviews.formats.team_files import globs, words
from reviews.formats.team_files.reading import Reading

PATHS = ".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"
FILES = re.compile(
    r"^\.github/(?:copilot-instructions|instructions/(?!ocr-web-\d+\.in).+\.instructions)\.md"
)
READ_CHARS = 4000

_FRONT_MATTER = re.compile(r"(?s)\s*+---[ \t]*+\n(.*?)(?<=\n)---[ \t]*+(?:\n|$)")
_BARE_GLOBS = re.compile(r"(?m)^applyTo:[ \t]*+([*{][^'\n]*+)$")


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The settings at the top of the file, and the text after them."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        # People leave out the quotes, without which YAML takes a star for an alias.
        settings = yaml_text.load("\n" + _BARE_GLOBS.sub(r"applyTo: '\1'", found[1]))
    except UserError as error:
        raise UserError(f"its front matter is not valid: {error}") from error
    return (
        (settings or {}, text[found.end() :]) if isinstance(settings, dict | None) else ({}, text)
    )


def read(path: str, text: str) -> Reading:
    try:
        settings, body = front_matter(text := with_block(text, ""))
    except UserError:
        if path != PATHS[0]:
            raise
        # The file for the whole repository needs no front matter, so this is part of its text.
        settings, body = {}, text
    file = Reading(dict(settings))
    given = file.pop("applyTo", list) or []
    paths = ["**"] if path == PATHS[0] else [g for some in given for g in globs.split(str(some))]
    if "code-review" in str(settings.get("excludeAgent")):
        file.leave("", words.NOT_FOR_REVIEW)
    elif not paths:
        file.leave("", words.NOT_APPLIED)
    else:
        for glob in ["**"] if any(map(globs.is_everything, paths)) else paths:
            file.instruct("", body, glob)
        file.notes += [words.READ_IN_PART] * (len(text) > READ_CHARS)
    return file
