"""The records that Ask passes between its steps: sources, passages and claims."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel


class Source(BaseModel):
    """A search result that an answer can cite."""

    number: int
    kind: str
    id: str
    repo: str
    title: str
    url: str
    superseded: bool = False
    """It is a decision that was superseded, or a thread that such a decision recorded."""
    conclusion: dict[str, Any] | None = None


@dataclass(frozen=True)
class Passage:
    """One comment or other text of a source, which a claim can quote."""

    text: str
    role: str
    """Such as "reviewer" or "bot". The model is told this instead of the author's name."""
    author: str = ""
    at: datetime | None = None
    excerpt: str = ""
    """The part of the text that is sent to the model."""


@dataclass(frozen=True)
class Dossier:
    """A source together with all the text that the model may read from it."""

    source: Source
    repo_id: int | None
    about: dict[str, str]
    """Its file, pull request and verdict. These are context, and cannot be a claim's quotation."""
    passages: list[Passage]


class Claim(BaseModel):
    """One checked sentence of an answer, with the quotation that is meant to support it.

    The model wrote only `text`. The quotation, author and date come from the stored comment.
    """

    number: int
    text: str
    source: int
    quote: str
    before: str
    after: str
    """The text after the quotation to the end of its sentence, so that a cut cannot hide a
    "not"."""
    author: str | None
    date: datetime | None
