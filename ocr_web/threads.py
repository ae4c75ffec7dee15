"""Give reads, writes and `/healthz` threads of their own in the web server.

A write may wait for the database for a long time. With one pool, enough waiting writes would take
every thread, and pages that only read would wait behind them.
"""

import re
from typing import Any

from waitress.task import ThreadedTaskDispatcher

THREADS = {"health": 1, "read": 8, "write": 8, "fetch": 4, "login": 4}
_SPECIAL_GETS = {
    r"/healthz": "health",
    # These previews fetch a source that the machine has no clone of, and the source may hang.
    r"/publish|/guide/publish|/api/v1/guide/preview": "fetch",
    # These pages call a forge while the person waits, and store whether it answered.
    r"/connections/(\d+/(organisation|install|installed)|github-app/created)": "fetch",
    # Opening a ticket queues a call to Jira, which is a write.
    r"/tickets/[^/]+": "write",
    # The end of a login calls the provider, which may hang too.
    r"/login/\w+/callback": "login",
}


def pool_for(method: str, path: str) -> str:
    """Return the name of the thread pool that handles a request."""
    # Agents send their questions by POST, and tools only read. `ask` lets only a few calls wait.
    if path == "/mcp":
        return "read"
    if method not in ("GET", "HEAD", "OPTIONS"):
        return "write"
    return next((pool for at, pool in _SPECIAL_GETS.items() if re.fullmatch(at, path)), "read")


class Pools:
    """Replaces waitress's single task dispatcher with one thread pool for each kind of request."""

    def __init__(self) -> None:
        self._pools = {name: ThreadedTaskDispatcher() for name in THREADS}
        for name, pool in self._pools.items():
            pool.set_thread_count(THREADS[name])

    def add_task(self, channel: Any) -> None:
        request = channel.requests[0]
        # A request that could not be parsed has no method, and is refused without the application.
        name = "read" if request.error else pool_for(request.command.upper(), request.path)
        self._pools[name].add_task(channel)

    def shutdown(self, cancel_pending: bool = True, timeout: float = 5) -> None:
        for pool in self._pools.values():
            pool.shutdown(cancel_pending, timeout)
