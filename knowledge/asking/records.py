"""What an answer is made of."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel


class Source(BaseModel):
    """A search hit, as the reader of an answer sees it."""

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
    """One stored comment or text, with no markup or secrets."""

    text: str
    role: str
    """All that the model learns of its writer."""
    author: str = ""
    at: datetime | None = None
    excerpt: str = ""
    """As much of it as the model is given."""


@dataclass(frozen=True)
class Dossier:
    """A source with all that the model may read of it."""

    source: Source
    repo_id: int | None
    about: dict[str, str]
    """Its file, pull request and outcome. Nobody said these, so they are no evidence."""
    passages: list[Passage]


class Claim(BaseModel):
    """Only `text` is in the model's words. The rest is read from the stored comment."""

    number: int
    text: str
    source: int
    quote: str
    before: str
    after: str
    """The rest of the quotation's sentences, so that a cut cannot hide a "not"."""
    author: str | None
    date: datetime | None
