"""The parts of a table, which the page and each export lay out in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from reviews.domain.outcomes.rates import Rate
from reviews.domain.wording import percent
from reviews.scorecard.slices import Share, Slice


class Link(NamedTuple):
    """A piece of text in a cell, which may link to the findings behind it."""

    text: str
    url: str = ""
    """A path on this site. Without one, it is only text."""


class Point(NamedTuple):
    """A rate in a small chart. Each place is in percent, from the left or from the top."""

    x: float
    y: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Cell:
    """One cell of a table: a value, smaller notes, and perhaps an interval bar or a chart."""

    value: Link
    notes: Sequence[Link] = ()
    rate: Rate | None = None
    """A rate whose interval is drawn in the cell."""
    line: Sequence[Point] = ()
    unchecked: str = ""
    """The reviewer for whom the page offers a spot check here."""


@dataclass(frozen=True)
class Table:
    """One of the scorecard's tables, with its title and its line of explanation."""

    name: str
    title: str
    about: str
    head: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    """The first cell of each names it."""


def words(text: str, *notes: str) -> Cell:
    return Cell(Link(text), [*map(Link, notes)])


def count_of(findings: Slice, *notes: Link) -> Cell:
    return Cell(Link(f"{len(findings):,}", findings.url), notes)


def rate_of(share: Share, *notes: Link) -> Cell:
    rate = share.rate
    if not (interval := rate.clustered_interval):
        return words("–")
    counts = _("%(count)s of %(total)s") % {"count": f"{rate.count:,}", "total": f"{rate.total:,}"}
    about = Link(counts, share.whole.url), Link(likely(*interval)), *notes
    return Cell(Link(percent(rate.value), share.part.url), about, rate)


def likely(low: float, high: float) -> str:
    return _("likely %(low)s to %(high)s") % {"low": percent(low), "high": percent(high)}


def line_of(rates: Sequence[Rate]) -> Cell:
    """Chart rates over time. A period with few verdicts gets no point, as it would mislead."""
    points = []
    for index, rate in enumerate(rates):
        interval = rate.clustered_interval
        if rate.is_small or rate.value is None or not interval:
            continue
        low, high = interval
        x = 100 * (index + 0.5) / len(rates)
        points.append(
            Point(x, y=100 * (1 - rate.value), top=100 * (1 - high), bottom=100 * (1 - low))
        )
    return Cell(Link(""), line=points if len(points) > 1 else ())
