"""Run git: no prompts, no inherited repository, safe transports only, and a time limit."""

import os
import re
import signal
import subprocess
import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from reviews.domain.errors import UserError
from reviews.domain.redaction import redact
from reviews.domain.sources import TRANSPORTS
from reviews.gateways.waiting import waiting

TIME_LIMIT_SECONDS = 3600
_REFUSED = re.compile(r"wants a valid token|returned error: (?:30\d|40[13])|' not found")

# A hook or `git rebase -x` sets these, and they would turn our commands on the user's repository.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
)

_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "color.ui": "never",
    "log.showSignature": "false",
    "diff.submodule": "short",
    "diff.suppressBlankEmpty": "false",
    "log.showRoot": "true",
    # Commits that a force-push orphaned still hold the code that findings point at.
    "gc.pruneExpire": "never",
    "gc.autoDetach": "false",
    # By default git maps a whole pack into memory, however large.
    "core.packedGitWindowSize": "32m",
    "core.packedGitLimit": "192m",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
}


class GitError(UserError):
    """A git command failed."""


@dataclass(frozen=True)
class Remote:
    """The URL or path of a git source, with the token to use for it."""

    location: str
    token: str = field(default="", repr=False)
    is_borrowed: bool = False
    """The token is the API connection's. If git is refused with it, git is retried without it."""

    @property
    def config(self) -> dict[str, str]:
        """Git settings that send the token. They keep it out of arguments, files and redirects."""
        if not self.token or not self.location.startswith(("https://", "http://")):
            return {}
        # GitHub, GitLab and Gitea take any user name with a token. Other hosts need `user:token`.
        login = self.token if ":" in self.token else f"x-access-token:{self.token}"
        return {
            "http.extraHeader": f"Authorization: Basic {b64encode(login.encode()).decode()}",
            "http.followRedirects": "false",
            "credential.helper": "",
        }


def _environment(config: Mapping[str, str]) -> dict[str, str]:
    env = {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "GCM_INTERACTIVE": "never",
        "SSH_ASKPASS_REQUIRE": "never",
        "GIT_ALLOW_PROTOCOL": ":".join(TRANSPORTS),
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
    }
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    for index, (key, value) in enumerate(config.items(), first):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env | {"GIT_CONFIG_COUNT": str(first + len(config))}


@contextmanager
def stream(
    git_dir: Path | None,
    *args: str,
    lines: Iterable[str] = (),
    remote: Remote | None = None,
    data: bytes = b"",
    env: Mapping[str, str] | None = None,
    in_checkout: bool = False,
    seconds: float = TIME_LIMIT_SECONDS,
    also_fine: int = 0,
) -> Iterator[IO[bytes]]:
    """Run git and stream its output. If git fails, the error is raised on leaving the block."""
    # Importing GitPython runs `git version`, which commands that only read the database can skip.
    from git import Git

    command = ["git", *([f"--git-dir={git_dir}"] if git_dir else []), *args]
    # GitPython can add variables but cannot remove them.
    if inherited := [name for name in _INHERITED if name in os.environ and not in_checkout]:
        command = ["env", *(f"-u{name}" for name in inherited), *command]
    env = _environment(_CONFIG | (remote.config if remote else {})) | dict(env or {})
    with TemporaryFile() as given:
        given.writelines(f"{line}\n".encode() for line in lines)
        given.write(data)
        given.seek(0)
        # In a session of its own, ssh has no terminal to prompt on, and one signal ends it all.
        handle = Git().execute(
            command, istream=given, as_process=True, env=env, start_new_session=True
        )
    process = handle.proc
    assert process and process.stdout and process.stderr
    errors, complaints = process.stderr, list[bytes]()
    drain = threading.Thread(target=lambda: complaints.append(errors.read()), daemon=True)
    timer = threading.Timer(seconds, _end, [process])
    timer.daemon = True
    drain.start()
    timer.start()
    try:
        yield process.stdout
        process.stdout.read()
        status = process.wait()
    finally:
        timer.cancel()
        _end(process)
        drain.join(5)
    if status not in (0, also_fine):
        raise GitError(_explain(args[0], status, b"".join(complaints), seconds))


def run(git_dir: Path | None, *args: str, errors: str = "replace", **options: Any) -> str:
    """Run git and return its output as text. It takes the options of `stream`."""
    try:
        return _output(git_dir, args, errors, options)
    except GitError as error:
        remote = options.get("remote")
        if remote and remote.is_borrowed and _REFUSED.search(str(error)):
            # The repository may be public, or this machine may have credentials of its own.
            with suppress(GitError):
                return _output(git_dir, args, errors, options | {"remote": Remote(remote.location)})
        raise


def _output(
    git_dir: Path | None, args: tuple[str, ...], errors: str, options: dict[str, Any]
) -> str:
    calling = waiting() if options.get("remote") else nullcontext()
    with calling, stream(git_dir, *args, **options) as output:
        return output.read().decode(errors=errors)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _explain(verb: str, status: int, stderr: bytes, seconds: float) -> str:
    if status == -signal.SIGTERM:
        return f"git {verb} was stopped: it may take {seconds:g} seconds, and gave no answer."
    said = " ".join(stderr.decode(errors="replace").split())[-600:]
    if "could not read Username" in said or "Authentication failed" in said:
        said = "the server wants a valid token. Set one on the source's page."
    return f"git {verb} failed: {redact(said.removeprefix('fatal: '))}"
