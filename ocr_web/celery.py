"""The Celery application, which wakes workers and runs the periodic tasks.

Its broker is Redis if `CELERY_BROKER_URL` is set, and otherwise a SQLite file in the data folder.
"""

import os
import sqlite3
from contextlib import closing
from typing import Any

from celery import Celery
from celery.beat import Scheduler
from celery.signals import setup_logging
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ocr_web.settings")

TICK_SECONDS = 5
TIDY_SECONDS = 600
BROKER_FILE = settings.HOME / "broker.sqlite3"

# As a transport option this would be passed on to SQLAlchemy, which refuses it.
Transport.polling_interval = 0.25

# A broker that hangs must not hold a request.
_REDIS = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5}


class SteadyScheduler(Scheduler):
    """A scheduler that keeps running when the clock is set back.

    Celery's own scheduler would do nothing until the clock had caught up again.
    """

    def tick(self, *args: Any, **kwargs: Any) -> float:
        now = self.app.now()
        if ahead := [entry for entry in self.schedule.values() if entry.last_run_at > now]:
            for entry in ahead:
                entry.last_run_at = now
            self.populate_heap()
        return float(super().tick(*args, **kwargs))


app = Celery("ocr_web", include=["reviews.tasks", "ocr_web.digests.tasks"])
app.conf.update(
    broker_url=settings.BROKER_URL or f"sqla+sqlite:///{BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options=_REDIS if settings.BROKER_URL else {},
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    beat_scheduler="ocr_web.celery:SteadyScheduler",
    beat_max_loop_interval=TICK_SECONDS,
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
        for task, seconds in [
            ("reviews.tasks.tick", TICK_SECONDS),
            ("ocr_web.digests.tasks.tick", TICK_SECONDS),
            ("reviews.tasks.tidy", TIDY_SECONDS),
            ("ocr_web.celery.purge_broker", TIDY_SECONDS),
        ]
    },
)


@setup_logging.connect
def keep_our_logging(**_: object) -> None:
    """Stop Celery from replacing our log handlers. It skips its setup if any receiver exists."""


@app.task
def purge_broker() -> None:
    """Delete delivered messages from the SQLite broker, which would otherwise only hide them."""
    if not settings.BROKER_URL:
        with closing(sqlite3.connect(BROKER_FILE, timeout=30)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
