"""Say when a thread is only waiting for someone else, so that a worker can start other work."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Watcher = Callable[[], AbstractContextManager[object]]

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=nullcontext)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Run each of this thread's waits inside `watcher()`."""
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
