"""Locks that keep concurrent writers apart, on one machine and between machines."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, connection
from filelock import FileLock, Timeout

from reviews.models import Repository

# The lock for migrations. Other locks use a repository's ID, which is never 0.
SCHEMA = 0
# The first half of our advisory locks' keys: "ocrw".
_OURS = 0x6F637277
# No repository's id is as high as this.
_FINDINGS = 2**30
# Held while repositories are added from an organisation.
ORGANISATIONS = 2**31 - 1
# Held while a question for a model is counted against its limits.
QUESTIONS = ORGANISATIONS - 1
# The mail server's lock. Each chat channel's is below it, by the id of its connection.
_DIGESTS = QUESTIONS - 1


def lock_rows(repo: Repository) -> None:
    """Lock the repository's row until the transaction ends. Only PostgreSQL needs this."""
    list(Repository.objects.select_for_update(no_key=True).filter(pk=repo.pk).values_list("pk"))


@contextmanager
def exclusively(number: int, may_wait: bool = True) -> Iterator[None]:
    """Hold the lock with this number. It is reentrant, and is released if the process dies.

    If another holder has it, this waits. With `may_wait=False`, it raises filelock's `Timeout`
    instead.
    """
    lock = FileLock(settings.HOME / "locks" / f"{number}.lock", is_singleton=True)
    with lock.acquire(blocking=may_wait):
        if connection.vendor != "postgresql":
            yield
            return
        if may_wait:
            _execute("SELECT pg_advisory_lock(%s, %s)", _OURS, number)
        elif _execute("SELECT pg_try_advisory_lock(%s, %s)", _OURS, number) != (True,):
            raise Timeout(lock.lock_file)
        try:
            yield
        finally:
            # If the connection was lost, the lock has already been released.
            with suppress(DatabaseError):
                _execute("SELECT pg_advisory_unlock(%s, %s)", _OURS, number)


def findings_lock(repo: Repository, may_wait: bool = True) -> AbstractContextManager[None]:
    """Lock a repository's findings, for a step of a sync or for a change to an upload.

    Take it after `repository_lock`, and never hold it while git waits for a remote.
    """
    return exclusively(_FINDINGS + repo.pk, may_wait)


def import_lock(repo: Repository, may_wait: bool = True) -> AbstractContextManager[None]:
    """Lock a repository while many of its findings are written or deleted in batches.

    Take it after `findings_lock` and before any transaction. Small uploads do not need it.
    """
    return exclusively(-repo.pk, may_wait)


def digests_lock(channel_id: int | None, may_wait: bool = True) -> AbstractContextManager[None]:
    """Lock one chat channel or, given None, the mail server, while digests are sent to it."""
    return exclusively(_DIGESTS - (channel_id or 0), may_wait)


@contextmanager
def unless_busy() -> Iterator[None]:
    """Skip the enclosed write if the database is busy or the disk is full.

    Use it for unimportant writes during a read, such as recording when a token was last used.
    """
    waits = connection.settings_dict["OPTIONS"].get("timeout")
    try:
        if waits:
            _execute("PRAGMA busy_timeout = 20")
        with suppress(DatabaseError):
            yield
    finally:
        if waits:
            _execute(f"PRAGMA busy_timeout = {1000 * waits}")


def _execute(statement: str, *values: int) -> object:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchone()
