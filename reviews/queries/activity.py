"""Count findings and commits, in total and for each week."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from reviews.domain.dates import UNDATED
from reviews.domain.findings.taxonomy import Severity
from reviews.queries.commits import CommitFilter
from reviews.queries.counts import counts
from reviews.queries.filters import ScopedFilter, horizon
from reviews.queries.findings import FindingFilter

MAX_WEEKS = 52


@dataclass(frozen=True)
class Activity:
    """The Overview's counts of findings and commits, in total and by week."""

    findings: int
    commits: int
    severities: list[tuple[str, int]]
    statuses: list[tuple[str, int]]
    weeks: list[tuple[date, int, int]]
    """Each week's findings and commits."""
    future_findings: int = 0
    future_commits: int = 0
    """Commits dated in the future. They are in the totals, but in none of the weeks."""
    undated_findings: int = 0


def activity(scope: Mapping[str, Any]) -> Activity:
    """Count the findings and commits that match these filters. `kind` narrows only the findings."""
    findings, commits = FindingFilter(scope), CommitFilter(scope)
    severities, statuses = _by(findings, "severity"), _by(commits, "status")
    found, made = _by(findings, "week"), _by(commits, "week")
    end = horizon().date()
    return Activity(
        findings=severities.total(),
        commits=statuses.total(),
        severities=[(name, severities[name]) for name in Severity if severities[name]],
        statuses=statuses.most_common(6),
        weeks=[(week, found[week], made[week]) for week in recent_weeks([*found, *made])],
        future_findings=sum(count for week, count in found.items() if week >= end),
        future_commits=sum(count for week, count in made.items() if week >= end),
        undated_findings=found[UNDATED.date()],
    )


def recent_weeks(weeks: Sequence[date | None]) -> list[date]:
    """List the weeks to chart: from the earliest date to the latest that is not in the future.

    The list covers a year at most.
    """
    end = horizon().date()
    dated = [week for week in weeks if week and week != UNDATED.date() and week < end]
    if not dated:
        return []
    count = min((max(dated) - min(dated)).days // 7 + 1, MAX_WEEKS)
    return [max(dated) - timedelta(weeks=back) for back in reversed(range(count))]


def _by(filters: ScopedFilter, column: str) -> Counter[Any]:
    return Counter({value: count for (value,), count in counts(filters, column).items()})
