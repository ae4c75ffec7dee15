"""Compute rates for any selection of findings. Start with `Selection`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Q, Sum, Value
from django.db.models.functions import NullIf
from django.http import QueryDict

from reviews.domain.dates import UNDATED
from reviews.domain.errors import UserError
from reviews.domain.outcomes.rates import Rate, Tally
from reviews.domain.outcomes.verdicts import Outcome
from reviews.formats.spreadsheet import csv_lines
from reviews.queries.clustering import Clustering
from reviews.queries.counts import REPO, counts
from reviews.queries.filters import Rows
from reviews.queries.findings import END_OF_TIME, FindingFilter, only_repeated
from reviews.queries.ranking import RANKED, Ranking
from reviews.queries.sparse import read_in_bulk

HABITS_OVER = 50_000
# More groups than this would make a query longer than SQLite accepts.
MOST_RANKED = 400
# What rates can be grouped by, and its column. Each is also a filter of the same name.
DIMENSIONS = {
    "category": "category",
    "severity": "severity",
    "reviewer": "reviewer",
    "kind": "reviewer_kind",
    "placement": "placement",
    "model": "model",
    "rule": "rule",
    "repo": "repo__name",
    "directory": "directory",
    "week": "week",
    "policy_version": "policy_version",
    "pull_request": "pull_request",
}
# Each repository has its own of these, so they are counted apart, and named like this.
WITHIN_REPOSITORY = {
    "directory": "{repo} {key}",
    "policy_version": "{repo} v{key}",
    "pull_request": "{repo} #{key}",
}


class Excerpt(NamedTuple):
    """One page of a table of rates."""

    tallies: list[Tally]
    groups: int
    """The total number of groups, including those outside the excerpt."""
    findings: int = 0
    """The findings of all the groups, where all were counted."""


def _group_of(value: Any, repo: str | None = None) -> tuple[str | None, Any]:
    """The `repo` and `key` of the tally for findings that have this value."""
    return (None, None) if value in (None, "", UNDATED.date()) else (repo, value)


class Selection:
    """The findings that rates are computed over, built from a page's or command's parameters.

    It takes AI reviewers' findings unless `kind` says otherwise. `basis` removes no findings: it
    chooses which kinds of evidence to trust, and other verdicts count as open.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.parameters = QueryDict(mutable=True)
        for name in FindingFilter.base_filters.keys() & given.keys():
            value = given.getlist(name) if isinstance(given, QueryDict) else given[name]
            values = [str(v) for v in (value if isinstance(value, list) else [value]) if v]
            if values:
                self.parameters.setlist(name, values)
        kinds = self.parameters.getlist("kind") or ["ai"]
        self.parameters.setlist("kind", ["ai", "tool", "human"] if "all" in kinds else kinds)
        self.parameters["counted"] = "true"
        self.filters = FindingFilter(self.parameters)
        if errors := self.filters.errors:
            name, causes = next(iter(errors.items()))
            raise UserError(f"{name}: {causes[0]}")
        self.bases = self.parameters.getlist("basis")
        self.parameters.pop("basis", None)
        self.filters.given.pop("basis", None)

    def narrowed(self, **more: Any) -> "Selection":
        return Selection(dict(self.parameters.lists()) | {"basis": self.bases} | more)

    @property
    def rows(self) -> Rows:
        rows: Rows = self.filters.qs.order_by()
        return rows

    def tallies(self, by: str) -> list[Tally]:
        """Count each group's findings. Weeks and versions come in order, others largest first."""
        if by not in DIMENSIONS:
            raise UserError(f"Rates can be grouped by: {', '.join(DIMENSIONS)}.")
        groups: dict[tuple[str | None, Any], Tally] = {}
        apart = [REPO] if by in WITHIN_REPOSITORY else []
        found = counts(self.filters, DIMENSIONS[by], "outcome", "basis", *apart)
        for (value, outcome, basis, *repos), count in found.items():
            repo, key = _group_of(value, *repos)
            if (repo, key) not in groups:
                groups[repo, key] = Tally(key, repo=repo)
            self._add(groups[repo, key], outcome, basis, count)
        ordered = sorted(groups.values(), key=lambda t: (t.key is not None, t.repo, t.key))
        if by in ("week", "policy_version"):
            return ordered
        return sorted(ordered, key=lambda tally: -tally.findings)

    def some_tallies(self, by: str, start: int, most: int) -> Excerpt:
        """Return one page of `tallies`.

        For directories and pull requests, which are too many to load, only that page is counted.
        """
        if by not in RANKED or most > MOST_RANKED:
            tallies = self.tallies(by)
            return Excerpt(tallies[start : start + most], len(tallies), Tally.sum(tallies).findings)
        ranking = Ranking(self.filters, by)
        places, groups = ranking.places(start, start + most)
        groups = groups if places or not start else ranking.places(0, 1)[1]
        chosen = {(place.repo_id, place.key): Tally(place.key, repo=place.repo) for place in places}
        for (repo_id, key, outcome, basis), count in ranking.verdicts(places).items():
            if tally := chosen.get((repo_id, key)):
                self._add(tally, outcome, basis, count)
        return Excerpt(list(chosen.values()), groups)

    def clustering(self, *columns: str, total: int | None = None) -> Clustering:
        return Clustering(self.rows, self.bases, columns, total)

    def clustered(self, tallies: list[Tally], by: str) -> list[Tally]:
        """Add to each tally how its findings are spread over pull requests, for its intervals."""
        columns = DIMENSIONS[by], *([REPO] if by in WITHIN_REPOSITORY else [])
        alone = [t for t in tallies if by == "pull_request" and t.key is not None]
        for tally in alone:
            tally.rest_on_one_request()
        if others := [((t.repo, t.key), t) for t in tallies if not t.clusters]:
            self.clustering(*columns).describe(others, _group_of, *columns)
        return tallies

    def _add(self, tally: Tally, outcome: str, basis: str, count: int) -> None:
        if self.bases and basis not in self.bases:
            outcome, basis = Outcome.OPEN, ""
        tally.add(outcome, basis, count)

    def name_of(self, tally: Tally, by: str) -> str:
        """Name a group by its key, adding the repository if the selection spans several."""
        if tally.repo and "repo" not in self.parameters:
            return WITHIN_REPOSITORY[by].format(repo=tally.repo, key=tally.key)
        return str(tally.key)

    def total(self) -> Tally:
        return Tally.sum(self.tallies("kind"))


@dataclass(frozen=True)
class Habits:
    """How one reviewer works: how often it repeats itself, how much it says, and its tokens."""

    repeats: Rate
    """Of all the times that the reviewer raised something, those when it had said it before."""
    changes: int
    tokens: int
    accepted_with_tokens: int
    since: datetime | None = None
    """The start of the period that was counted, if a long history was cut short."""
    raised_again: int = 0
    """The repeats that are further occurrences of a finding, such as reposts after a push."""
    findings: int = 0

    @property
    def alike(self) -> int:
        """The other repeats: findings that say what an earlier one in their repository says."""
        return self.repeats.count - self.raised_again

    @property
    def per_change(self) -> float | None:
        return (self.findings or self.repeats.total) / self.changes if self.changes else None

    @property
    def tokens_per_accepted(self) -> int | None:
        return self.tokens // self.accepted_with_tokens if self.accepted_with_tokens else None

    def as_json(self) -> dict[str, Any]:
        return {
            "repeat_rate": self.repeats.value,
            "repeat_rate_interval": self.repeats.interval,
            "comments_per_change": self.per_change,
            "tokens_per_accepted": self.tokens_per_accepted,
            "raised_again": self.raised_again if self.repeats.total else None,
        }


NO_HABITS = Habits(Rate(0, 0), 0, 0, 0)


def reviewer_habits(selection: Selection) -> dict[str, Habits]:
    """Each reviewer's repeats, volume and tokens, over the newest `HABITS_OVER` findings.

    A reviewer that has none of those findings is left out.
    """
    rows, since = read_in_bulk(selection.rows), None
    # Distinct counts cannot be rolled up, so a long history is cut to its newest findings.
    newest_first = rows.order_by("-first_seen").values_list("first_seen", flat=True)
    for since in newest_first[HABITS_OVER : HABITS_OVER + 1]:
        # With only one bound, SQLite would read every finding in the order of its reviewers.
        rows = rows.filter(first_seen__range=(since, END_OF_TIME))
    volumes = _volumes(rows)
    tokens, accepted_with_tokens = _tokens_and_accepted(rows)
    return {
        reviewer: Habits(
            repeats=Rate(volume["raised"] - volume["gists"], volume["raised"]),
            changes=volume["changes"],
            tokens=tokens[reviewer],
            accepted_with_tokens=accepted_with_tokens[reviewer],
            since=since,
            raised_again=volume["raised"] - volume["fresh"],
            findings=volume["total"],
        )
        for reviewer, volume in volumes.items()
    }


def _volumes(rows: Rows) -> dict[str, Counter[str]]:
    """How much each reviewer raised. Distinct values are counted within each repository."""
    outside_pull_requests = Q(pull_request=None)
    measures = {
        "total": Count("pk"),
        "raised": Sum("times_seen"),
        "fresh": Count("pk", filter=~only_repeated()),
        "gists": Count("gist", distinct=True, filter=~only_repeated()),
        "changes": Count("pull_request", distinct=True)
        + Count(NullIf("commit", Value("")), distinct=True, filter=outside_pull_requests),
    }
    volumes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows.values("reviewer", "repo_id").annotate(**measures):
        volumes[row["reviewer"]].update({name: row[name] for name in measures})
    return volumes


def _tokens_and_accepted(rows: Rows) -> tuple[Counter[str], Counter[str]]:
    """By reviewer: the tokens of the runs that report any, and those runs' accepted findings."""
    metered = rows.filter(occurrences__run__tokens_in__gt=0, occurrences__run__staged=False)
    count_accepted = Count("pk", distinct=True, filter=Q(outcome=Outcome.ACCEPTED))
    accepted = Counter(dict(metered.values_list("reviewer").annotate(n=count_accepted)))
    tokens: Counter[str] = Counter()
    if accepted:
        run = (f"occurrences__run__{column}" for column in ("id", "tokens_in", "tokens_out"))
        for reviewer, _run_id, read, written in metered.values_list("reviewer", *run).distinct():
            tokens[reviewer] += read + (written or 0)
    return tokens, accepted


def rate_rows(
    selection: Selection, by: str, tallies: list[Tally] | None = None
) -> list[dict[str, Any]]:
    """Build the rows for the API, the command and the CSV: one for each group, or each of
    `tallies`.
    """
    tallies = selection.tallies(by) if tallies is None else tallies
    habits = reviewer_habits(selection) if by == "reviewer" else {}
    return [_row(tally, by, habits) for tally in selection.clustered(tallies, by)]


def rates_csv(selection: Selection, by: str, tallies: list[Tally] | None = None) -> Iterator[str]:
    return csv_lines(rate_rows(selection, by, tallies), blank=_row(Tally(), by, {}))


def _row(tally: Tally, by: str, habits: Mapping[str, Habits]) -> dict[str, Any]:
    row = tally.as_json() | ({"repo": tally.repo} if by in WITHIN_REPOSITORY else {})
    if by == "reviewer":
        row |= habits.get(tally.key or "", NO_HABITS).as_json()
    # Last, so that the columns of a CSV keep their places.
    return row | tally.requests_as_json()
