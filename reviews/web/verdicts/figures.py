"""Prepare rates for templates, giving each number a link to the findings behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext as _

from reviews.domain.outcomes.rates import DECIDED, JUDGED, NOISE, Rate, Tally
from reviews.domain.outcomes.verdicts import Outcome
from reviews.queries.activity import recent_weeks
from reviews.queries.metrics import Selection
from reviews.web.labels import label_of

_WORDS = "category", "severity", "kind", "placement"


@dataclass(frozen=True)
class Figure:
    """A rate, with links to the findings in its count and in its total."""

    rate: Rate
    count_url: str
    total_url: str


@dataclass(frozen=True)
class Group:
    """One row of a table of rates."""

    selection: Selection
    tally: Tally
    by: str = ""
    all_findings: int = 0

    @property
    def name(self) -> str:
        key = self.tally.key
        if key is None:
            return _("no date") if self.by == "week" else _("none")
        return label_of(key) if self.by in _WORDS else self.selection.name_of(self.tally, self.by)

    @cached_property
    def _list_url(self) -> str:
        return reverse("findings")

    def link(self, **narrower: Sequence[str]) -> str:
        """Return the URL of this row's findings, or "" if the page's filters exclude them all."""
        query = dict(self.selection.parameters.lists())
        if self.by == "week" and self.tally.key is None:
            query["undated"] = ["true"]
        elif self.by and self.tally.key is None:
            query["without"] = [*query.get("without", ()), self.by]
        elif self.by:
            query[self.by] = [str(self.tally.key)]
        if self.tally.repo:
            query["repo"] = [self.tally.repo]
        for name, values in narrower.items():
            given = query.get(name) or values
            query[name] = [value for value in values if value in given]
            if values and not query[name]:
                return ""
        return f"{self._list_url}?{urlencode(query, doseq=True)}"

    def _with(self, *outcomes: str) -> str:
        return self.link(outcome=outcomes, basis=self.selection.bases)

    @property
    def url(self) -> str:
        return self.link()

    @property
    def page_url(self) -> str:
        """The page of the pull request that the row stands for, if it stands for one."""
        if self.by == "pull_request" and self.tally.repo and self.tally.key:
            return reverse("pull", args=[self.tally.repo, self.tally.key])
        return ""

    @property
    def acceptance(self) -> Figure:
        return Figure(self.tally.acceptance, self._with(Outcome.ACCEPTED), self._with(*DECIDED))

    @property
    def false_positives(self) -> Figure:
        believed = [basis for basis in JUDGED if basis in (self.selection.bases or JUDGED)]
        wrong = self._with(Outcome.FALSE_POSITIVE)
        return Figure(self.tally.false_positives, wrong, self.link(basis=believed))

    @property
    def noise(self) -> Figure:
        return Figure(self.tally.noise, self._with(*NOISE), self._with(*DECIDED))

    @property
    def coverage(self) -> Figure:
        return Figure(self.tally.coverage, self._with(*DECIDED), self.url)

    @property
    def figures(self) -> list[Figure]:
        return [self.acceptance, self.false_positives, self.noise, self.coverage]

    @property
    def bases(self) -> list[tuple[str, int, str]]:
        return [(b, n, self.link(basis=[b])) for b, n in self.tally.bases.items() if n]

    @property
    def is_valued(self) -> bool:
        is_named = self.by == "category" and self.tally.key != "other"
        return is_named and self.tally.is_rare_but_valued(self.all_findings)


def groups(selection: Selection, by: str, clustered: bool = True) -> list[Group]:
    """The rows of a table of rates.

    `clustered=False` saves a query, and its intervals then treat findings as independent.
    """
    tallies = selection.tallies(by)
    if clustered:
        selection.clustered(tallies, by)
    everything = sum(tally.findings for tally in tallies)
    return [Group(selection, tally, by, everything) for tally in tallies]


def trend(
    weeks: Sequence[Group], marks: Sequence[tuple[date, str]] = (), starts: Sequence[date] = ()
) -> dict[str, Any]:
    """Build the data for the chart of rates over time.

    A week with no verdicts gets no point, and one with few is drawn faintly. For periods longer
    than a week, `starts` has their first days, which are also the groups' keys.
    """
    by_week = {group.tally.key: group.tally for group in weeks}
    labels = list(starts) or recent_weeks(list(by_week))
    series = []
    for name, label, colour in (
        ("acceptance", _("Acceptance"), "success"),
        ("noise", _("Noise"), "muted"),
        ("false_positives", _("False positives"), "danger"),
    ):
        rates = [getattr(by_week.get(week, Tally()), name) for week in labels]
        values: dict[str, list[Any]] = {
            "data": [rate.value for rate in rates],
            "notes": list(map(str, rates)),
        }
        values["few"] = [rate.is_small for rate in rates]
        series.append({"label": label, "type": "line", "colour": colour, **values})
    placed = [
        {"index": labels.index(week), "label": text} for week, text in marks if week in labels
    ]
    return {"labels": labels, "series": series, "rates": True, "marks": placed}
