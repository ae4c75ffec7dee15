"""Start the child processes of `serve`, restart any that die, and stop them all on a signal."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn

GRACE_SECONDS = 3
LONGEST_PAUSE_SECONDS = 30


@dataclass
class Child:
    """One supervised process, with the state that delays its restart after repeated crashes."""

    role: str
    descriptors: tuple[int, ...] = ()
    process: "subprocess.Popen[bytes] | None" = None
    started_at: float = 0
    start_at: float = 0
    pause: float = 0.25
    arguments: tuple[str, ...] = ()

    def start(self) -> None:
        # -P keeps the working folder, which may hold a package named `reviews`, off the path.
        command = [sys.executable, "-P", "-m", "ocr_web.processes", self.role]
        self.process = subprocess.Popen(
            [*command, *map(str, self.descriptors), *self.arguments],
            stdin=subprocess.PIPE,
            pass_fds=self.descriptors,
            # Ctrl-C then reaches only the parent, which stops the children in order.
            start_new_session=True,
        )
        self.started_at = time.monotonic()

    def tend(self, report: Callable[[str], None]) -> None:
        """Start the process if it is due.

        The delay before a restart doubles with each quick crash.
        """
        now = time.monotonic()
        if self.process and (status := self.process.poll()) is not None:
            report(f"The {self.role} process ended with status {status}; starting it again.")
            self.stop(0)
            ran_well = now - self.started_at > LONGEST_PAUSE_SECONDS
            self.pause = 0.5 if ran_well else min(2 * self.pause, LONGEST_PAUSE_SECONDS)
            self.start_at = now + self.pause
        if self.process is None and now >= self.start_at:
            self.start()

    def stop(self, wait: float) -> None:
        """Wait up to `wait` seconds for the process to exit, and then kill it.

        A killed job is not lost. Its lease expires, and a worker runs it again.
        """
        if process := self.process:
            try:
                process.wait(wait)
            except subprocess.TimeoutExpired:
                process.kill()
            process.communicate()
        self.process = None


def supervise(children: Sequence[Child], report: Callable[[str], None]) -> None:
    """Keep the children running until SIGINT, SIGTERM or SIGHUP arrives."""
    stopping = threading.Event()
    for name in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(name, lambda *_: stopping.set())
    try:
        while not stopping.is_set():
            for child in children:
                child.tend(report)
            time.sleep(0.1)
    finally:
        for child in children:
            if child.process:
                child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            child.stop(max(0, deadline - time.monotonic()))


def become_supervisor(children: Sequence[Child]) -> NoReturn:
    """Replace this process with one that only supervises, to free the memory that Django took."""
    for child in children:
        for descriptor in child.descriptors:
            os.set_inheritable(descriptor, True)
    plan = json.dumps([(child.role, child.descriptors, child.arguments) for child in children])
    sys.stdout.flush()
    sys.stderr.flush()
    os.execv(sys.executable, [sys.executable, "-P", "-m", "ocr_web.supervisor", plan])


if __name__ == "__main__":
    supervise(
        [
            Child(role, tuple(descriptors), arguments=tuple(arguments))
            for role, descriptors, arguments in json.loads(sys.argv[1])
        ],
        lambda message: print(message, file=sys.stderr, flush=True),
    )
