"""Run a command-line agent as a subprocess, with a timeout and without ocr-web's secrets."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_SOURCE_BYTES
from reviews.domain.redaction import redact
from reviews.domain.review.reviewers import PROMPT

# An agent can be talked into printing its environment.
_WITHHELD = "OCR_", "DATABASE_URL", "CELERY_BROKER_URL"


def ask(
    arguments: Sequence[str],
    prompt: str,
    folder: Path,
    seconds: float,
    variables: Mapping[str, str | None] | None = None,
) -> str:
    """Run the command with the prompt, and return what it printed.

    No shell is used, and any process that it starts is killed when it ends. `variables` are added
    to its environment, and a variable whose value is None is removed.
    """
    # The space keeps a prompt from passing for an option.
    command = [f" {prompt}" if word == PROMPT else word for word in arguments]
    # Some agents take their folder from PWD, and not from the system.
    wanted = {**os.environ, "PWD": str(folder.absolute()), **(variables or {})}
    env = {
        n: value for n, value in wanted.items() if value is not None and not n.startswith(_WITHHELD)
    }
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(b"" if PROMPT in arguments else prompt.encode())
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env=env,
                start_new_session=True,
            )
        except OSError as error:
            raise UserError(f"{arguments[0]} cannot be started: {error.strerror}.") from error
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise UserError(f"{arguments[0]} did not answer in time.") from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        (stream := errors if status else output).seek(0)
        said = stream.read(MAX_SOURCE_BYTES).decode(errors="replace")
    if status:
        last = " ".join(redact(said).split())[-300:]
        raise UserError(f"{arguments[0]} ended with status {status}. {last}".strip())
    return said
