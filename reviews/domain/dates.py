"""How far a date that comes from outside is trusted."""

from datetime import datetime, timedelta

# Two machines' clocks may differ by this much without either being wrong.
CLOCK_SKEW = timedelta(minutes=10)


def believed(stated: datetime, known_at: datetime) -> datetime:
    """Nothing happens after we have heard of it, so a later date gives way to that moment."""
    return known_at if stated > known_at + CLOCK_SKEW else stated
