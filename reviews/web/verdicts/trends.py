"""Rates over time, in periods that are long enough to read."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from reviews.domain.outcomes.periods import Span, readable_periods
from reviews.domain.outcomes.rates import Tally
from reviews.domain.outcomes.shifts import Shift, shifts
from reviews.queries.activity import recent_weeks
from reviews.queries.clustering import Clustering
from reviews.queries.metrics import Selection
from reviews.web.verdicts.figures import Group, trend


@dataclass(frozen=True, kw_only=True)
class Point(Group):
    """One period of a trend."""

    span: Span
    shift: Shift | None = None

    @property
    def name(self) -> str:
        days = {"first": self.span.start.isoformat(), "last": self.span.last_day.isoformat()}
        return _("%(first)s to %(last)s") % days

    def link(self, **narrower: Sequence[str]) -> str:
        return super().link(after=[str(self.span.start)], before=[str(self.span.end)], **narrower)


def tallies_of(
    spans: Sequence[Span], weeks: Mapping[date, Tally], clustering: Clustering
) -> list[Tally]:
    """A tally for each span, whose key is its first day."""
    tallies = [Tally.sum(weeks[week] for week in span.mondays if week in weeks) for span in spans]
    for span, tally in zip(spans, tallies, strict=True):
        tally.key = span.start
    starts = {week: span.start for span in spans for week in span.mondays}
    clustering.describe([(tally.key, tally) for tally in tallies], starts.get, "week")
    return tallies


class Trend:
    """The Overview's rates over time, as a chart and as the rows of its table."""

    def __init__(
        self, selection: Selection, weeks: Mapping[date, Tally], clustering: Clustering
    ) -> None:
        verdicts = {week: tally.decided for week, tally in weeks.items()}
        spans = readable_periods(recent_weeks(list(weeks)), verdicts)
        tallies = tallies_of(spans, weeks, clustering)
        shifted = dict(shifts(tallies))
        self.weeks_in_a_point = spans[0].weeks if spans else 1
        self.points = [
            Point(selection, tally, span=span, shift=shifted.get(index))
            for index, (span, tally) in enumerate(zip(spans, tallies, strict=True))
        ]

    @property
    def shifted(self) -> list[Point]:
        return [point for point in self.points if point.shift]

    @property
    def rows(self) -> list[Point]:
        return [point for point in reversed(self.points) if point.tally.findings]

    def chart(self, versions: Sequence[tuple[date, str]]) -> dict[str, Any]:
        """Build the chart's data, marking each shift in the evidence and each version gone live."""
        starts = [point.span.start for point in self.points]
        marks: dict[date, list[str]] = {start: [] for start in starts}
        for number, point in enumerate(self.shifted, 1):
            marks[point.span.start].append(f"({number})")
        # Where several versions fall in one period, the last stands for them.
        live = {
            starts[bisect_right(starts, week) - 1]: name
            for week, name in versions
            if starts and starts[0] <= week < self.points[-1].span.end
        }
        for start, name in live.items():
            marks[start].append(name)
        named = [(start, " ".join(names)) for start, names in marks.items() if names]
        return trend(self.points, named, starts)
