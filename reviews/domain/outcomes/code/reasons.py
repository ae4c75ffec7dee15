"""The sentences in which the code reader explains a verdict, and their translation.

Evidence stores its reason in English, so that it is the same for every reader and in the API. A
page passes that text to `translated`, which recognises the sentence and writes it again.
"""

import re
from enum import StrEnum
from functools import cache

from reviews.domain.translation import gettext, gettext_noop

# What each placeholder of a sentence can hold.
_VALUES = {"line": r"\d{1,10}", "words": r"[\w., ]{1,500}"}


class Reason(StrEnum):
    """Why the code reader gave its verdict. Fill in a sentence's placeholders with `%`."""

    APPLIED = gettext_noop("The suggestion was applied as written.")
    ADDED = gettext_noop("Code that the comment suggests was added.")
    EDITED = gettext_noop("The flagged lines were edited or removed.")
    EDITED_IN_QUOTED_CODE = gettext_noop(
        "The flagged lines were edited, in code that the comment shows."
    )
    EDITED_IN_NAMED_CODE = gettext_noop(
        "The flagged lines were edited, in code that the comment speaks of: %(words)s."
    )
    ELSEWHERE_IN_QUOTED_CODE = gettext_noop(
        "The file was edited at line %(line)s, in code that the comment shows."
    )
    ELSEWHERE_IN_NAMED_CODE = gettext_noop(
        "The file was edited at line %(line)s, in code that the comment speaks of: %(words)s."
    )

    EDITED_OTHERWISE = gettext_noop(
        "The flagged lines were retouched, but not as the comment suggests."
    )
    BARELY_EDITED = gettext_noop(
        "A few of the flagged lines were edited, with no sign that the comment was the cause."
    )
    NAMES_NO_LINES = gettext_noop("The file was edited, but the comment names no lines of it.")
    NAMES_NO_FILE = gettext_noop("Files were edited before the merge, but the comment names none.")
    MOVED_AS_MAYBE_ASKED = gettext_noop(
        "The flagged lines were moved or reformatted, which may be what the comment wants."
    )
    MOVED_BUT_MAYBE_FIXED = gettext_noop(
        "The flagged lines were only moved or reformatted, but an edit at line %(line)s may be "
        "the fix."
    )
    UNCHANGED_BUT_MAYBE_FIXED = gettext_noop(
        "The flagged lines were merged unchanged, but an edit at line %(line)s may be the fix."
    )

    MOVED = gettext_noop(
        "The flagged lines were only moved or reformatted, and no other edit seems to answer the "
        "comment."
    )
    UNCHANGED = gettext_noop(
        "The flagged lines were merged unchanged, and no other edit seems to answer the comment."
    )
    UNCHANGED_WITH_THE_FILE = gettext_noop(
        "The flagged lines were merged unchanged, and the file has no real edit by the author."
    )
    QUOTED_LINES_UNCHANGED = gettext_noop(
        "The lines that the comment quotes were merged unchanged."
    )
    FILE_UNCHANGED = gettext_noop("The file was merged with no real edit by the author.")
    NOTHING_CHANGED = gettext_noop("Nothing was changed before the merge.")


def in_file(path: str, reason: str) -> str:
    """Say which file a reason is about, for a finding that names none."""
    return gettext("In %(path)s: %(reason)s") % {"path": path, "reason": reason}


def translated(stored: str) -> str:
    """Translate a stored reason. Any other text, such as a model's own words, stays as it is.

    Call it inside `translating`. The commits that follow the sentence are kept.
    """
    for reason in Reason:
        if not (found := _pattern_of(reason).search(stored)):
            continue
        opening, commits = stored[: found.start()], stored[found.end() :]
        sentence = gettext(reason) % found.groupdict() + commits
        if not opening:
            return sentence
        if opening.startswith("In ") and opening.endswith(": "):
            return in_file(opening.removeprefix("In ").removesuffix(": "), sentence)
    return stored


@cache
def _pattern_of(reason: Reason) -> re.Pattern[str]:
    pattern = re.escape(reason)
    for name, value in _VALUES.items():
        pattern = pattern.replace(re.escape(f"%({name})s"), f"(?P<{name}>{value})")
    return re.compile(pattern)
