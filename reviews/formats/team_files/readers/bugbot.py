"""Bugbot's rules. A file in a folder is for the files in and below that folder."""

import re

from reviews.formats.team_files.reading import Reading

PATHS = ("**/.cursor/BUGBOT.md",)
FILES = re.compile(r"^(?:.+/)?\.cursor/BUGBOT\.md")


def read(path: str, text: str) -> Reading:
    folder = re.sub(r"[][?]", r"\\\g<0>", path.removesuffix(".cursor/BUGBOT.md"))
    return Reading.of_markdown(text, f"{folder}**")
