"""Whether a comment is like an example, for a mute's `like`.

The gate has no history and no model, so this compares only the words of the two openings.
"""

import re
from functools import lru_cache
from itertools import pairwise

from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.stems import stem

MIN_LIKENESS = 0.6

Wording = frozenset[str]

_NAMES = re.compile(r"`[^`]*`")
_WORD = re.compile(r"\b[a-z]{3,}\b")
_CHINESE = re.compile(r"[\u4e00-\u9fff]+")
# How any review comment is put, whatever it is about.
_MANNER = frozenset(
    re.findall(
        r"\w+",
        "and are but can consider could for from has have here instead into its may might not "
        "please should than that the there these this was when which will with would you your",
    )
)


# A sieve asks for the same comment's wording once for each of its examples.
@lru_cache(maxsize=64)
def wording_of(message: str) -> Wording:
    """What the opening says, without the names and numbers that tie it to one place."""
    opening = _NAMES.sub(" ", title_of(message)).casefold()
    english = (stem(word) for word in _WORD.findall(opening) if word not in _MANNER)
    chinese = ("".join(pair) for run in _CHINESE.findall(opening) for pair in pairwise(run))
    return frozenset([*english, *chinese] or [title_of(message).casefold()])


def is_like(example: Wording, other: Wording) -> bool:
    return 2 * len(example & other) >= MIN_LIKENESS * (len(example) + len(other))
