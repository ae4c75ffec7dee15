"""Django's SQLite backend, with writers that take turns.

SQLite has no queue for its write lock. A waiting writer looks again every tenth of a second, and
so seldom finds the gap between two batches of a long import. Here a writer first takes a turnstile,
and keeps it until it has the write lock. The importer needs the turnstile for its next batch, so
whoever was waiting goes first.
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
        """The data folder itself is locked, because a full disk has no room for a lock file."""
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
