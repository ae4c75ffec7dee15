"""Keep this machine's vectors up to date, by following the database's change sequence.

Changed documents are listed at once, and then embedded in small batches. Each batch is one commit,
so the work can be stopped or killed at any point, and searches use whatever is done.
"""

import hashlib
import logging
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from django.conf import settings
from filelock import FileLock, Timeout

from knowledge.meaning import encoders, ledger, texts
from knowledge.meaning.choice import Choice, chosen
from knowledge.meaning.failures import Failure
from knowledge.meaning.ledger import Ledger, Row
from knowledge.meaning.scale import scale_of
from knowledge.meaning.status import NOT_INSTALLED
from knowledge.queries.backlog import backlog_between
from knowledge.queries.conversations import PART_OF
from knowledge.queries.documents import BY_OWN_ID, Document, owners
from knowledge.queries.index import database_position, key_of, parts_of
from reviews.domain.errors import UserError
from reviews.domain.progress import Progress, silent
from reviews.scoping import current

log = logging.getLogger(__name__)

SLICE = 64
DAY_SECONDS = 24 * 3600
# An earlier model's vectors are kept this long, so that going back to that model is free.
OTHERS_KEPT_SECONDS = 7 * DAY_SECONDS

_EMBEDDING = "Embedding"
# The order in which kinds of document are embedded, lowest first. Answered threads take turn 1.
# Traces are not listed, because they are too long for one vector to say much about them.
_TURNS = {"decision": 0, "note": 0, "pattern": 0, "discussion": 2, "finding": 3}
_TURNS |= {"pull_request": 4, "commit": 5}
_ANSWERED = 1


@current.everything()
def fill(
    progress: Progress = silent, may_go_on: Callable[[], bool] = lambda: True, check: bool = True
) -> None:
    """Embed documents until all have a vector, or until `may_go_on` returns False.

    With `check`, the cache and the model are tested first, and rebuilt if they are damaged. If
    another process is filling, this reports that process's progress and then does what is left.
    """
    if not (choice := chosen()):
        return
    if not choice.is_installed:
        raise UserError(NOT_INSTALLED)
    lock = FileLock(settings.HOME / "locks" / "vectors.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            if not may_go_on():
                return
            stored = ledger.state_in(choice.folder)
            progress(_EMBEDDING if stored.total else "Waiting for another process", *stored.counts)
    work = partial(_fill, choice, progress, may_go_on, check)
    try:
        try:
            work()
        except ledger.Damaged as error:
            log.warning("%s It is made again.", error)
            shutil.rmtree(choice.folder)
            work()
    except (UserError, OSError) as error:
        Failure.FILLING.record(choice.folder, str(error))
        raise
    finally:
        lock.release()


def _fill(choice: Choice, progress: Progress, may_go_on: Callable[[], bool], check: bool) -> None:
    from knowledge.meaning import neighbours

    @cache
    def encoder() -> encoders.Encoder:
        """Load the model. It is freed afterwards, so that an idle worker stays small."""
        progress("Loading the model")
        return encoders.for_filling(choice)

    with ledger.writing(choice.folder) as stored:
        if check or not stored.state.scale:
            stored.check()
            neighbours.drop_damaged_snapshot(stored)
            given = encoder().embed([encoders.TRIAL_TEXT]).shape[1]
            encoders.check_dimensions(choice, given, stored.state.dimensions)
            if not stored.state.scale:
                stored.commit(dimensions=given, scale=scale_of(encoder().embed))
            Failure.SEARCHING.clear(choice.folder)
        while may_go_on():
            _list_changes(stored, progress)
            if keys := stored.waiting(SLICE):
                _embed(choice, stored, keys, encoder)
                progress(_EMBEDDING, *stored.state.counts)
            neighbours.update_snapshot(stored, progress)
            Failure.FILLING.clear(choice.folder)
            if not keys:
                return


def _list_changes(stored: Ledger, progress: Progress) -> None:
    target = database_position()
    if stored.state.position == target:
        return
    backlog = backlog_between(stored.state.position, target)
    listed = stored.owners() if backlog.whole else set()
    stored.forget(
        backlog.keys(), listed if backlog.from_scratch else backlog.whole, backlog.requests()
    )
    found = backlog.documents("Listing documents", progress)
    stored.list_documents(row for subject, _, one in found for row, _ in _rows(subject, one))
    # A removed repository's vectors are deleted at once. Other unused vectors are kept for a day,
    # because `rebuild` removes documents and then brings them back.
    is_removal = bool(listed - owners(listed).keys())
    if is_removal or abs(time.time() - stored.state.swept_at) > DAY_SECONDS:
        _sweep(stored, is_removal)
    stored.commit(position=target)


def _sweep(stored: Ledger, at_once: bool) -> None:
    from knowledge.meaning import neighbours

    if stored.sweep(at_once):
        neighbours.replace_snapshot(stored, ledger.Snapshot())
    stored.commit(swept_at=time.time())
    for other in stored.folder.parent.iterdir():
        with suppress(OSError):
            if other != stored.folder and time.time() - other.stat().st_mtime > OTHERS_KEPT_SECONDS:
                shutil.rmtree(other)


def _rows(subject: str, document: Document) -> Iterator[tuple[Row, str]]:
    """Yield the document's ledger row and text, or nothing if it is not worth embedding."""
    if document.kind in _TURNS and (text := texts.text_of(document)):
        turn = _ANSWERED if ("kind", "discussion") in document.tags else _TURNS[document.kind]
        row = Row(
            key=key_of(subject, document.owner, document.id),
            owner=document.owner,
            request=dict(document.tags).get(PART_OF),
            # One number to sort by: the kind's turn, and within a kind, the newest day first.
            turn=turn * 10_000_000 - document.at.toordinal(),
            digest=hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest(),
        )
        yield row, text


def _embed(
    choice: Choice, stored: Ledger, keys: list[str], encoder: Callable[[], encoders.Encoder]
) -> None:
    """Embed one batch. Its documents are read again, in case they changed after being listed."""
    from knowledge.meaning import neighbours

    found = [pair for subject, document in _documents(keys) for pair in _rows(subject, document)]
    new = {row.digest: text for row, text in found if not stored.has_vector(row.digest)}
    if new:
        vectors = encoder().embed(list(new.values()))
        encoders.check_dimensions(choice, vectors.shape[1], stored.state.dimensions)
        stored.add_vectors(zip(new, neighbours.packed(vectors), strict=True))
    stored.forget(keys)
    stored.list_documents(row for row, _ in found)
    stored.commit()


def _documents(keys: list[str]) -> Iterator[tuple[str, Document]]:
    ids = defaultdict(list)
    for parts in map(parts_of, keys):
        ids[parts.subject, parts.repo_id].append(parts.id)
    repos = owners({owner for _, owner in ids})
    for (subject, owner), some in ids.items():
        if owner in repos:
            for document in BY_OWN_ID[subject]({owner: repos[owner]}, some):
                yield subject, document
