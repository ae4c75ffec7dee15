import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import ocr_web
from reviews.formats.config import policy_file
from reviews.formats.config.starter_patterns import starters
from reviews.reviewing.operator_file import read_setup

UNSAFE = 'total = eval(request.args["sum"])\n'


@pytest.fixture
def init(run):
    def files(*options, **more):
        written = json.loads(run("init", "--json", *options, **more).out)["files"]
        return {file["what"]: file for file in written}

    return files


def ids_in(text):
    return {pattern.id for pattern in policy_file.parse(text).patterns}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_from_a_subfolder_it_sets_up_a_hook_that_stops_a_bad_commit(git, tmp_path):
    git.commit("Start", {"src/cart.py": "total = 0\n"})
    (programs := tmp_path / "it's bin").mkdir()
    program = programs / "ocr-web"
    program.write_text(f"#!{sys.executable}\nfrom ocr_web.cli import main\nexit(main())\n")
    program.chmod(0o755)
    env = {
        "PATH": os.defpath,
        "PYTHONPATH": str(Path(ocr_web.__file__).parents[1]),
        "OCR_WEB_HOME": str(tmp_path / "data"),
        "OCR_WEB_REVIEWERS": str(tmp_path / "new/reviewers.yaml"),
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    how = {"cwd": git.path / "src", "env": os.environ | env, "capture_output": True, "text": True}
    said = subprocess.run([program, "init"], check=True, **how).stdout
    assert "Wrote the hook" in said
    assert "Set `enabled: true` for a reviewer" in said
    assert not (tmp_path / "data").exists()

    commit = "git", "-c", "user.name=cy", "-c", "user.email=cy@example.com", "commit", "-am", "x"
    git.git("add", "-A")
    subprocess.run(commit, check=True, **how)
    assert (git.path / ".ocr/agent-trace.log").exists()
    assert git.git("status", "--porcelain") == ""
    (git.path / "src/cart.py").write_text(UNSAFE)
    refused = subprocess.run(commit, check=False, **how)
    assert (refused.returncode, "src/cart.py:1  critical" in refused.stderr) == (1, True)


def test_the_reviewers_file_is_private_and_enables_nobody(init):
    path = Path(init()["reviewers file"]["path"])
    assert path.stat().st_mode & 0o077 == 0
    assert {reviewer.enabled for reviewer in read_setup().reviewers.values()} == {False}


def test_a_second_run_and_a_dry_run_change_nothing(init, run, tmp_path):
    before = contents(tmp_path)
    assert {file["action"] for file in init("--dry-run").values()} == {"would write"}
    assert contents(tmp_path) == before
    first = init()
    Path(first["policy"]["path"]).write_text("schema: 1\n")
    Path(first["reviewers file"]["path"]).write_text(
        "reviewers: {c: {enabled: true, command: [c]}}"
    )
    before = contents(tmp_path)
    said = run("init", "--pattern", "focused-test").out
    assert contents(tmp_path) == before
    assert (said.count("Kept the"), "Wrote" in said) == (3, False)
    assert "No pattern was added" in said
    assert "will be sent your changes: c." in said


def test_patterns_follow_the_languages_and_the_options(run, git):
    usual = [starter.pattern for starter in starters() if not starter.is_on_request]
    assert list(policy_file.parse(run("init", "--print-policy").out).patterns) == usual
    git.commit("Start", {"main.go": "package main\n"})
    for_go = ids_in(run("init", "--print-policy").out)
    assert for_go >= {"defer-before-error-check", "merge-conflict-marker"}
    assert not for_go & {"focused-test", "hard-coded-credential"}
    assert ids_in(run("init", "--print-policy", "--no-patterns").out) == set()
    run("init", "--no-patterns", "--pattern", "hard-coded-credential", "--no-hook")
    assert ids_in((git.path / ".ocr/policy.yaml").read_text()) == {"hard-coded-credential"}
    assert not (git.path / ".git/hooks/pre-commit").exists()
    assert len(json.loads(run("init", "--list-patterns", "--json").out)) == len(starters())


def test_bad_input_writes_nothing(run, tmp_path):
    before = contents(tmp_path)
    assert "Did you mean focused-test?" in run("init", "--pattern", "focus-test", status=2).err
    assert "Run init in a git checkout" in run("init", cwd=tmp_path, status=2).err
    assert contents(tmp_path) == before


def test_a_hook_of_ones_own_is_kept_with_advice(init, git):
    (hook := git.path / ".git/hooks/pre-commit").parent.mkdir(exist_ok=True)
    hook.write_text(own := "#!/bin/sh\n# ocr-web review\nmake lint\n")
    assert "run this from your own hook: ocr-web review" in init()["hook"]["detail"]
    assert hook.read_text() == own
    hook.write_text(f"{own}ocr-web review --staged\n")
    assert "until you make it executable" in init()["hook"]["detail"]


def test_a_worktree_gets_its_own_policy_and_the_shared_hook(init, git, tmp_path):
    git.commit("Start")
    git.git("worktree", "add", "-q", other := tmp_path / "other")
    files = init(cwd=other)
    assert Path(files["policy"]["path"]) == other / ".ocr/policy.yaml"
    assert os.access(git.path / ".git/hooks/pre-commit", os.X_OK)


def test_a_hook_in_the_working_tree_names_no_folder_of_this_machine(init, git):
    git.commit("Start", {"src/a.py": ""})
    git.git("config", "core.hooksPath", ".githooks")
    init(cwd=git.path / "src")
    script = (git.path / ".githooks/pre-commit").read_text()
    assert ("exec ocr-web review" in script, "PATH" in script) == (True, False)


@pytest.mark.parametrize(("name", "why"), [("all", "may share it"), (os.devnull, "switched off")])
def test_hooks_that_are_not_the_checkouts_are_left_alone(init, git, tmp_path, name, why):
    (tmp_path / "gitconfig").write_text(f"[core]\nhooksPath = {tmp_path / name}\n")
    hook = init()["hook"]
    assert (hook["action"], why in hook["detail"]) == ("skipped", True)
    assert not (tmp_path / "all").exists()


@pytest.mark.parametrize("is_link", [True, False])
def test_what_cannot_be_written_is_a_failure_and_the_rest_is_done(run, git, tmp_path, is_link):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (git.path / ".ocr").symlink_to(elsewhere) if is_link else (git.path / ".ocr").touch()
    done = run("init", status=2)
    assert done.err == "ocr-web: Could not write the policy.\n"
    assert "Wrote the hook" in done.out
    assert contents(elsewhere) == {}


def test_a_broken_policy_is_pointed_out(run, git):
    git.commit("Start", {".ocr/policy.yaml": "schema: 1\npaterns: []\n"})
    assert "or no review can run: .ocr/policy.yaml: line 2" in run("init").out
