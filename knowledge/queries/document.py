"""The common record for everything that can be searched."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from reviews.models import Repository


@dataclass(slots=True)
class Document:
    """One searchable thing, such as a finding, a commit or a decision."""

    kind: str
    owner: int
    """Its repository's id."""
    id: str
    title: str
    body: str
    at: datetime
    route: tuple[str, ...]
    """The name and the arguments of its page's URL."""
    also: str = ""
    """Searched, but shown only when nothing else matched."""
    paths: Sequence[str] = ()
    tags: Sequence[tuple[str, str]] = ()
    facts: dict[str, Any] = field(default_factory=dict)
    """Further fields of a search result."""
    title_is_excerpt: bool = False
    """The title is just how the body starts, so its words must not count twice."""
    address: str = ""
    """Its URL, if it is only one part of that page, such as one post of a pull request."""
    said: Sequence[str] = ()
    """For a finding, its comment and then people's replies."""


Owners = Mapping[int, Repository]
Loader = Callable[[Owners, Sequence[str] | None], Iterator[Document]]
"""Loads these repositories' documents with these ids, or all of them."""
