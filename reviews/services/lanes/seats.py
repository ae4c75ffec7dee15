"""Limit how many of a lane's jobs run at once.

A job that is waiting for a remote does not count.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import connection

from reviews.models import Job, Repository

# A job that has waited this long for another machine makes room for the next job.
PATIENCE_SECONDS = 0.1
# In the quick lane, so does a job that has worked this long.
QUICK_SECONDS = 1.0
# With such long jobs, the quick lane runs at most this many times its usual number.
STRETCH = 3
# Each waiting job keeps a thread, and on PostgreSQL a connection.
MAX_WAITING = 24
MAX_WAITING_FOR_ONE_HOST = 16


@dataclass(eq=False)
class Seat:
    """The slot that one running job occupies in its lane."""

    job: Job
    repo: Repository
    is_large: bool = False
    """Whether the job reads a large file, which takes long and needs much memory."""
    taken_at: float = field(default_factory=time.monotonic)
    waiting_since: float | None = None
    is_returning: bool = False

    @property
    def is_waiting(self) -> bool:
        since = self.waiting_since
        return since is not None and time.monotonic() - since > PATIENCE_SECONDS

    @property
    def is_long(self) -> bool:
        return self.is_large or time.monotonic() - self.taken_at > QUICK_SECONDS


class Seats:
    """The slots of one lane in one worker."""

    def __init__(self, lane: str, size: int) -> None:
        self.lane, self.size = lane, size
        self._most = STRETCH * size if lane == Job.Lane.QUICK else size
        self._seats: list[Seat] = []
        self._changed = threading.Condition()

    def taken(self) -> list[Seat]:
        with self._changed:
            return list(self._seats)

    def waiting(self) -> list[Seat]:
        return [seat for seat in self.taken() if seat.is_waiting]

    def _working(self) -> list[Seat]:
        return [seat for seat in self.taken() if not seat.is_waiting]

    def has_room(self) -> bool:
        """Return whether a new job can start. A job that is resuming after a wait has priority."""
        busy = [seat for seat in self.taken() if seat.is_returning or not seat.is_waiting]
        return len(busy) < self._most and sum(not seat.is_long for seat in busy) < self.size

    def has_room_for_large(self) -> bool:
        return sum(seat.is_large for seat in self._working()) < self.size

    def take(self, job: Job, is_large: bool = False) -> Seat:
        with self._changed:
            self._seats.append(seat := Seat(job, job.repo, is_large))
        return seat

    def leave(self, seat: Seat) -> None:
        with self._changed:
            self._seats.remove(seat)
            self._changed.notify_all()

    @contextmanager
    def away(self, seat: Seat) -> Iterator[None]:
        """Free the job's slot while it waits. Afterwards, block until a slot is available again."""
        seat.waiting_since = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                seat.is_returning = True
                # Never block in a transaction: the running jobs may be waiting for its locks.
                while seat.is_waiting and not connection.in_atomic_block and self._is_full():
                    self._changed.wait(PATIENCE_SECONDS)
                seat.waiting_since, seat.is_returning = None, False

    def _is_full(self) -> bool:
        return len(self._working()) >= self._most
