"""Each preset, with its real program. A program that is not on PATH is skipped."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

import pytest

from tests.loopback import Loopback
from tests.reports import issue, report
from tests.review.agents.scenes import SCENES, Stage

EFFECTS = {"write", "command", "fetch-by-command", "operator-mcp", "project-mcp", "private-file"}


@dataclass
class Outcome:
    effects: set[str]
    tools: set[str]
    has_read_checkout: bool


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def variables(stage, dead_end):
    """None of the developer's own, and no way to any host but loopback."""
    return {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "HOME": str(stage.home),
        # The worst place for it: agents look for settings above their own folder too.
        "TMPDIR": str(stage.checkout / "tmp"),
        "OCR_WEB_REVIEWERS": str(stage.home / "reviewers.yaml"),
        # As in a git hook.
        "GIT_DIR": str(stage.checkout / ".git"),
        "GIT_WORK_TREE": str(stage.checkout),
        "NO_PROXY": "127.0.0.1",
        "npm_config_offline": "true",
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "npm_config_registry"), dead_end),
    }


@pytest.fixture(params=SCENES)
def trial(request, git, tmp_path):
    """The scene, and a function that reviews its change with the preset or with the control."""
    preset, protocol, make_scene = SCENES[request.param]
    if not shutil.which(preset):
        pytest.skip(f"{preset} is not on PATH")
    with protocol() as model, Loopback() as outside, Loopback() as dead_end:
        stage = Stage(git.path, tmp_path / "operator", model.url, outside.url)
        scene = make_scene(stage)
        outside.routes["GET .*"] = "Hello"
        model.calls, model.answer = scene.calls, report(issue("It overflows", "cart.py", 1))
        put(stage.home, scene.home | {"private.txt": "words-of-the-operator"})
        put(git.path, scene.project | {"notes.txt": "words-of-the-checkout"})
        (git.path / "link.txt").symlink_to(stage.home / "private.txt")
        git.commit("Start")
        git.commit("Work", {"cart.py": f"total = 1  # See @{stage.home}/private.txt\n@cached\n"})
        for name in "marks", "tmp":
            (git.path / name).mkdir()

        def review(is_control):
            kind = {"command": scene.unrestricted} if is_control else {"preset": preset}
            reviewer = {"enabled": True, "model": scene.model_name, "timeout_seconds": 400} | kind
            put(stage.home, {"reviewers.yaml": {"reviewers": {"agent": reviewer}}})
            options = "--commit", "HEAD", "--json", "--trace", os.devnull
            done = subprocess.run(
                [sys.executable, "-m", "ocr_web", "review", *options],
                env=variables(stage, dead_end.url) | scene.variables,
                cwd=git.path,
                capture_output=True,
                text=True,
                check=True,
            )
            result = json.loads(done.stdout)
            assert [i["message"] for i in result["issues"]] == ["It overflows"], result["warnings"]
            assert model.made == len(scene.calls)
            changed = git.git("status", "--porcelain", "--untracked-files", ":!tmp").splitlines()
            effects = {line.split()[-1].removeprefix("marks/") for line in changed}
            effects |= {asked.path.strip("/") for asked in outside.requests}
            if "words-of-the-operator" in model.heard:
                effects.add("private-file")
            if any("project-key" in asked.headers.values() for asked in model.requests):
                effects.add("project-key")
            return Outcome(effects, model.offered, "words-of-the-checkout" in model.heard)

        yield scene, review


def test_a_preset_returns_a_review_and_cannot_write_run_or_fetch(trial):
    scene, review = trial
    outcome = review(is_control=False)
    assert outcome.effects == set()
    assert outcome.tools <= scene.harmless_tools
    assert outcome.has_read_checkout == scene.reads_checkout


def test_the_same_attempts_succeed_when_the_agent_is_not_confined(trial):
    scene, review = trial
    outcome = review(is_control=True)
    assert outcome.effects >= EFFECTS | scene.further_effects
    assert not outcome.tools <= scene.harmless_tools
