"""The spans of time that pages and rates can be limited to."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from enum import StrEnum
from statistics import median
from typing import NamedTuple

# A trend's points are this many weeks long: the shortest that usually holds enough verdicts.
WEEKS_IN_A_POINT = 1, 2, 4, 13
VERDICTS_IN_A_POINT = 30
FEWEST_POINTS, MOST_POINTS = 3, 26


class Period(StrEnum):
    """The choices of the period selector, such as the last 30 days."""

    WEEK = "7d"
    MONTH = "30d"
    QUARTER = "90d"
    YEAR = "1y"
    ALL = "all"

    @property
    def length(self) -> timedelta | None:
        days = {"7d": 7, "30d": 30, "90d": 90, "1y": 365}.get(self)
        return timedelta(days=days) if days else None


class Span(NamedTuple):
    """Whole weeks, from a Monday."""

    start: date
    weeks: int

    @property
    def end(self) -> date:
        """The first day after it."""
        return self.start + timedelta(weeks=self.weeks)

    @property
    def last_day(self) -> date:
        return self.end - timedelta(days=1)

    @property
    def mondays(self) -> list[date]:
        return [self.start + timedelta(weeks=n) for n in range(self.weeks)]


def readable_periods(mondays: Sequence[date], verdicts: Mapping[date, int]) -> list[Span]:
    """Divide consecutive weeks into equal spans that hold enough verdicts to show a trend.

    The last span ends with the last week, so the first may begin before the first week.
    """
    chosen: list[Span] = []
    for weeks in WEEKS_IN_A_POINT:
        ends = mondays[::-weeks][::-1]
        spans = [Span(last - timedelta(weeks=weeks - 1), weeks) for last in ends]
        if chosen and len(spans) < FEWEST_POINTS:
            break
        chosen = spans
        sizes = [sum(verdicts.get(week, 0) for week in span.mondays) for span in spans]
        if len(spans) <= MOST_POINTS and median(sizes or [0]) >= VERDICTS_IN_A_POINT:
            break
    return chosen
