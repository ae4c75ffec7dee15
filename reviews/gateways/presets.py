"""Run a preset's agent so that it cannot write a file, run a command or fetch an address.

An agent loads hooks, plugins and MCP servers from the folder that it starts in, and the change
under review can add those. So each one starts in a new private folder, and may at most read the
checkout. It keeps the operator's login and model settings, but not the tools that they allow.
`tests/review/agents` checks this against the real programs.
"""

import json
import os
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.review.reviewers import Reviewer
from reviews.gateways import agent
from reviews.gateways.git import process


class Confinement(NamedTuple):
    """The extra arguments and environment variables that restrict one agent."""

    arguments: Sequence[str]
    variables: Mapping[str, str]


def ask(reviewer: Reviewer, prompt: str, checkout: Path) -> str:
    """Run the reviewer's preset agent with its restrictions, and return what it printed."""
    if reviewer.refusal:
        raise UserError(reviewer.refusal)
    with TemporaryDirectory(prefix="ocr-web-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        # Agents look for settings in the folders above too, as far as a repository's root.
        process.run(None, "init", "--quiet", "--template=", str(folder))
        limits = _CONFINEMENTS[str(reviewer.preset)](folder, checkout.resolve())
        arguments = [*reviewer.arguments, *limits.arguments]
        # In a git hook, variables such as GIT_WORK_TREE would lead it back to the checkout.
        variables = {name: None for name in os.environ if name.startswith("GIT_")}
        return agent.ask(
            arguments, prompt, folder, reviewer.timeout_seconds, {**variables, **limits.variables}
        )


_CODEX_FEATURES_OFF = (
    *("shell_tool", "shell_snapshot", "hooks", "plugins", "apps", "tool_suggest", "memories"),
    *("browser_use", "computer_use", "view_image", "image_generation", "goals", "sleep_tool"),
    *("multi_agent", "multi_agent_v2"),
)


def _codex(folder: Path, checkout: Path) -> Confinement:
    """Restrict Codex. It reads files only by running commands, so it gets only the diff."""
    # An empty table would be merged into the operator's, so each server is switched off by name.
    servers = (f"{json.dumps(n, ensure_ascii=False)}={{enabled=false}}" for n in _codex_servers())
    settings = (
        'approval_policy="never"',
        'web_search="disabled"',
        "agents.enabled=false",
        "notify=[]",
        f"mcp_servers={{{','.join(servers)}}}",
        *(f"features.{name}=false" for name in _CODEX_FEATURES_OFF),
    )
    return Confinement(["--ephemeral", *(f"--config={setting}" for setting in settings)], {})


def _codex_servers() -> list[str]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    names: set[str] = set()
    for path in Path("/etc/codex/config.toml"), home / "config.toml":
        try:
            names.update(tomllib.loads(path.read_text("utf-8-sig")).get("mcp_servers", ()))
        except FileNotFoundError:
            continue
        except (OSError, ValueError, TypeError) as error:
            cause = f"{path} cannot be read, so its MCP servers cannot be switched off: {error}"
            raise UserError(cause) from error
    return sorted(names)


def _claude(folder: Path, checkout: Path) -> Confinement:
    # Unlike --add-dir, this setting loads no skills or plugins from the folder that it names.
    settings = {"disableAllHooks": True, "permissions": {"additionalDirectories": [str(checkout)]}}
    arguments = (
        *("--permission-mode", "dontAsk", "--settings", json.dumps(settings)),
        *("--disable-slash-commands", "--no-session-persistence"),
    )
    # Otherwise `@/any/file` in a diff would attach that file to the prompt.
    return Confinement(arguments, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})


_GEMINI_POLICY = """
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
"""


def _gemini(folder: Path, checkout: Path) -> Confinement:
    """Restrict Gemini with a policy file. Unattended, the model can leave its plan mode."""
    settings = {
        "context": {"includeDirectories": [str(checkout)]},
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
    }
    (config := folder / ".gemini").mkdir()
    (config / "settings.json").write_text(json.dumps(settings))
    (policy := config / "read-only.toml").write_text(_GEMINI_POLICY)
    # Gemini loads the nearest .env in or above its folder, which must be the operator's own.
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    own = (path for path in (home / ".gemini/.env", home / ".env") if path.is_file())
    (config / ".env").symlink_to(next(own, os.devnull))
    # It ignores --admin-policy on a machine that has policies of its own, so both are given.
    arguments = (
        *("--policy", str(policy), "--admin-policy", str(policy)),
        *("--extensions", "none", "--allowed-mcp-server-names", folder.name),
    )
    # Only the private folder is trusted. In an untrusted one, Gemini exits with status 55.
    return Confinement(arguments, {"GEMINI_CLI_TRUST_WORKSPACE": "true"})


_OPENCODE_SETTINGS = "OPENCODE_CONFIG_CONTENT"


def _opencode(folder: Path, checkout: Path) -> Confinement:
    """Restrict opencode.

    Its read tool follows links out of the checkout, so it gets only the diff.
    """
    # An agent's rules come after the operator's, and no settings of theirs can know this name.
    reviewer = {"mode": "primary", "prompt": "You review code.", "permission": {"*": "deny"}}
    limits = {"share": "disabled", "lsp": False, "formatter": False, "snapshot": False}
    try:
        settings = json.loads(os.environ.get(_OPENCODE_SETTINGS) or "{}") | limits
    except (ValueError, TypeError) as error:
        raise UserError(f"{_OPENCODE_SETTINGS} must be a JSON object, with no comments.") from error
    variables = {
        _OPENCODE_SETTINGS: json.dumps(settings | {"agent": {folder.name: reviewer}}),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "true",
    }
    return Confinement(["--pure", "--agent", folder.name, "--title", "Review"], variables)


_CONFINEMENTS: dict[str, Callable[[Path, Path], Confinement]] = {
    "codex": _codex,
    "claude": _claude,
    "gemini": _gemini,
    "opencode": _opencode,
}
