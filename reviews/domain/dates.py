"""Handle dates from outside that are missing or lie in the future."""

from datetime import UTC, datetime, timedelta

# Two machines' clocks may differ by this much without either being wrong.
CLOCK_SKEW = timedelta(minutes=10)
UNDATED = datetime(1970, 1, 5, tzinfo=UTC)
"""The date of a comment whose dump gives none. It falls into no period but "all time"."""


def believed(stated: datetime, known_at: datetime) -> datetime:
    """Return the stated date, or `known_at` if the stated date is clearly later than that.

    Nothing can have happened after ocr-web first saw it, so such a date comes from a wrong clock.
    """
    return known_at if stated > known_at + CLOCK_SKEW else stated


def if_dated(moment: datetime | None) -> datetime | None:
    """Return the time, or None if it is the placeholder `UNDATED`."""
    return None if moment == UNDATED else moment
