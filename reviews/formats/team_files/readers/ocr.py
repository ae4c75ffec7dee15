"""The rules of alibaba `ocr`. Only the first rule that matches a file applies to it."""

import re

from reviews.formats.team_files import globs, words
from reviews.formats.team_files.reading import Reading

PATHS = (".opencodereview/rule.json",)
FILES = re.compile(r"\.opencodereview/rule\.json")


def read(path: str, text: str) -> Reading:
    file = Reading.of_settings(path, text)
    for glob in file.pop("exclude", list) or []:
        if str(glob).endswith("/"):
            file.leave(f"exclude: {glob}", words.MATCHES_NOTHING)
        else:
            file.exclude("exclude", glob)
    for glob in file.pop("include", list) or []:
        file.leave(f"include: {glob}", words.INCLUDES)
    earlier, others = set[str](), dict[str, None]()
    for entry in file.pop("rules", list) or []:
        if not isinstance(entry, dict) or not isinstance(glob := entry.get("path"), str):
            file.leave("rules", words.UNKNOWN_VALUE)
            continue
        others |= dict.fromkeys(key for key in entry if key not in ("path", "rule"))
        if glob in earlier or "**" in earlier:
            file.leave(f"rules: {glob}", words.SHADOWED)
        elif glob.endswith("/"):
            file.leave(f"rules: {glob}", words.MATCHES_NOTHING)
        else:
            file.instruct("rules", entry.get("rule"), glob)
        earlier.add("**" if globs.is_everything(glob) else glob)
    for key in others:
        file.leave(f"rules.{key}", words.NO_PLACE)
    file.notes += [words.FIRST_MATCH] * (len(earlier) > 1)
    return file
