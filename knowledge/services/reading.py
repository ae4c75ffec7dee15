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
    """Call `read`, and return its result and whether the index was up to date.

    While the index is being built, the result is `with_no_index`.
    """
    is_current, position = indexing.freshen(), indexed_position()
    try:
        return read() if position else with_no_index, is_current
    except (UserError, DatabaseError):
        raise
    except Exception as error:
        if indexing.is_damaged():
            log.warning("The search index cannot be read (%s); building it again.", error)
            indexing.discard()
        # A rebuild deletes the position first, and then the files that were being read.
        elif indexed_position() == position:
            raise
    is_current = indexing.freshen()
    return read() if indexed_position() else with_no_index, is_current
