"""Locks that stop a job from running twice, even if its lease has expired.

Renewing a lease needs a database write, which a busy database or interpreter can delay. These locks
need no renewal. The operating system and PostgreSQL hold them until the process ends.
"""

import fcntl
import hashlib
import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from django.conf import settings
from django.db import Error, connection

from reviews.gateways.waiting import waiting
from reviews.models import Job

LOOK_AGAIN_SECONDS = 0.05
# PostgreSQL would otherwise keep the locks of a machine that lost power for two hours.
_NOTICE_A_DEAD_MACHINE = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
)


class _ByteLocks:
    """Locks on single bytes of one empty file, so that jobs leave no lock files behind.

    Such a lock belongs to the process, and ends when any of its descriptors for the file is
    closed. So the threads share one descriptor, and keep their own list of what is taken.
    """

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._taken: set[int] = set()
        self._file: int | None = None

    def take(self, offset: int) -> bool:
        with self._guard:
            if offset in self._taken:
                return False
            if self._file is None:
                (folder := settings.HOME / "locks").mkdir(exist_ok=True)
                self._file = os.open(folder / "jobs.lock", os.O_RDWR | os.O_CREAT, 0o600)
            with suppress(BlockingIOError, PermissionError):
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, offset)
                self._taken.add(offset)
            self._close_if_unused()
            return offset in self._taken

    def release(self, offset: int) -> None:
        with self._guard:
            assert self._file is not None
            fcntl.lockf(self._file, fcntl.LOCK_UN, 1, offset)
            self._taken.remove(offset)
            self._close_if_unused()

    def _close_if_unused(self) -> None:
        if self._file is not None and not self._taken:
            os.close(self._file)
            self._file = None


_on_this_machine = _ByteLocks()


def holding(job: Job) -> AbstractContextManager[bool]:
    """Try to lock this job, without waiting.

    Yields False if a live worker is doing the same work.
    """
    return _trying(f"{job.repo_id} {job.kind} {job.subject}")


@contextmanager
def one_of(*names: str) -> Iterator[None]:
    """Wait until any of the named locks is free, and hold it. The locks are not reentrant."""
    with ExitStack() as held:
        with waiting():
            while not any(_take(name, held) for name in names):
                time.sleep(LOOK_AGAIN_SECONDS)
        yield


def _take(name: str, held: ExitStack) -> bool:
    with ExitStack() as attempt:
        if is_held := attempt.enter_context(_trying(name)):
            held.push(attempt.pop_all())
        return is_held


@contextmanager
def _trying(name: str) -> Iterator[bool]:
    key = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
    if not _on_this_machine.take(key):
        yield False
        return
    try:
        with _on_every_machine(key) as is_held:
            yield is_held
    finally:
        _on_this_machine.release(key)


@contextmanager
def _on_every_machine(key: int) -> Iterator[bool]:
    if connection.vendor != "postgresql":
        yield True
        return
    with connection.cursor() as cursor:
        cursor.execute(_NOTICE_A_DEAD_MACHINE)
        cursor.execute("SELECT pg_try_advisory_lock(%s::bigint)", [key])
        [is_held] = cursor.fetchone()
    try:
        yield is_held
    finally:
        if is_held:
            # If the connection was lost, the lock has already been released.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s::bigint)", [key])
