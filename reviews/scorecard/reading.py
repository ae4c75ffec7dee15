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
    """The newest AI findings in view."""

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
    """On how many requests each reviewer has findings. Those that share the most come first."""
    rows = set(read_in_bulk(selection.rows).values_list("reviewer", "repo_id", "change"))
    crowds = Counter(row[1:] for row in rows)
    own, shared = Counter(row[0] for row in rows), Counter(r[0] for r in rows if crowds[r[1:]] > 1)
    return {name: own[name] for name in sorted(own, key=lambda n: (-shared[n], -own[n], n))}


def scored(selection: Selection, compared: Sequence[str], by_code: bool) -> Slice:
    rows = read_in_bulk(selection.rows).values_list(
        *("repo_id", "change", "pull_request", "week", "reviewer", "category", "severity"),
        "basis",
        rivals.was_doubted(),
        rivals.outcome_without_marks(),
        rivals.basis_without_marks(),
        rivals.outcome_by_code() if by_code else Value(""),
        ExpressionWrapper(rivals.also_found_by(compared), BooleanField()),
        *(ExpressionWrapper(rivals.reviewed_by(name), BooleanField()) for name in compared),
    )
    findings = [
        Scored(
            (repo, change),
            *(number is not None, week, reviewer, category, severity, outcome, basis, by_the_code),
            frozenset(name for name, has in zip(compared, reviewed, strict=True) if has),
            not is_also_found,
            deciding == Basis.REVIEWER_MARK,
            was_doubted,
        )
        for (
            repo, change, number, week, reviewer, category, severity, deciding, was_doubted,
            outcome, basis, by_the_code, is_also_found, *reviewed,
        ) in rows
    ]  # fmt: skip
    return Slice(findings, dict(selection.parameters.lists()), by_code)
