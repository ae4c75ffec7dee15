"""Map a reviewer's name to the target whose config files it reads."""

from functools import lru_cache

from reviews.domain.policy.noise import bare_reviewer
from reviews.formats.bots.known import bot_of

_BY_MARKER = {
    "ocr": "ocr",
    "coderabbit": "coderabbit",
    "gemini": "gemini",
    "pr-agent": "pr-agent",
    "copilot": "copilot",
    "claude": "claude",
    "cursor": "bugbot",
}
PRODUCTS = {
    "ocr": "Open Code Review (ocr)",
    "coderabbit": "CodeRabbit",
    "gemini": "Gemini Code Assist",
    "pr-agent": "PR-Agent (Qodo)",
    "copilot": "GitHub Copilot",
    "claude": "Claude Code Review",
    "bugbot": "Cursor Bugbot",
}
"""Each target's name in prose. "Claude" or "Gemini" alone may mean another reviewer's model."""


def target_of(reviewer: str) -> str:
    """The target whose files a reviewer reads, by its name or its account. Empty for none."""
    login, _, marker = reviewer.partition("/")
    # Without `[bot]`, "claude" is a person, or one of the operator's own reviewers.
    bot = bot_of(login, is_bot=login.endswith("[bot]"))
    return _BY_MARKER.get(marker or (bot.marker if bot else ""), "ocr" * (login == "ocr"))


@lru_cache(maxsize=1000)
def muted_target(reviewer: str) -> str:
    """Return the target that a mute for this reviewer applies to, or "" for none."""
    name = bare_reviewer(reviewer)
    bot = bot_of(name)
    # Findings are stored under a bot's usual name, so a mute under another login matches none.
    if not bot or (bot.name and bare_reviewer(bot.name) != name):
        return "ocr" * (name == "ocr")
    return _BY_MARKER.get(bot.marker, "")
