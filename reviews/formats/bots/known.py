"""The bots and tools that are recognised by their login. Add a new bot to `BOTS`.

The patterns match words and not emoji, because emoji often arrive garbled.
"""

import re
from dataclasses import dataclass

from reviews.domain.findings.taxonomy import ReviewerKind


@dataclass(frozen=True)
class Bot:
    """A known AI reviewer: its logins, and how it labels its comments."""

    name: str
    """The login to store its findings under, however an API spelled it. Empty keeps each login."""
    logins: str
    """A pattern for the whole login, less `[bot]`."""
    labels: str = ""
    """A pattern for the raw comment. Each group that matches is a severity, kind or category."""
    heading: str = ""
    """A pattern for labels that are left in the visible text, and are not part of the message."""
    thumbs_attached: bool = False
    """It adds both thumbs to its own comments as voting buttons, so those are not counted."""
    marker: str = ""
    """The `marker` of the layout that reads its posts. Empty if it has no layout."""


BOTS = (
    Bot(
        "coderabbitai[bot]",
        r"coderabbit(?:ai)?",
        labels=r"\A\s*_([^\n|]+)_ *(?:\| *_([^\n|]+)_ *)?(?:\| *_([^\n|]+)_)?",
        heading=r"\A_[^\n]+_ *$",
        marker="coderabbit",
    ),
    Bot("Copilot", r"copilot(?:-pull-request-reviewer)?", marker="copilot"),
    Bot(
        "gemini-code-assist[bot]",
        r"gemini-code-assist",
        labels=r"!\[([\w-]+)\]\S* *(?:!\[(\w+)\]\S* *)?",
        marker="gemini",
    ),
    Bot(
        "cursor[bot]",
        r"cursor|(?:cursor-)?bugbot",
        labels=r"^(?:<!-- )?\*\*(\w+) Severity\*\*",
        heading=r"^\*\*\w+ Severity\*\*",
        marker="cursor",
    ),
    Bot(
        "chatgpt-codex-connector[bot]",
        r"chatgpt-codex-connector",
        labels=r"!\[(P\d) Badge\]",
        marker="codex",
    ),
    Bot("greptile-apps[bot]", r"greptile(?:-apps)?", r'<img[^<>]*alt="(P\d)"', marker="greptile"),
    Bot("cubic-dev-ai[bot]", r"cubic-dev-ai", marker="cubic"),
    Bot(
        "",
        r"qodo[\w-]*|codiumai[\w-]*|pr-agent[\w-]*",
        labels=r'<img[^<>]*alt="([^"]+)"(?:(?s:.{0,600}?)<code>([^<]+)</code>(?: '
        r"*<code>([^<]+)<)?)?",
        heading=r"\A\d{1,3}\\?\. +|(?<=\S)(?: `[^\0-\x7f]{1,6} [\w ]{1,30}`){1,4}$",
        marker="pr-agent",
    ),
    Bot("claude[bot]", r"claude(?:-code)?", thumbs_attached=True, marker="claude"),
    Bot("", r"diffray-bot", r"^\*\*Category:\*\* (\w+)", r"^\*\*(?:Agent|Category|Description):.*"),
    Bot("", r"sourcery-?ai", marker="sourcery"),
    Bot("", r"codeant-ai[\w-]*", marker="codeant"),
    Bot("", r"ellipsis-dev", marker="ellipsis"),
    Bot("", r"devin-ai-integration", marker="devin"),
    Bot("", r"google-labs-jules", marker="jules"),
    Bot(
        "",
        r"graphite-app|recurseml|seer-by-sentry|korbit-ai|amazon-q-developer|gitlab-?duo"
        r"|augmentcode|[\w-]+-ai-review\w*",
    ),
)

# `gh` and GraphQL drop the `[bot]` of these.
_APPS = re.compile(
    r"github-actions|qodo-(?:code-review|merge(?:-pro)?)|sourcery-ai|codeant-ai|ellipsis-dev"
    r"|devin-ai-integration|google-labs-jules|amazon-q-developer|graphite-app|korbit-ai"
)
# Without `[bot]`, each is also the login of a person.
_PEOPLE_TOO = frozenset({"claude", "claude-code", "cursor", "bugbot"})
_LINTERS = re.compile(
    r"(?:deepsource|codescene|sonar(?:cloud|qube)|codacy|codeclimate|codecov|semgrep|snyk|qlty"
    r"|reviewdog|dependabot|renovate|houndci|datadog|aikido|gitguardian|socket-security"
    r"|codefactor|github-(?:advanced-security|code-quality))[\w-]*"
)
_SERVICES = re.compile(
    r"vercel|netlify|cloudflare-workers-and-pages|coveralls|codspeed-hq|changeset-bot|pkg-pr-new"
    r"|cla-?assistant|google-cla|linux-foundation-easycla|mergify|stale|pre-commit-ci|linear"
    r"|azure-pipelines|circleci-app|travis-ci|nx-cloud|supabase|railway-app|k8s-ci-robot"
)
_PIPELINES = re.compile(r"(?:github|gitea|forgejo)-actions[\w-]*")
_CI_ACCOUNT = re.compile(r"(?:project|group)_\d+_bot|service[-_]account[-_]")
_MACHINE = re.compile(r"[-_]bot(?:$|[_\d])|^service[-_]account[-_]")


def _bare(login: str) -> str:
    return login.lower().removesuffix("[bot]")


def bot_of(login: str, is_bot: bool | None = None) -> Bot | None:
    """The known bot with this login, if any.

    `is_bot` is what the source says about the account, or None if it does not say.
    """
    if is_bot is False and login.lower() in _PEOPLE_TOO:
        return None
    return next((bot for bot in BOTS if re.fullmatch(bot.logins, _bare(login))), None)


def bot_marked(marker: str) -> Bot | None:
    return next((bot for bot in BOTS if marker and bot.marker == marker), None)


def usual_login(login: str, is_bot: bool | None = None) -> str:
    """One name for a bot, whichever API spelled it."""
    bot = bot_of(login, is_bot)
    return (bot and bot.name) or (f"{login}[bot]" if _APPS.fullmatch(login) else login)


def kind_of(login: str, is_bot: bool | None = None) -> ReviewerKind:
    """Guess a login's kind. A bot counts as an AI reviewer unless it is a known tool."""
    if _LINTERS.fullmatch(_bare(login)) or _PIPELINES.fullmatch(_bare(login)):
        return ReviewerKind.TOOL
    is_machine = is_bot or login.lower().endswith("[bot]") or _MACHINE.search(login.lower())
    return ReviewerKind.AI if is_machine or bot_of(login, is_bot) else ReviewerKind.HUMAN


def is_plain_tool(login: str) -> bool:
    """Whether the login is a linter or a CI service, and so not an AI reviewer."""
    return bool(_LINTERS.fullmatch(_bare(login)) or _SERVICES.fullmatch(_bare(login)))


def is_pipeline(login: str) -> bool:
    """The login that a CI job posts under, which says nothing about the reviewer that it ran."""
    return bool(_PIPELINES.fullmatch(_bare(login)) or _CI_ACCOUNT.match(login.lower()))


def is_shared(login: str, is_bot: bool | None = None) -> bool:
    """Whether several reviewers may post under this login.

    That is true of a CI login, a service account and a person, whose token a bot may use.
    """
    if bot_of(login, is_bot) or _LINTERS.fullmatch(_bare(login)):
        return False
    if _PIPELINES.fullmatch(_bare(login)):
        return True
    is_app = login.lower().endswith("[bot]") or (is_bot and not _MACHINE.search(login.lower()))
    return not is_app
