import socket
import threading
from contextlib import suppress

import pytest

from reviews.services import jobs, worker
from reviews.services.lanes.dispatcher import Dispatcher


class Silent:
    """A server that accepts connections and never answers, until it is closed."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(0.05)
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.callers, self.is_open = [], True
        self.thread = threading.Thread(target=self.accept)
        self.thread.start()

    def accept(self):
        while self.is_open:
            with suppress(TimeoutError):
                self.callers.append(self.listener.accept()[0])

    def close(self):
        self.is_open = False
        self.thread.join()
        for end in self.listener, *self.callers:
            end.close()


@pytest.fixture
def lanes(transactional_db, monkeypatch):
    """A worker with lanes in this process, woken as the broker would wake it."""
    dispatcher = Dispatcher()
    monkeypatch.setattr(jobs, "wake_worker", dispatcher.wake)
    dispatcher.start()
    yield dispatcher
    dispatcher.stop()


@pytest.fixture
def silent(lanes):
    server = Silent()
    yield server
    server.close()


@pytest.fixture
def endless(lanes, monkeypatch):
    """Makes jobs of one kind work until the test ends. Gives the repositories that were begun."""
    over = threading.Event()

    def make(kind):
        begun = []

        def work(repo, progress):
            begun.append(repo.name)
            over.wait()

        monkeypatch.setitem(worker.WORK, kind, work)
        return begun

    yield make
    over.set()
