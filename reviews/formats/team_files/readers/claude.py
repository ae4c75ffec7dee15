"""The instructions for Claude's hosted code review."""

import re

from reviews.formats.team_files.reading import Reading

PATHS = ("REVIEW.md",)
FILES = re.compile(r"REVIEW\.md")


def read(path: str, text: str) -> Reading:
    return Reading.of_markdown(text)
