"""An internal command that keeps the search index up to date during a long sync."""

import gc
import select
import sys
from typing import Any

from reviews.management import base
from reviews.services.changes import update_followers

PAUSE_SECONDS = 0.2


class Command(base.Command):
    help = "Index changes as they come, until standard input closes. A long sync starts this."

    def run(self, **options: Any) -> None:
        gc.set_threshold(50_000)
        while not select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]:
            update_followers()
        update_followers()
