"""Runs the tutorial's commands as they are written, in two shells, as its reader does."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
TEXT = (ROOT / "docs/tutorial.md").read_text()


def section(step):
    return re.search(rf"(?ms)^## {step}\. .*?(?=^## )", TEXT)[0]


def blocks(step, language="sh"):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", section(step))


class SecondTerminal:
    """One shell, so that a `cd` or an `export` holds for the steps after it."""

    def __init__(self, shell):
        self._shell = shell

    def run(self, commands):
        self._shell.stdin.write(f"{commands}\necho END-OF-STEP\n")
        self._shell.stdin.flush()
        printed = ""
        while (line := self._shell.stdout.readline()) != "END-OF-STEP\n":
            assert line, f"A command failed:\n{commands}\n{printed}"
            printed += line
        return printed

    def step(self, number):
        [commands] = blocks(number)
        return self.run(commands)


def _installed_clone(folder):
    """Stands in for a clone in which `make run` has installed everything already."""
    (folder / ".venv").mkdir(parents=True)
    for name in "Makefile", "pyproject.toml", "constraints.txt":
        (folder / name).symlink_to(ROOT / name)
    (folder / ".venv/bin").symlink_to(Path(sys.executable).parent)
    (folder / ".venv/.run").touch()
    return folder


@contextmanager
def first_step(home):
    """Gives the link that creates the admin, and the second terminal."""
    start, prepare = blocks(1)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "VENV"))}
    options = {
        "cwd": _installed_clone(home / "ocr-web"),
        "env": inherited | {"HOME": str(home), "PORT": "0"},
        "stdout": subprocess.PIPE,
        "text": True,
    }
    with subprocess.Popen(["bash", "-ec", start], start_new_session=True, **options) as server:
        try:
            links = (re.search(r"http://\S+/join/\S+", line) for line in server.stdout)
            link = next(filter(None, links))[0]
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.STDOUT}
            with subprocess.Popen(["bash", "-e"], **options, **pipes) as shell:
                terminal = SecondTerminal(shell)
                terminal.run(prepare)
                yield link, terminal
        finally:
            os.killpg(server.pid, signal.SIGINT)
