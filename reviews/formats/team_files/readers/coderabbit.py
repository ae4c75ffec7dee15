"""CodeRabbit's settings. Its globs are minimatch patterns."""

import re

from reviews.formats.team_files import words
from reviews.formats.team_files.reading import Reading, Said, Setting

PATHS = ".coderabbit.yaml", ".coderabbit.yml"
FILES = re.compile(r"\.coderabbit\.ya?ml")

# "chill" is what CodeRabbit does unasked. As "light" it would tell every reviewer to hurry.
_STRENGTHS = {"chill": "standard", "assertive": "deep"}


def read(path: str, text: str) -> Reading:
    file = Reading.of_settings(path, text)
    if (profile := file.pop(key := "reviews.profile", str)) in _STRENGTHS:
        file.said.append(Said(key, Setting.STRENGTH, _STRENGTHS[profile]))
    elif profile:
        file.leave(f"{key}: {profile}", words.UNKNOWN_VALUE)
    for glob in file.pop(key := "reviews.path_filters", list) or []:
        if isinstance(glob, str) and glob.startswith("!"):
            file.exclude(key, glob[1:])
        else:
            file.leave(f"{key}: {glob}", words.INCLUDES if glob else words.UNKNOWN_VALUE)
    file.instruct(key := "tone_instructions", file.pop(key, str), to=Setting.PERSONA)
    for entry in file.pop(key := "reviews.path_instructions", list) or []:
        if isinstance(entry, dict) and "instructions" in entry:
            file.instruct(key, entry["instructions"], entry.get("path"))
        else:
            file.leave(key, words.UNKNOWN_VALUE)
    return file
