"""Django's SQLite backend, changed so that a long import cannot starve other writers.

SQLite has no queue for its write lock. A waiting writer retries every tenth of a second, so it
seldom hits the gap between two batches of an import. Here a writer first takes a file lock, called
the turnstile, and holds it until it has the write lock. The importer needs the turnstile for its
next batch, so the writer that was waiting goes first.
"""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import OperationalError
from django.db.backends.sqlite3 import base

POLL_SECONDS = 0.005
_TAKES_THE_LOCK = "BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE"


class DatabaseWrapper(base.DatabaseWrapper):
    """A SQLite connection that takes the turnstile before each statement that starts a write."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self.connection.in_transaction or not sql.startswith(_TAKES_THE_LOCK):
            return execute(sql, *rest)
        with self._turnstile():
            return execute(sql, *rest)

    @contextmanager
    def _turnstile(self) -> Iterator[None]:
        """Hold the turnstile. It is a lock on the data folder, since a full disk has no room for a
        file.
        """
        [milliseconds] = self.connection.execute("PRAGMA busy_timeout").fetchone()
        deadline = time.monotonic() + milliseconds / 1000
        folder = os.open(settings.HOME, os.O_RDONLY)
        try:
            while not _try_to_lock(folder):
                if time.monotonic() > deadline:
                    raise OperationalError("database is locked")
                time.sleep(POLL_SECONDS)
            yield
        finally:
            # Closing is not enough while a child that is being started shares the descriptor.
            fcntl.flock(folder, fcntl.LOCK_UN)
            os.close(folder)


def _try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
