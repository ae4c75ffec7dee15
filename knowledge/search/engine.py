"""What a search engine must do. tantivy and Whoosh both implement this."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol

from knowledge.search.query import Node


class Entry(NamedTuple):
    """One document in the form that an engine indexes."""

    key: str
    tokens: str
    """Analyzed already, with spaces between them."""
    tags: str
    facet: str
    """Matches are counted for each value of this, and of `repo`."""
    repo: str
    day: int


class Found(NamedTuple):
    """What an engine returns: the top hits, and counts of all matches by facet and repository."""

    hits: list[tuple[str, float]]
    """Keys with their scores, best first."""
    facets: dict[str, int]
    repos: dict[str, int]


class Engine(Protocol):
    """What a full-text search library must provide to hold the word index."""

    def write(self, keys: Sequence[str], tags: Sequence[str], entries: Iterable[Entry]) -> None:
        """In one commit, delete what has one of the keys or tags and then add the entries."""

    def search(self, query: Node, limit: int, newest_first: bool = False) -> Found: ...

    def keys(self, query: Node, limit: int) -> list[str]:
        """Return the keys of the best `limit` matches, without counting facets."""

    def count(self, query: Node) -> int: ...

    def size(self) -> int:
        """The number of documents."""

    def frequencies(self, prefix: str) -> dict[str, int]:
        """Map each token with this prefix to the number of documents that have it."""


def open_engine(name: str, folder: Path, create: bool) -> Engine:
    """Open the index of the named engine. The caller must ensure one writer at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    engine: Engine = import_module(f"knowledge.search.{name}_engine").Index(folder, create)
    return engine
