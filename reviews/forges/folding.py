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
    """The login as a sync stores it. Empty for a deleted account."""
    is_bot: bool


class LiveThread(NamedTuple):
    """A thread as just fetched from the forge, which may be newer than the stored copy."""

    id: str
    """The ID of the thread's first comment, as a sync stores it."""
    handle: str
    """The forge's own ID for the thread."""
    answered_by: tuple[Author, ...]
    is_resolved: bool
    resolver: str = ""
    """Empty if the forge does not say."""
    is_minimised: bool = False
    has_our_reason: bool = False
    """The comment is minimised with the same reason that `Poster.fold` uses."""
    comment_handle: str = ""
