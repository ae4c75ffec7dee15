"""What a reviewer's own settings keys drop, whatever its model makes of a prompt."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import AlwaysKeep, NoiseFilter
from reviews.formats.bots.known import bot_of
from reviews.formats.targets.translate import exportable

_BY_MARKER = {
    "ocr": "ocr",
    "coderabbit": "coderabbit",
    "gemini": "gemini",
    "pr-agent": "pr-agent",
    "copilot": "copilot",
    "claude": "claude",
    "cursor": "bugbot",
}
_NOTHING_KEPT = AlwaysKeep.model_construct()


class Posted(NamedTuple):
    """A finding, with what tells how its reviewer posted it."""

    facts: Facts
    placement: str
    severity_stated: str
    commit: str


Dropping = Callable[[Sequence[Posted]], list[bool]]


def target_of(reviewer: str) -> str:
    """The target whose files a reviewer reads, by its name or its account. Empty for none."""
    login, _, marker = reviewer.partition("/")
    # Without `[bot]`, "claude" is a person, or one of the operator's own reviewers.
    bot = bot_of(login, is_bot=login.endswith("[bot]"))
    return _BY_MARKER.get(marker or (bot.marker if bot else ""), "ocr" * (login == "ocr"))


def dropping(target: str, rules: NoiseFilter) -> Dropping:
    """Says which of the target's findings the keys that we write for these rules would drop.

    Where the rules have a cap, it is given all of that reviewer's findings in a repository at once.
    """
    keys: dict[str, object] = {}
    if target in ("ocr", "coderabbit", "gemini", "pr-agent"):
        keys["ignore_files"] = tuple(exportable(rules.ignore_files))
    if target == "gemini":
        keys |= {"min_severity": rules.min_severity}
    sieve = Sieve(NoiseFilter(always_keep=_NOTHING_KEPT).model_copy(update=keys))
    return lambda found: [*map(bool, sieve.reasons([posted.facts for posted in found]))]
