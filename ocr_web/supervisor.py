"""Keep child processes running until told to stop."""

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
        """A job that is cut short loses nothing: its lease runs out and it is run again."""
        if process := self.process:
            try:
                process.wait(wait)
            except subprocess.TimeoutExpired:
                process.kill()
            process.communicate()
        self.process = None


def supervise(children: Sequence[Child], report: Callable[[str], None]) -> None:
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
    """Replace this process by one that only supervises, and so has none of Django in memory."""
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
