"""Keep the search index up to date, by following the database's change sequence."""

import errno
import json
import logging
import shutil
import threading
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, connection
from filelock import BaseFileLock, FileLock, Timeout

from knowledge.queries import index
from knowledge.queries.backlog import SMALL_BACKLOG as SMALL_BACKLOG
from knowledge.queries.backlog import Backlog, backlog_between
from knowledge.queries.conversations import PART_OF
from knowledge.search.filters import tag
from knowledge.search.query import Days, Group, Prefix
from reviews.domain.errors import is_disk_full
from reviews.domain.progress import Progress, silent
from reviews.scoping import current

log = logging.getLogger(__name__)


def _lock() -> BaseFileLock:
    return FileLock(settings.HOME / "locks" / "index.lock", is_singleton=True)


def is_current() -> bool:
    return index.indexed_position() == index.database_position()


@current.everything()
def catch_up(progress: Progress = silent) -> None:
    """Index whatever changed since the last call."""
    with _lock():
        target = index.database_position()
        if index.indexed_position() == target:
            return
        try:
            _apply(_backlog(target), target, progress)
        except DatabaseError:
            raise
        except Exception as error:
            if is_disk_full(error):
                raise OSError(errno.ENOSPC, "No space left for the search index") from error
            log.warning("The search index cannot be written (%s); building it again.", error)
            discard()
            _apply(_backlog(target), target, progress)


def is_damaged() -> bool:
    """Say whether the index cannot be read. An index that is being rebuilt does not count."""
    if not (position := index.indexed_position()):
        return False
    try:
        index.existing_index().search(Group(should=(Prefix("a"), Days())), 1)
    except Exception:
        return index.indexed_position() == position
    return False


def discard() -> None:
    """Mark the index as missing, so that the next update rebuilds it."""
    with _lock():
        index.position_file().unlink(missing_ok=True)


@current.everything()
def freshen() -> bool:
    """Update the index before a search, and return whether it is now up to date.

    This never waits long. A large backlog is indexed on a background thread instead.
    """
    if is_current():
        return True
    is_small = _backlog(index.database_position()).size() <= SMALL_BACKLOG
    # On a full disk, the index as it stands is better than none.
    with suppress(Timeout, OSError), _lock().acquire(timeout=0.5 if is_small else 0):
        if is_small:
            catch_up()
            return True
        threading.Thread(target=_catch_up_apart, daemon=True).start()
    return False


def _catch_up_apart() -> None:
    try:
        catch_up()
    finally:
        connection.close()


def _backlog(target: index.Position) -> Backlog:
    return backlog_between(index.indexed_position(), target)


def _apply(backlog: Backlog, target: index.Position, progress: Progress) -> None:
    """Index a backlog. The position is written last, so after a crash the work is just repeated."""
    if backlog.from_scratch:
        index.position_file().unlink(missing_ok=True)
        shutil.rmtree(index.index_folder(), ignore_errors=True)
    tags = [index.owner_tag(repo_id) for repo_id in backlog.whole]
    tags += [tag(PART_OF, request) for request in backlog.requests()]
    entries = (index.entry_of(*found) for found in backlog.documents("Indexing", progress))
    index.open_index().write(backlog.keys(), tags, entries)
    draft = index.position_file().with_suffix(".new")
    draft.write_text(json.dumps(target))
    draft.replace(index.position_file())
