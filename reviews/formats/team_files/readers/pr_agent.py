"""PR-Agent's settings, which Qodo reads too. Its regexes are for paths, not for code."""

import re

from reviews.formats.team_files import globs, words
from reviews.formats.team_files.reading import Reading, Said, Setting

PATHS = (".pr_agent.toml",)
FILES = re.compile(r"\.pr_agent\.toml")

# Its other `extra_instructions` are for descriptions, documentation and tests, not for a review.
_INSTRUCTIONS = (
    "pr_reviewer.extra_instructions",
    "pr_code_suggestions.extra_instructions",
    "review_agent.issues_user_guidelines",
)


def read(path: str, text: str) -> Reading:
    file = Reading.of_settings(path, text)
    for glob in file.pop(key := "ignore.glob", list) or []:
        if str(glob).endswith("/"):
            file.leave(f"{key}: {glob}", words.MATCHES_NOTHING)
        else:
            file.exclude(key, glob, globs.from_fnmatch)
    for regex in file.pop(key := "ignore.regex", list) or []:
        file.exclude(key, regex, globs.from_regex)
    file.cap("pr_reviewer.num_max_findings")
    score = file.pop(key := "pr_code_suggestions.suggestions_score_threshold", int)
    # It calls 7 and up medium, 9 and up high. Rounding down hides no more than the team did.
    if score is not None and score >= 7:
        file.said.append(Said(key, Setting.MIN_SEVERITY, "high" if score >= 9 else "medium"))
    elif score is not None:
        file.leave(f"{key}: {score}", words.NO_SEVERITY if score > 0 else words.HIDES_NOTHING)
    if any(said.setting in (Setting.CAP, Setting.MIN_SEVERITY) for said in file.said):
        file.notes.append(words.ONE_COMMAND)
    for key in _INSTRUCTIONS:
        file.instruct(key, file.pop(key, str))
    return file
