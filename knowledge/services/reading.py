"""Read the search index as a page does: bring it up to date first, and repair it if need be."""

import logging
from collections.abc import Callable
from typing import TypeVar

from django.db import DatabaseError

from knowledge.queries.index import indexed_position
from knowledge.services import indexing
from reviews.domain.errors import UserError

log = logging.getLogger(__name__)

T = TypeVar("T")


def from_index(read: Callable[[], T], with_no_index: T) -> tuple[T, bool]:
    """What was read, and whether the index held every change at the time."""

    def attempt() -> tuple[T, bool]:
        is_current = indexing.freshen()
        return read() if indexed_position() else with_no_index, is_current

    try:
        return attempt()
    except (UserError, DatabaseError):
        raise
    except Exception as error:
        if not indexing.is_damaged():
            raise
        log.warning("The search index cannot be read (%s); building it again.", error)
        indexing.discard()
        return attempt()
