"""Read the findings that a scorecard is made from."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, Value

from reviews.domain.outcomes.verdicts import Basis
from reviews.queries import rivals
from reviews.queries.metrics import Selection
from reviews.queries.sparse import read_in_bulk
from reviews.scorecard.slices import Scored, Slice

MOST_FINDINGS = 20_000
SPAN = "period", "after", "before", "week", "since"
# A filter such as the outcome or the reviewer would decide the comparison, so no other is kept.
NARROWING = "repo", "team", "category", "severity", "placement", "path", *SPAN


class Window(NamedTuple):
    """The findings that a scorecard covers: the newest `MOST_FINDINGS` that match its filters."""

    selection: Selection
    cut_at: datetime | None
    """The time of the newest finding that was left out, if any was."""


def window_on(selection: Selection) -> Window:
    kept = {name: selection.parameters.getlist(name) for name in NARROWING}
    # Days are compared as text later, so they are spelled in one way.
    days = {name: str(selection.filters.given.get(name, "")) for name in ("after", "before")}
    view = Selection(kept | days)
    newest = read_in_bulk(view.rows).order_by("-first_seen", "id")
    for id, at in newest.values_list("id", "first_seen")[MOST_FINDINGS:][:1]:
        return Window(view.narrowed(newer_than=id), at)
    return Window(view, None)


def requests_of_each(selection: Selection) -> dict[str, int]:
    """Count the pull requests or commits on which each reviewer has findings.

    The reviewers that share the most of them with others come first.
    """
    rows = set(read_in_bulk(selection.rows).values_list("reviewer", "repo_id", "change"))
    reviewers_on = Counter((repo, change) for _reviewer, repo, change in rows)
    own: Counter[str] = Counter()
    shared: Counter[str] = Counter()
    for reviewer, repo, change in rows:
        own[reviewer] += 1
        shared[reviewer] += reviewers_on[repo, change] > 1
    return {name: own[name] for name in sorted(own, key=lambda n: (-shared[n], -own[n], n))}


def scored(selection: Selection, compared: Sequence[str], by_code: bool) -> Slice:
    """Load the selected findings in one query, with all that the comparison needs to know."""
    reviewed_columns = {name: f"reviewed_by_{number}" for number, name in enumerate(compared)}
    rows = read_in_bulk(selection.rows).values(
        *("repo_id", "change", "pull_request", "week", "reviewer", "category", "severity", "basis"),
        was_doubted=rivals.was_doubted(),
        outcome_without_marks=rivals.outcome_without_marks(),
        basis_without_marks=rivals.basis_without_marks(),
        outcome_by_code=rivals.outcome_by_code() if by_code else Value(""),
        is_also_found=ExpressionWrapper(rivals.also_found_by(compared), BooleanField()),
        **{
            column: ExpressionWrapper(rivals.reviewed_by(name), BooleanField())
            for name, column in reviewed_columns.items()
        },
    )
    findings = [
        Scored(
            request=(row["repo_id"], row["change"]),
            is_pull_request=row["pull_request"] is not None,
            week=row["week"],
            reviewer=row["reviewer"],
            category=row["category"],
            severity=row["severity"],
            unmarked_outcome=row["outcome_without_marks"],
            unmarked_basis=row["basis_without_marks"],
            code_outcome=row["outcome_by_code"],
            reviewed_by=frozenset(name for name, column in reviewed_columns.items() if row[column]),
            is_alone=not row["is_also_found"],
            is_marked=row["basis"] == Basis.REVIEWER_MARK,
            was_doubted=row["was_doubted"],
        )
        for row in rows
    ]
    return Slice(findings, dict(selection.parameters.lists()), by_code)
