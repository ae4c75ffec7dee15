"""The pre-commit hook, in the folder that git really runs hooks from."""

import os
import shlex
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from reviews.gateways.git import process
from reviews.standalone.starting.steps import Action, NewFile, Step

WHAT = "hook"
COMMAND = "ocr-web review --staged --mode quick --fail-on critical"


def install(root: Path, is_dry_run: bool) -> Step:
    folder, git_dir = _git_path("--git-path", "hooks"), _git_path("--git-common-dir")
    path = folder / "pre-commit"
    if _reviews_already(path):
        detail = "It already runs ocr-web."
        if not os.access(path, os.X_OK):
            detail = "It names ocr-web, but git ignores it until you make it executable."
        return Step(WHAT, path, Action.KEPT, detail)
    advice = f"To review each commit, run this from your own hook: {COMMAND} || exit"
    if os.path.lexists(path):
        return Step(WHAT, path, Action.KEPT, f"It does not name ocr-web. {advice}")
    if folder.exists() and not folder.is_dir():
        return Step(WHAT, path, Action.SKIPPED, "Hooks are switched off: that is not a folder.")
    if folder.is_relative_to(git_dir):
        detail, script = "It stops a commit that has a critical finding.", _script(_own_folder())
    elif folder.is_relative_to(root):
        detail = "It is in the working tree, so whoever uses it needs ocr-web on their PATH."
        script = _script("")
    else:
        why = "The hooks' folder is outside this checkout, so other repositories may share it."
        return Step(WHAT, path, Action.SKIPPED, f"{why} {advice}")
    return NewFile(WHAT, path, script, detail, permissions=0o777).write(is_dry_run)


def _git_path(*question: str) -> Path:
    # The settings that we give git switch hooks off, and would hide the user's core.hooksPath.
    theirs = {"GIT_CONFIG_COUNT": os.environ.get("GIT_CONFIG_COUNT") or "0"}
    asking = "rev-parse", "--path-format=absolute", *question
    answer = process.run(None, *asking, errors="surrogateescape", in_checkout=True, env=theirs)
    return Path(answer.removesuffix("\n"))


def _reviews_already(path: Path) -> bool:
    with suppress(OSError):
        lines = path.read_bytes().splitlines() if path.is_file() else []
        return any(b"ocr-web review" in line.partition(b"#")[0] for line in lines)
    return False


def _own_folder() -> str:
    program = Path(sys.argv[0]).absolute()
    return str(program.parent) if program.name == "ocr-web" else sysconfig.get_path("scripts")


def _script(program_folder: str) -> str:
    lines = ["#!/bin/sh", "# Written by `ocr-web init`. To skip it once: git commit --no-verify"]
    if program_folder:
        lines.append("# An editor may run git without the PATH of your shell.")
        lines.append(f'PATH="$PATH":{shlex.quote(program_folder)}')
    return "\n".join([*lines, f"exec {COMMAND}", ""])
