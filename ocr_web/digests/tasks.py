"""The periodic Celery task that sends digests."""

import logging
import threading

from celery import shared_task
from django.db import connection

from ocr_web.digests import sending

log = logging.getLogger(__name__)


@shared_task
def tick() -> None:
    """Start a thread for each route that has work, so that a slow receiver delays nothing else."""
    for route in sending.routes_with_work():
        threading.Thread(target=_send, args=[route], daemon=False).start()


def _send(route: sending.Route) -> None:
    try:
        for _mailing in sending.work_off(route):
            # A worker that is stopping waits for the digest in hand, and starts no other.
            if not threading.main_thread().is_alive():
                break
    except Exception:
        log.exception("Digests could not be sent, and will be tried again")
    finally:
        connection.close()
