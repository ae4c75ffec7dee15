"""Find the vectors that are nearest to another, with usearch.

Most vectors are in a snapshot, an index that all processes map into memory. It is too large to
write for each new vector, so the newest are read from the ledger and compared one by one.
"""

import secrets
import threading
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from usearch.index import Index, search

from knowledge.meaning.ledger import Ledger, Snapshot
from reviews.domain.progress import Progress

# A new snapshot is due when this many vectors, and a twentieth of all, are not in the last one.
MAX_RECENT = 2000
# Up to here, comparing every vector takes about 10 ms, and unlike the graph it misses none.
MAX_SCANNED = 200_000
# How many candidates a walk through the graph keeps. Fewer would miss some of the nearest.
_BREADTH = 1024
# Finding one more neighbour in the graph costs about as much as comparing this many vectors.
_STEP_COST = 64
_AT_ONCE = 2000


def packed(vectors: NDArray[np.float32]) -> list[bytes]:
    """Quantise vectors to one byte for each number. That changes a cosine by about 0.001."""
    scaled = vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))
    return [row.tobytes() for row in scaled.round().astype(np.int8)]


def _matrix(rows: Sequence[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(bytearray().join(rows), np.int8).reshape(len(rows), -1)


def unpacked(rows: Iterable[bytes]) -> NDArray[np.float32]:
    """Turn packed vectors back into unit vectors."""
    vectors = _matrix(list(rows)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def nearest_of(rows: Sequence[bytes], vector: bytes, limit: int) -> list[tuple[int, float]]:
    """Compare every row with the vector, and return the nearest as (row index, cosine)."""
    return _scan(_matrix(rows), vector, limit) if rows else []


def _scan(matrix: NDArray[np.int8], vector: bytes, limit: int) -> list[tuple[int, float]]:
    count = min(limit, len(matrix))
    return _pairs(search(matrix, _matrix([vector]), count, "cos", exact=True, threads=1))


def _pairs(found: Any) -> list[tuple[int, float]]:
    return list(zip(found.keys.tolist(), (1 - found.distances).tolist(), strict=True))


class _Recent(NamedTuple):
    """A cache of the vectors that are newer than the snapshot."""

    version: object = None
    ids: Sequence[int] = ()
    matrix: NDArray[np.int8] = np.empty((0, 0), np.int8)


_recent = _Recent()
# A usearch index has one workspace for each of its own threads, which ours would share.
_searching = threading.Lock()


def nearest(ledger: Ledger, vector: bytes, limit: int) -> dict[int, float]:
    """Return the nearest vectors' cosines by ID, highest first. Some may belong to no document."""
    global _recent
    state = ledger.state
    with _searching:
        graph = _graph(ledger)
        after = state.snapshot.last_id if graph else 0
        if _recent.version != (version := (ledger.folder, after, state)):
            rows = dict(ledger.vectors_after(after))
            _recent = (
                _Recent(version, [*rows], _matrix([*rows.values()])) if rows else _Recent(version)
            )
        _, ids, matrix = _recent
        found = []
        if graph:
            exact = len(graph) <= max(MAX_SCANNED, limit * _STEP_COST)
            found = _pairs(graph.search(_matrix([vector]), limit, threads=1, exact=exact))
    if ids:
        found += [(ids[place], cosine) for place, cosine in _scan(matrix, vector, limit)]
    return dict(sorted(found, key=itemgetter(1), reverse=True)[:limit])


def _graph(ledger: Ledger) -> Index | None:
    """Map the snapshot into memory. None if there is none, or it is damaged."""
    name, checksum, _ = ledger.state.snapshot
    try:
        file = ledger.folder / name
        return _mapped(file, checksum, file.stat().st_mtime_ns) if name else None
    except FileNotFoundError:
        return None


@lru_cache(maxsize=1)
def _mapped(file: Path, checksum: int, written_at: int) -> Index | None:
    if not _is_whole(file, checksum):
        return None
    return Index.restore(file, view=True, enable_key_lookups=False, expansion_search=_BREADTH)


def _is_whole(file: Path, checksum: int) -> bool:
    """Verify the file, and delete it if damaged, since usearch could crash on it."""
    if file.is_file() and _checksum(file) != checksum:
        file.unlink(missing_ok=True)
    return file.is_file()


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def drop_damaged_snapshot(ledger: Ledger) -> None:
    name, checksum, _ = ledger.state.snapshot
    if name and not _is_whole(ledger.folder / name, checksum):
        replace_snapshot(ledger, Snapshot())


def update_snapshot(ledger: Ledger, progress: Progress) -> None:
    """Write a new snapshot if one is due. It uses the ledger's vectors, and embeds nothing."""
    name, checksum, last_id = ledger.state.snapshot
    old = ledger.folder / name
    newest = ledger.state.last_id
    if newest - (last_id if old.is_file() else 0) < max(MAX_RECENT, newest // 20):
        return
    graph = Index.restore(old) if _is_whole(old, checksum) else None
    if graph is None:
        graph, last_id = Index(ndim=ledger.state.dimensions, metric="cos", dtype="i8"), 0
    while rows := dict(ledger.vectors_after(last_id, _AT_ONCE)):
        if newest - last_id > 2 * _AT_ONCE:
            progress("Indexing vectors", last_id, newest)
        graph.add(np.array([*rows]), _matrix([*rows.values()]), threads=1)
        last_id = max(rows)
    new = ledger.folder / f"{secrets.token_hex(8)}.usearch"
    graph.save(new)
    replace_snapshot(ledger, Snapshot(new.name, _checksum(new), last_id))


def replace_snapshot(ledger: Ledger, snapshot: Snapshot) -> None:
    """Switch to a snapshot and delete the others. A process that mapped one can still read it."""
    ledger.commit(snapshot=snapshot)
    for file in ledger.folder.glob("*.usearch"):
        if file.name != snapshot.name:
            file.unlink(missing_ok=True)
