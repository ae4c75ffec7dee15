"""Run the thread that keeps this machine's vectors up to date in a server.

This is not a `Job`, because any machine's worker may take a job, and each machine has its own
vectors.
"""

import logging
import time
from collections.abc import Callable

from django.db import close_old_connections

from knowledge.meaning import filling, ledger
from knowledge.meaning.choice import Choice, chosen
from knowledge.meaning.failures import PAUSE_SECONDS, Failure
from knowledge.queries.index import database_position
from reviews.domain.errors import UserError

log = logging.getLogger(__name__)

LOOK_SECONDS = 2


def keep_filled(has_room: Callable[[], bool] = lambda: True) -> None:
    """Embed new documents for ever. It pauses between batches while `has_room` returns False."""
    is_checked, last_error = False, ""
    while choice := chosen():
        try:
            close_old_connections()
            check = not is_checked or _is_time_to_try_again(choice)
            if has_room() and (check or _is_behind(choice)):
                filling.fill(may_go_on=has_room, check=check)
                is_checked, last_error = True, ""
            time.sleep(LOOK_SECONDS)
        except Exception as error:
            if str(error) != last_error:
                last_error = str(error)
                is_bug = not isinstance(error, UserError | OSError)
                log.warning("No vectors can be made yet: %s", error, exc_info=is_bug)
            time.sleep(PAUSE_SECONDS)


def _is_time_to_try_again(choice: Choice) -> bool:
    folder = choice.folder
    return any(failure.reason(folder) and not failure.is_recent(folder) for failure in Failure)


def _is_behind(choice: Choice) -> bool:
    stored = ledger.state_in(choice.folder)
    has_snapshot = (choice.folder / stored.snapshot.name).exists()
    return stored.done < stored.total or stored.position != database_position() or not has_snapshot
