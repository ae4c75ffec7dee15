"""Mark the times when a job only waits for another machine, so its worker can start other jobs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Watcher = Callable[[], AbstractContextManager[object]]

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=nullcontext)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Call `watcher()` as a context manager around each `waiting()` block in this thread."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def waiting() -> Iterator[None]:
    """Put this around a call to another machine, or a wait for a lock that such a call may hold."""
    # A wait inside another, such as fetching a token for a request, is part of the outer one.
    with _watcher.get()(), watched_by(nullcontext):
        yield
