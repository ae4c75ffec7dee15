"""Compute a comment's gist: a key that is equal for comments that make the same point.

It is stored with each finding, so that SQL can count how often a reviewer repeats itself.
"""

import re

from reviews.domain.findings.identity import short_id
from reviews.domain.findings.titles import title_of

_PARTICULAR = re.compile(r"`[^`]*`|\d+")
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<![.!?])|\s|$)")


def gist_of(message: str, rule: str = "") -> str:
    """Hash the rule if there is one, or else the first sentence without its names and numbers."""
    if rule:
        return short_id(rule)
    opening = _SENTENCE_END.split(title_of(message), maxsplit=1)[0].casefold()
    words = opening.split()
    # Splitting is much faster than the patterns, and gives the same for letters and spaces alone.
    if not "".join(words).isalpha():
        words = _WORD.findall(_PARTICULAR.sub(" ", opening))
    # If little is left without the names, as in "`a` and `b`", hash the whole opening.
    return short_id(words if len("".join(words)) > 12 else opening)
