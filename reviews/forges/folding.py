"""The records that moderation uses to read a thread and collapse it. See `Poster.threads`."""

from enum import StrEnum
from typing import NamedTuple


class FoldStep(StrEnum):
    """One API action that collapses a thread."""

    MINIMISE = "minimise"
    RESOLVE = "resolve"


class Author(NamedTuple):
    """Who wrote a comment in a thread."""

    login: str
    """As the readers spell it. Empty for a deleted account."""
    is_bot: bool


class LiveThread(NamedTuple):
    """A thread as just fetched from the forge, which may be newer than the stored copy."""

    id: str
    """Its first comment's, as a sync stores it."""
    handle: str
    """What the forge calls the thread."""
    answered_by: tuple[Author, ...]
    is_resolved: bool
    resolver: str = ""
    """Empty if the forge does not say."""
    is_minimised: bool = False
    has_our_reason: bool = False
    """It is minimised for the reason that `Poster.fold` gives."""
    comment_handle: str = ""
