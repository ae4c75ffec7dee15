"""How each preset is started, seen by a stand-in for its program. These tests always run."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from reviews.domain.errors import UserError
from reviews.domain.review.reviewers import Reviewer
from reviews.reviewing.asking import ask
from reviews.reviewing.plan import Packet

STAND_IN = f"""#!{sys.executable}
import json, os, pathlib, sys
files = {{p.name: p.read_text() for p in pathlib.Path().glob(".gemini/*")}}
seen = dict(folder=os.getcwd(), words=sys.argv, env=dict(os.environ), prompt=sys.stdin.read())
pathlib.Path(os.environ["SEEN"]).write_text(json.dumps(seen | dict(files=files)))
print('{{"issues": []}}')
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    for name in "codex", "claude", "gemini", "opencode", "cursor-agent":
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SEEN", str(tmp_path / "seen.json"))
    for name in "HOME", "CODEX_HOME":
        monkeypatch.setenv(name, str(tmp_path))

    def run(preset):
        ask(Reviewer(preset=preset), Packet([], "Review", "the diff"), tmp_path / "checkout")
        return json.loads((tmp_path / "seen.json").read_text())

    (tmp_path / "checkout").mkdir()
    return run


@pytest.mark.parametrize("preset", ["codex", "claude", "gemini", "opencode"])
def test_a_preset_starts_away_from_the_checkouts_settings(start, preset, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_WORK_TREE", str(tmp_path / "checkout"))
    seen = start(preset)
    assert not Path(seen["folder"]).is_relative_to(tmp_path / "checkout")
    assert not Path(seen["folder"]).exists()
    assert (seen["env"]["PWD"], seen["env"].get("GIT_WORK_TREE")) == (seen["folder"], None)
    assert seen["prompt"] == "Review\n\nthe diff"


def test_gemini_is_denied_every_tool_but_reading(start):
    seen = start("gemini")
    policy = Path(seen["words"][seen["words"].index("--policy") + 1])
    denied, allowed = tomllib.loads(seen["files"][policy.name])["rule"]
    assert (denied["toolName"], denied["decision"]) == ("*", "deny")
    assert set(allowed["toolName"]) == {"read_file", "list_directory", "glob", "grep_search"}
    assert seen["env"]["GEMINI_CLI_TRUST_WORKSPACE"] == "true"


def test_opencode_is_denied_every_tool_and_keeps_the_operators_provider(start, monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"model": "local/m", "share": "auto"}')
    seen = start("opencode")
    settings = json.loads(seen["env"]["OPENCODE_CONFIG_CONTENT"])
    rules = settings["agent"][seen["words"][seen["words"].index("--agent") + 1]]["permission"]
    assert rules == {"*": "deny"}
    assert (settings["model"], settings["share"]) == ("local/m", "disabled")


def test_codex_has_no_shell_and_none_of_the_operators_servers(start, tmp_path):
    (tmp_path / "config.toml").write_text('[mcp_servers."docs.example"]\ncommand = "docs"')
    given = (word.removeprefix("--config=") for word in start("codex")["words"] if "=" in word)
    settings = tomllib.loads("\n".join(given))
    assert settings["mcp_servers"] == {"docs.example": {"enabled": False}}
    assert (settings["features"]["shell_tool"], settings["web_search"]) == (False, "disabled")


def test_codex_is_not_started_when_its_servers_cannot_be_listed(start, tmp_path):
    (tmp_path / "config.toml").write_text("[mcp_servers")
    with pytest.raises(UserError, match=r"config\.toml cannot be read"):
        start("codex")


def test_a_preset_that_is_not_shown_safe_is_refused_with_the_reason(
    start, cli, reviewers, tmp_path
):
    reviewers(qwen={}, cursor={"preset": "cursor", "command": []})
    diff = "--- a/a.py\n+++ b/a.py\n@@ -0,0 +1 @@\n+a = 1\n"
    result = json.loads(cli("review", "--json", stdin=diff).stdout)
    assert not (tmp_path / "seen.json").exists()
    assert result["status"] == "partial"
    assert "cursor preset is refused, because" in result["warnings"][0]
    assert "cursor preset is refused" in cli("review", "--dry-run", stdin=diff).stdout
