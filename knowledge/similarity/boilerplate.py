"""Learn and remove the lines that a bot puts on all its comments, such as a plea for feedback.

The known bots' lines are removed when a comment is parsed. This handles any other bot, from its own
comments.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from knowledge.search.grouping import features

MIN_COMMENTS = 3
# The share of a bot's different comments that must have a line. A first line may be a title that
# recurs, so it needs more.
_FOOTER_SHARE, _HEADER_SHARE = 0.3, 0.8
_PARTICULAR = re.compile(r"https?://\S+|\d+")


class Boilerplate:
    """Learns the headers and footers that each bot repeats, and removes them from its comments."""

    def __init__(self, comments: Iterable[tuple[str, str]]) -> None:
        """Learn the repeated lines from (bot, comment text) pairs."""
        by_bot = defaultdict(set)
        for bot, text in comments:
            by_bot[bot].add(tuple(filter(None, map(_form, text.split("\n")))))
        self._lines = {bot: _repeated(texts - {()}) for bot, texts in by_bot.items()}

    def removed_from(self, text: str, bot: str) -> str:
        """Remove the bot's repeated lines, unless the comment would then say nothing."""
        if not (repeated := self._lines.get(bot)):
            return text
        kept = "\n".join(line for line in text.split("\n") if _form(line) not in repeated)
        return kept if kept == text or len(features(kept)) > 1 else text


def _form(line: str) -> str:
    """Normalise a line for comparing. A code fence gives "", so that it is never removed."""
    return "" if "```" in line else _PARTICULAR.sub("", line).strip()


def _repeated(texts: set[tuple[str, ...]]) -> set[str]:
    headers: set[str] = set()
    if len(texts) > MIN_COMMENTS:
        firsts = Counter(lines[0] for lines in texts)
        headers = {line for line, count in firsts.items() if count >= _HEADER_SHARE * len(texts)}
    # Advice that follows one title every time belongs to that title.
    openings = defaultdict(set)
    for lines in texts:
        opening, *rest = [line for line in lines if line not in headers] or [""]
        for line in rest:
            openings[line].add(opening)
    least = max(MIN_COMMENTS, _FOOTER_SHARE * len(texts))
    return headers | {line for line, before in openings.items() if len(before) >= least}
