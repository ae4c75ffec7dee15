"""`ocr-web serve` and the other commands as real processes."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from ocr_web.cli import COMMANDS, FAILURE, STANDALONE
from tests.migrated import copy_migrated_database

# The commands that have succeeded in the current test. `tests/plugins/commands.py` reads this.
commands_run = set()


def record(name, action=None):
    """Note a successful run. `action` is the word after the name, which may be a subcommand."""
    commands_run.update({name, f"{name} {action}"})


def eventually(check, seconds=120, pause=0.2):
    """The first true result. The limit only ends a test that would otherwise hang."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(pause)
    return result


def children_of(process):
    """The ids of a server's children, by role."""
    ids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    commands = {int(id): Path(f"/proc/{id}/cmdline").read_text().split("\0") for id in ids}
    return {words[4]: id for id, words in commands.items() if "ocr_web.processes" in words}


def skip_migrating(home):
    """Give a new data folder the database that its first command would take seconds to make."""
    if not (database := Path(home, "db.sqlite3")).exists():
        copy_migrated_database(database)


@contextmanager
def serving(home, token, *args, **env):
    skip_migrating(home)
    with subprocess.Popen(
        [sys.executable, "-m", "ocr_web", "serve", "--port", "0", *map(str, args)],
        env=os.environ | {"OCR_WEB_HOME": str(home)} | env,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            record("serve")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(
                base_url=address, headers=headers, timeout=60, trust_env=False
            ) as http:
                yield process, http
        finally:
            process.terminate()


def runner(folder, home):
    def run(*args, stdin=None, status=0, cwd=folder, **env):
        name = args[0] if args else None
        if name in COMMANDS and COMMANDS[name][0] != STANDALONE:
            skip_migrating(home)
        done = subprocess.run(
            [sys.executable, "-m", "ocr_web", *map(str, args)],
            env=os.environ | {"OCR_WEB_HOME": str(home)} | env,
            cwd=cwd,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        if status != FAILURE and not {"-h", "--help"} & {*args}:
            record(*args[:2] or ["--help"])
        return done

    return run
