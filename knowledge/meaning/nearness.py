"""Find the documents that are nearest in meaning to a text, or to another document.

Nothing here raises or waits for a download. When vectors cannot be used, the result is None or
empty, and callers fall back on words. numpy is imported only once there are vectors, so that it
does not slow down other commands.
"""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge.meaning import encoders, ledger, texts
from knowledge.meaning.choice import Choice, chosen
from knowledge.meaning.failures import Failure
from knowledge.meaning.scale import Scale
from knowledge.models import TEAM
from knowledge.queries.index import indexed_position, parts_of, reading_index
from knowledge.search.query import Group, Keys, Node
from reviews.scoping import current

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

log = logging.getLogger(__name__)

# A filter may pass fewer of the nearest documents than expected, so fetch this many times more.
_MARGIN = 1.25
_MAX_WIDENING = 4
# Checking a document against the word index costs this many times more than comparing its vector.
_SIFTING_COST = 2


@dataclass(frozen=True)
class Nearness:
    """One vector, of a query or a document, to compare with the stored vectors."""

    folder: Path
    vector: bytes
    scale: Scale
    """Converts this model's cosines to the scale that all models share."""

    def of(self, keys: Collection[str]) -> dict[str, float]:
        """Return the cosine similarity of each of these documents that has a vector."""
        return dict(self._among(_numbers_of(self.folder, keys), len(keys)))

    def nearest(self, limit: int, among: Node | None = None) -> list[tuple[str, float]]:
        """List the nearest documents that are in scope and match `among`, as (key, cosine).

        The word index decides what is in scope, what matches and what still exists. If many
        documents match, the nearest vectors are found first and then filtered by the word index. If
        few match, each match's vector is compared.
        """
        if limit < 1 or not indexed_position():
            return []
        index, wanted = reading_index(), among or Group()
        if not (matching := index.count(wanted)):
            return []
        with _reading(self.folder), ledger.reading(self.folder) as stored:
            found = self._sift(stored, wanted, limit, matching)
            if found is None:
                return self._among(stored.numbers_of(index.keys(wanted, matching)), limit)
            return _best(found, limit)
        return []

    def _sift(
        self, stored: ledger.Ledger, wanted: Node, limit: int, matching: int
    ) -> dict[str, float] | None:
        """Find the nearest vectors and then filter them.

        None if comparing all matches is cheaper.
        """
        from knowledge.meaning import neighbours

        found: dict[str, float] = {}
        tried: set[int] = set()
        depth = ceil(_MARGIN * limit * max(1, stored.state.total / matching))
        while depth * _SIFTING_COST < matching:
            cosines = neighbours.nearest(stored, self.vector, depth)
            vector_ids = dict(stored.documents_with(cosines.keys() - tried, matching))
            # Many documents can share one vector.
            if len(vector_ids) == matching:
                break
            if keys := tuple(_in_scope(vector_ids)):
                kept = reading_index().keys(Group(must=(Keys(keys), wanted)), len(keys))
                found |= {key: cosines[vector_ids[key]] for key in kept}
            if len(found) >= limit or len(cosines) < depth:
                return found
            tried.update(cosines)
            depth = ceil(_MARGIN * depth * limit / max(len(found), limit / _MAX_WIDENING))
        return None

    def _among(self, numbers: dict[str, bytes], limit: int) -> list[tuple[str, float]]:
        from knowledge.meaning import neighbours

        keys = list(numbers)
        found = neighbours.nearest_of(list(numbers.values()), self.vector, limit)
        return _best({keys[place]: cosine for place, cosine in found}, limit)


def _best(cosines: dict[str, float], limit: int) -> list[tuple[str, float]]:
    return sorted(cosines.items(), key=lambda pair: (-pair[1], pair[0]))[:limit]


def to_text(text: str) -> Nearness | None:
    """Embed a query. None if meaning is off, has no vectors yet, or failed in the last minute."""
    choice, text = _usable(), text.strip()[: texts.MAX_CHARS]
    if not (choice and text) or Failure.SEARCHING.is_recent(choice.folder):
        return None
    stored = ledger.state_in(choice.folder)
    if not (stored.done and stored.scale):
        return None
    try:
        return Nearness(choice.folder, _embedded(choice, text, stored.dimensions), stored.scale)
    # Whatever a model's runtime raises, the search can go on.
    except Exception as error:
        _give_up(choice.folder, str(error))
        return None


@lru_cache(maxsize=64)
def _embedded(choice: Choice, text: str, dimensions: int) -> bytes:
    """Embed one text. It is cached, because each page of results repeats the same query."""
    from knowledge.meaning import neighbours

    vectors = encoders.for_searching(choice).embed([text])
    encoders.check_dimensions(choice, vectors.shape[1], dimensions)
    Failure.SEARCHING.clear(choice.folder)
    return neighbours.packed(vectors)[0]


def to_document(key: str) -> Nearness | None:
    """Use a document's stored vector, with no model. None if it has none, or meaning is off."""
    if (choice := _usable()) and (found := _numbers_of(choice.folder, [key])) and (its := scale()):
        return Nearness(choice.folder, found[key], its)
    return None


def scale() -> Scale | None:
    """Return the stored vectors' scale. None if meaning is off, or the model has not run yet."""
    return ledger.state_in(choice.folder).scale if (choice := _usable()) else None


def vectors_of(keys: Collection[str]) -> "dict[str, NDArray[np.float32]] | None":
    """Return the unit vector of each of these documents that has one, or None if none has."""
    if not ((choice := _usable()) and (found := _numbers_of(choice.folder, keys))):
        return None
    from knowledge.meaning import neighbours

    return dict(zip(found, neighbours.unpacked(found.values()), strict=True))


def _usable() -> Choice | None:
    choice = chosen()
    return choice if choice and choice.is_installed else None


def _in_scope(keys: Collection[str]) -> Collection[str]:
    if (repos := current.visible()) is None:
        return keys
    owners = {TEAM, *repos}
    return [key for key in keys if parts_of(key).repo_id in owners]


def _numbers_of(folder: Path, keys: Collection[str]) -> dict[str, bytes]:
    if (keys := _in_scope(keys)) and (folder / ledger.FILE).exists():
        with _reading(folder), ledger.reading(folder) as stored:
            return stored.numbers_of(keys)
    return {}


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    """Catch a damaged cache, and record the failure so that the cache is rebuilt."""
    try:
        yield
    except OSError as error:
        _give_up(folder, str(error))


def _give_up(folder: Path, reason: str) -> None:
    if not Failure.SEARCHING.is_recent(folder):
        log.info("Searching by words alone. %s", reason)
        Failure.SEARCHING.record(folder, reason)
