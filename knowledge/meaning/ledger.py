"""The vector cache's own SQLite file: each document, each vector, and how far the work has come.

A vector belongs to a text, which is known by its digest. So a document that is read again costs
nothing unless its text has changed, and a comment that a bot repeats is embedded once.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from knowledge.meaning.scale import Scale
from knowledge.queries.index import Position

FILE = "ledger.sqlite3"
_SCHEMA = """
PRAGMA journal_mode=WAL;
PRAGMA synchronous=NORMAL;
BEGIN;
CREATE TABLE IF NOT EXISTS documents (
    key TEXT PRIMARY KEY, owner INTEGER, request TEXT, turn INTEGER, vector INTEGER
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_vector ON documents (vector, turn);
CREATE INDEX IF NOT EXISTS by_owner ON documents (owner);
CREATE INDEX IF NOT EXISTS by_request ON documents (request) WHERE request IS NOT NULL;
CREATE TABLE IF NOT EXISTS vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB UNIQUE, was_unused INTEGER, numbers BLOB
);
CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY, json TEXT);
COMMIT;
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_UNUSED = "NOT EXISTS (SELECT 1 FROM documents WHERE vector = vectors.id)"


class Damaged(OSError):
    """The ledger's file is corrupt. Unlike a full disk, this is fixed by deleting the file."""


class Row(NamedTuple):
    """One document as the ledger lists it."""

    key: str
    owner: int
    request: str | None
    """The pull request that it is part of. All of a pull request's rows are replaced together."""
    turn: int
    """The lowest is embedded first."""
    digest: bytes


class Snapshot(NamedTuple):
    """A usearch file with the vectors up to an id. Later ones are only in the ledger."""

    name: str = ""
    checksum: int = 0
    last_id: int = 0


class State(NamedTuple):
    """How far the ledger has come. It is stored as JSON, in the same commit as the rows."""

    position: Position | None = None
    """How far the change sequence has been read. Documents up to it may have no vector yet."""
    done: int = 0
    total: int = 0
    dimensions: int = 0
    last_id: int = 0
    snapshot: Snapshot = Snapshot()
    swept_at: float = 0
    scale: Scale | None = None
    """It is set before the first vector."""

    @property
    def counts(self) -> tuple[int, int]:
        return self.done, self.total


class Ledger:
    """An open ledger file. The caller must ensure one writer at a time. Readers never wait."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self.folder = database, folder
        self.state = State()
        for (stored,) in database.execute("SELECT json FROM state"):
            try:
                state = State(*json.loads(stored))
                self.state = state._replace(
                    position=state.position and Position(*state.position),
                    snapshot=Snapshot(*state.snapshot),
                    scale=state.scale and Scale(*state.scale),
                )
            except (ValueError, TypeError) as error:
                raise sqlite3.DatabaseError(error) from error

    def _all(self, query: str, *arguments: object) -> list[Any]:
        return self._database.execute(query, arguments).fetchall()

    def _one(self, query: str, *arguments: object) -> Any:
        return self._all(query, *arguments)[0][0]

    def check(self) -> None:
        """Read the whole file, and raise if it is damaged."""
        if (found := self._one("PRAGMA quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(found)

    def numbers_of(self, keys: Collection[str]) -> dict[str, bytes]:
        """Return the packed vector of each of these documents that has one."""
        query = "SELECT key, numbers FROM documents JOIN vectors ON id = vector WHERE key"
        return dict(self._all(f"{query} {_AMONG}", json.dumps(list(keys))))

    def documents_with(self, ids: Collection[int], limit: int) -> list[tuple[str, int]]:
        """List the documents that use these vectors, as (key, vector ID) pairs."""
        query = f"SELECT key, vector FROM documents WHERE vector {_AMONG} LIMIT ?"
        return self._all(query, json.dumps(list(ids)), limit)

    def vectors_after(self, id: int, limit: int = -1) -> list[tuple[int, bytes]]:
        return self._all(
            "SELECT id, numbers FROM vectors WHERE id > ? ORDER BY id LIMIT ?", id, limit
        )

    def has_vector(self, digest: bytes) -> bool:
        return bool(self._all("SELECT 1 FROM vectors WHERE digest = ?", digest))

    def waiting(self, limit: int) -> list[str]:
        """List the keys of the next documents to embed."""
        query = "SELECT key FROM documents WHERE vector IS NULL ORDER BY turn LIMIT ?"
        return [key for (key,) in self._all(query, limit)]

    def forget(
        self, keys: Iterable[str], owners: Iterable[int] = (), requests: Iterable[str] = ()
    ) -> None:
        """Remove documents. Their vectors are kept, in case the same texts come back."""
        for column, values in ("key", keys), ("owner", owners), ("request", requests):
            self._all(f"DELETE FROM documents WHERE {column} {_AMONG}", json.dumps(list(values)))

    def owners(self) -> set[int]:
        return {owner for (owner,) in self._all("SELECT DISTINCT owner FROM documents")}

    def list_documents(self, rows: Iterable[Row]) -> None:
        vector = "SELECT id FROM vectors WHERE digest = ?"
        self._database.executemany(f"REPLACE INTO documents VALUES (?, ?, ?, ?, ({vector}))", rows)

    def add_vectors(self, numbers: Iterable[tuple[bytes, bytes]]) -> None:
        """Store (text digest, packed vector) pairs."""
        self._database.executemany("INSERT INTO vectors (digest, numbers) VALUES (?, ?)", numbers)

    def sweep(self, at_once: bool) -> int:
        """Delete vectors that are unused now and were at the last sweep, and return their count.

        With `at_once`, every unused vector is deleted.
        """
        deleted = f"DELETE FROM vectors WHERE (was_unused OR ?) AND {_UNUSED}"
        count = self._database.execute(deleted, [at_once]).rowcount
        self._all("UPDATE vectors SET was_unused = NULL WHERE was_unused")
        self._all(f"UPDATE vectors SET was_unused = 1 WHERE {_UNUSED}")
        return count

    def commit(self, **changes: Any) -> None:
        """Commit all pending writes together with these changes to the state."""
        total = self._one("SELECT count(*) FROM documents")
        self.state = self.state._replace(
            total=total,
            done=total - self._one("SELECT count(*) FROM documents WHERE vector IS NULL"),
            last_id=self._one("SELECT coalesce(max(id), 0) FROM vectors"),
            **changes,
        )
        self._all("REPLACE INTO state VALUES (1, ?)", json.dumps(self.state))
        self._database.commit()


@contextmanager
def writing(folder: Path) -> Iterator[Ledger]:
    folder.mkdir(parents=True, exist_ok=True)
    with _opened(folder, "rwc", _SCHEMA) as ledger:
        yield ledger


def reading(folder: Path) -> AbstractContextManager[Ledger]:
    """Open a consistent, read-only view of the ledger. This never creates the file."""
    return _opened(folder, "rw", "PRAGMA mmap_size=2000000000; BEGIN")


@contextmanager
def _opened(folder: Path, mode: str, start: str) -> Iterator[Ledger]:
    address = f"{(folder / FILE).absolute().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.executescript(start)
            yield Ledger(database, folder)
    except sqlite3.OperationalError as error:
        raise OSError(f"The file of vectors cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise Damaged(f"The file of vectors is damaged: {error}.") from error


def state_in(folder: Path) -> State:
    """Read the ledger's state. A missing or unreadable ledger counts as empty."""
    try:
        with reading(folder) as ledger:
            return ledger.state
    except OSError:
        return State()
