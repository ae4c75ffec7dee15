"""Start a thread for each job that has a free slot, and for each service with calls in the outbox.

The dispatcher's own thread never writes to the database or calls another machine, so it is never
blocked.
"""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.db import connection

from reviews.gateways.waiting import watched_by
from reviews.models import Job
from reviews.organisations import following
from reviews.services import outbox, worker
from reviews.services.changes import update_followers
from reviews.services.lanes.choosing import seat_next
from reviews.services.lanes.seats import PATIENCE_SECONDS, Seat, Seats
from reviews.services.links.deliver import deliver_to

log = logging.getLogger(__name__)

# How long to wait before retrying work that could not be started.
RETRY_SECONDS = 1.0


class Dispatcher:
    """A worker process's loop, which starts threads for due work whenever it is woken."""

    def __init__(self) -> None:
        self._lanes = [Seats(lane, settings.PARALLEL_JOBS) for lane in Job.Lane.values]
        self._woken, self._changed = threading.Event(), threading.Event()
        self._is_stopping = False
        self._retry_at: dict[int, float] = {}
        self._delivering: set[int] = set()
        self._looking: set[int] = set()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        self._spawn(self._dispatch)
        self._spawn(self._follow)
        self.wake()

    def wake(self) -> None:
        self._woken.set()

    def has_room_in(self, lane: str) -> bool:
        return all(seats.has_room() for seats in self._lanes if seats.lane == lane)

    def stop(self) -> None:
        """Start nothing more, and wait for what is running."""
        self._is_stopping = True
        self._woken.set()
        self._changed.set()
        while alive := [thread for thread in self._threads if thread.is_alive()]:
            alive[0].join()

    def _spawn(self, work: Callable[[], None]) -> None:
        thread = threading.Thread(target=_guarded, args=[work], daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def _dispatch(self) -> None:
        unseen: list[Seats] = []
        while not self._is_stopping:
            # `unseen` holds the lanes that were full. A slot also frees up when a job starts to
            # wait or has run for long, which wakes nobody, so those lanes are polled.
            is_busy = any(seats.taken() for seats in self._lanes)
            pause = RETRY_SECONDS if is_busy else None
            if unseen:
                pause = PATIENCE_SECONDS / 2
            is_news = self._woken.wait(pause)
            if is_news:
                self._woken.clear()
            try:
                if is_news or not unseen:
                    unseen = self._lanes
                    self._start_deliveries()
                    self._start_looking()
                unseen = [seats for seats in unseen if not self._fill(seats)]
            except Exception as error:
                log.warning("No job can be started yet: %s", error)
                connection.close()
                time.sleep(RETRY_SECONDS)
                self.wake()

    def _fill(self, seats: Seats) -> bool:
        """Start the lane's jobs while it has free slots. Return False if it filled up first."""
        while seats.has_room() and not self._is_stopping:
            now = time.monotonic()
            for pk, at in list(self._retry_at.items()):
                if at < now:
                    del self._retry_at[pk]
            seated = [seat.job.pk for lane in self._lanes for seat in lane.taken()]
            if not (seat := seat_next(seats, [*seated, *self._retry_at])):
                return True
            self._spawn(partial(self._run, seats, seat))
        return False

    def _run(self, seats: Seats, seat: Seat) -> None:
        has_run = False
        try:
            with watched_by(partial(seats.away, seat)):
                # The index has one writer, and only a bulk job can afford to wait for it.
                has_run = worker.run(seat.job, then_index=seats.lane == Job.Lane.BULK)
        finally:
            if has_run:
                self._changed.set()
            else:
                self._retry_at[seat.job.pk] = time.monotonic() + RETRY_SECONDS
                _later(self.wake)
            seats.leave(seat)
            self.wake()

    def _start_deliveries(self) -> None:
        for recipient in set(outbox.recipients()) - self._delivering:
            self._delivering.add(recipient)
            self._spawn(partial(self._deliver, recipient))

    def _deliver(self, recipient: int) -> None:
        is_up = False
        try:
            is_up = deliver_to(recipient)
        finally:
            self._changed.set()
            if not is_up:
                time.sleep(RETRY_SECONDS)
            self._delivering.discard(recipient)
            # A call may have been queued just as this thread found none.
            if is_up:
                self.wake()

    def _start_looking(self) -> None:
        """Check followed organisations for new repositories. A `Job` needs a repository, so this is
        not one.
        """
        for connection_id in {one.connection_id for one in following.due()} - self._looking:
            self._looking.add(connection_id)
            self._spawn(partial(self._look, connection_id))

    def _look(self, connection_id: int) -> None:
        try:
            for organisation in following.due().filter(connection=connection_id):
                following.look_if_due(organisation.pk)
        finally:
            self._looking.discard(connection_id)

    def _follow(self) -> None:
        """Update the search index and other caches whenever a job has changed something."""
        while self._changed.wait() and not self._is_stopping:
            self._changed.clear()
            _guarded(update_followers)


def _later(call: Callable[[], None]) -> None:
    timer = threading.Timer(1.1 * RETRY_SECONDS, call)
    timer.daemon = True
    timer.start()


def _guarded(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception:
        log.exception("Background work failed, and will be tried again")
    finally:
        connection.close()


_running: list[Dispatcher] = []


def start() -> None:
    """Start a dispatcher in this process."""
    _running.append(dispatcher := Dispatcher())
    dispatcher.start()


def has_room_for_bulk_work() -> bool:
    """Return whether the bulk lane has a free slot. Work that is not a job waits for this."""
    return all(dispatcher.has_room_in(Job.Lane.BULK) for dispatcher in _running)


def wake() -> bool:
    """Make this process's dispatcher look for work. Return False if the process has none."""
    for dispatcher in _running:
        dispatcher.wake()
    return bool(_running)
