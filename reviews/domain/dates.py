"""How far a date that comes from outside is trusted."""

from datetime import UTC, datetime, timedelta

# Two machines' clocks may differ by this much without either being wrong.
CLOCK_SKEW = timedelta(minutes=10)
UNDATED = datetime(1970, 1, 5, tzinfo=UTC)
"""The date of a comment whose dump gives none. It falls into no period but "all time"."""


def believed(stated: datetime, known_at: datetime) -> datetime:
    """Nothing happens after we have heard of it, so a later date gives way to that moment."""
    return known_at if stated > known_at + CLOCK_SKEW else stated


def if_dated(moment: datetime | None) -> datetime | None:
    return None if moment == UNDATED else moment
