"""Helpers for declaring columns."""

from datetime import date, datetime, timedelta
from enum import StrEnum


def choices(options: type[StrEnum]) -> list[tuple[str, str]]:
    return [(option.value, option.value) for option in options]


def week_of(moment: datetime) -> date:
    """Return the Monday of a UTC time's week. Rows store it, because SQLite computes it slowly."""
    return moment.date() - timedelta(days=moment.weekday())
