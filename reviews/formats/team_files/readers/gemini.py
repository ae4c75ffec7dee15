"""Gemini Code Assist's settings and its style guide."""

import re

from reviews.formats.team_files import words
from reviews.formats.team_files.reading import Reading, Said, Setting

PATHS = ".gemini/config.yaml", ".gemini/styleguide.md"
FILES = re.compile(r"\.gemini/(?:config\.yaml|styleguide\.md)")


def read(path: str, text: str) -> Reading:
    if path.endswith(".md"):
        return Reading.of_markdown(text)
    file = Reading.of_settings(path, text)
    for glob in file.pop(key := "ignore_patterns", list) or []:
        file.exclude(key, glob)
    if level := file.pop(key := "code_review.comment_severity_threshold", str):
        if level.lower() in ("medium", "high", "critical"):
            file.said.append(Said(key, Setting.MIN_SEVERITY, level.lower()))
        else:
            why = words.HIDES_NOTHING if level.lower() == "low" else words.UNKNOWN_VALUE
            file.leave(f"{key}: {level}", why)
    file.cap("code_review.max_review_comments")
    return file
