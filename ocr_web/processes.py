"""The entry point of each child process that `ocr-web serve` starts.

Usage: `python -m ocr_web.processes web FD | worker [beat] | beat`. With the further argument
`vectors`, a web or worker process also computes this machine's vectors for search by meaning.
"""

import gc
import logging
import os
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable

import django
from django.conf import settings
from django.db import close_old_connections

from ocr_web.memory import release_when_idle
from reviews.domain.limits import MAX_FILE_BYTES

FOLLOW_SECONDS = 10
MAX_CONNECTIONS = 400


def web(descriptor: str, *also: str) -> None:
    """Serve HTTP on the listening socket that the supervisor passed down as a file descriptor."""
    import waitress

    from ocr_web.threads import Pools
    from ocr_web.wsgi import application

    if "vectors" in also:
        _fill_vectors(lambda: True)
    proxy = {
        "trusted_proxy": "*",
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    waitress.serve(
        application,
        sockets=[socket.socket(fileno=int(descriptor))],
        _dispatcher=Pools(),
        # Each waiting write keeps its connection, and at the limit no read is accepted either.
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=True,
        ident="ocr-web",
        # A little over the limit, so that a file just past it gets our message and not waitress's.
        max_request_body_size=2 * MAX_FILE_BYTES,
        **(proxy if settings.BEHIND_PROXY else {}),
    )


def worker(*also: str) -> None:
    """Run background jobs. With the argument "beat", also run the scheduler, to save a process."""
    from celery.beat import EmbeddedService

    from ocr_web.celery import app
    from reviews.services.lanes import dispatcher

    # A thread that comes back from the database waits this long for one that computes.
    sys.setswitchinterval(0.001)
    dispatcher.start()
    if "vectors" in also:
        _fill_vectors(dispatcher.has_room_for_bulk_work)
    if "beat" in also:
        scheduler = EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler)
        threading.Thread(target=_end_after, args=[scheduler.run], daemon=True).start()
    # Jobs have threads of their own. These only take messages: to wake, to tick and to tidy.
    options = "--pool=threads", "--concurrency=4"
    alone = "--without-gossip", "--without-mingle", "--without-heartbeat"
    app.start(["--quiet", "worker", *options, *alone, f"--loglevel={settings.LOG_LEVEL}"])


def beat() -> None:
    """Run only the scheduler."""
    from ocr_web.celery import app

    app.start(["--quiet", "beat", f"--loglevel={settings.LOG_LEVEL}"])


def _keep_caches_level() -> None:
    """Keep this machine's search index and clones up to date with other machines' changes."""
    from reviews.services.changes import update_followers

    while True:
        time.sleep(FOLLOW_SECONDS)
        try:
            close_old_connections()
            update_followers()
        except Exception as error:
            logging.getLogger("ocr_web").warning("The index cannot catch up yet: %s", error)


def _fill_vectors(has_room: Callable[[], bool]) -> None:
    from knowledge.meaning.background import keep_filled

    threading.Thread(target=keep_filled, args=[has_room], daemon=True).start()


def _end_after(work: Callable[[], None]) -> None:
    """Run `work`, and exit the process if it ever ends, so that the supervisor restarts it."""
    try:
        work()
    except Exception:
        logging.getLogger("ocr_web").exception("The scheduler failed")
    os._exit(1)


def _end_with_parent() -> None:
    """Exit when the supervisor dies. It holds our standard input open, so we then read EOF."""
    while os.read(0, 1024):
        pass
    os._exit(0)


def main(role: str, *arguments: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ocr_web.settings")
    # Celery warns against root because of pickle, which is never accepted here.
    os.environ.setdefault("C_FORCE_ROOT", "1")
    # Django's checks would load every view into the worker, which serves none.
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
    warnings.filterwarnings("ignore", message="You're running the worker with superuser")
    # Work makes millions of short-lived rows, which the default would scan again and again.
    gc.set_threshold(50_000)
    django.setup()
    threading.Thread(target=release_when_idle, daemon=True).start()
    if role == "web":
        threading.Thread(target=_keep_caches_level, daemon=True).start()
        web(*arguments)
    elif role == "worker":
        worker(*arguments)
    else:
        beat()


if __name__ == "__main__":
    main(*sys.argv[1:])
