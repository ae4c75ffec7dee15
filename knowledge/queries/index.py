"""Open this machine's search index, track how up to date it is, and make its entries."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from knowledge.models import TEAM
from knowledge.queries.documents import Document
from knowledge.search.analyzer import analyze
from knowledge.search.engine import Engine, Entry, Found, open_engine
from knowledge.search.filters import tag
from knowledge.search.query import NO_DAY, Group, Node, Tags, Words
from reviews.domain.dates import UNDATED
from reviews.models import ChangeCounter, Repository
from reviews.scoping import current

# Raise this when the analyzer or the entries change, and every index is built again.
LAYOUT = 6
FACETS = "kind", "category", "severity", "outcome"

_tag = lru_cache(maxsize=50_000)(tag)


class Position(NamedTuple):
    """A point in the database's change sequence.

    `epoch` identifies the database's history and `layout` the index format. If either differs from
    the stored position's, the index is built again from the start.
    """

    epoch: str
    seq: int
    layout: int = LAYOUT


def index_folder() -> Path:
    return Path(settings.HOME, "index", settings.SEARCH_ENGINE)


def position_file() -> Path:
    return index_folder() / "position.json"


def indexed_position() -> Position | None:
    try:
        return Position(*json.loads(position_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def database_position() -> Position:
    counter = ChangeCounter.objects.filter(pk=1).first()
    return Position(str(counter.epoch), counter.value) if counter else Position("", 0)


def open_index() -> Engine:
    """Open the index for writing, or create an empty one. The caller must hold the index lock."""
    return open_engine(settings.SEARCH_ENGINE, index_folder(), create=indexed_position() is None)


class _Unbuilt:
    """An empty index that readers get during a rebuild, so that they do not touch its folder."""

    def search(self, query: Node, limit: int, newest_first: bool = False) -> Found:
        return Found([], {}, {})

    def keys(self, query: Node, limit: int) -> list[str]:
        return []

    def count(self, query: Node) -> int:
        return 0

    def size(self) -> int:
        return 0

    def frequencies(self, prefix: str) -> dict[str, int]:
        return {}


class IndexInScope:
    """The index as if it only held the repositories in scope, and what all of them share."""

    def __init__(self, whole: Engine | _Unbuilt) -> None:
        self._whole, repos = whole, current.visible()
        self._owners = None if repos is None else Tags(tuple(map(owner_tag, [TEAM, *repos])))

    def search(self, query: Node, limit: int, newest_first: bool = False) -> Found:
        return self._whole.search(self._scoped(query), limit, newest_first)

    def keys(self, query: Node, limit: int) -> list[str]:
        return self._whole.keys(self._scoped(query), limit)

    def count(self, query: Node) -> int:
        return self._whole.count(self._scoped(query))

    def size(self) -> int:
        """Count all documents, in any scope, since BM25 scores a word against the whole index."""
        return self._whole.size()

    def _scoped(self, query: Node) -> Node:
        return Group(must=(query, self._owners)) if self._owners else query

    def frequencies(
        self, prefix: str, wanted: Callable[[str], object] = lambda token: True
    ) -> dict[str, int]:
        """Count the documents for each token with this prefix.

        In a restricted scope each token costs a search, so pass `wanted` to skip the others.
        """
        found = {t: count for t, count in self._whole.frequencies(prefix).items() if wanted(t)}
        if self._owners:
            found = {t: self.count(Words((t,))) for t in found}
        return {token: count for token, count in found.items() if count}

    def holds(self, token: str) -> bool:
        return bool(self.frequencies(token, token.__eq__))


def reading_index() -> IndexInScope:
    """Open the index for searching, within the current scope. It is cached until it is written."""
    try:
        written = position_file().stat()
    except FileNotFoundError:
        return IndexInScope(_Unbuilt())
    return IndexInScope(_opened(index_folder(), indexed_position(), written.st_mtime_ns))


def existing_index() -> Engine:
    return open_engine(settings.SEARCH_ENGINE, index_folder(), create=False)


@lru_cache(maxsize=1)
def _opened(*state: object) -> Engine:
    return existing_index()


class KeyParts(NamedTuple):
    """The three parts of a document's key, such as `finding:3:8c1f0a52d9e3`."""

    subject: str
    repo_id: int
    id: str


def key_of(subject: str, repo_id: int, id: str) -> str:
    """Make the string that identifies a document in the index and among the vectors."""
    return f"{subject}:{repo_id}:{id}"


def parts_of(key: str) -> KeyParts:
    """Take apart a key that `key_of` made."""
    subject, repo_id, id = key.split(":", 2)
    return KeyParts(subject, int(repo_id), id)


def owner_tag(repo_id: int) -> str:
    return f"owner={repo_id}"


def entry_of(subject: str, repo: Repository, document: Document) -> Entry:
    tags = [owner_tag(repo.pk), _tag("repo", repo.name), _tag("kind", document.kind)]
    tags += [_tag(name, value) for name, value in document.tags if value]
    tags += [_tag("path", path) for path in document.paths]
    facet = [document.kind, *(document.facts.get(name) or "" for name in FACETS[1:])]
    title = "" if document.title_is_excerpt else document.title
    # A thread's file says much of what it is about, so its words count once more.
    path = document.paths[0] if document.kind == "finding" and document.paths else ""
    return Entry(
        key=key_of(subject, repo.pk, document.id),
        # No query has this token, so no phrase runs from one part into the next.
        tokens=" _ ".join(map(analyze, (title, document.body, document.also, path))),
        tags=" ".join(tags),
        facet="|".join(facet),
        repo=repo.name,
        day=NO_DAY if document.at == UNDATED else document.at.toordinal(),
    )
