"""Build the scorecard for a selection of findings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from django.http import QueryDict
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.estimates.differences import FEWEST_REQUESTS
from reviews.queries.metrics import Selection
from reviews.scorecard import reading
from reviews.scorecard.conclusions import conclusions_of
from reviews.scorecard.costs import costs_in
from reviews.scorecard.records import Entry, Scorecard
from reviews.scorecard.slices import Scored, Slice
from reviews.scorecard.weighing import Side, weigh
from reviews.spot_checks.results import checked_reviewers

MOST_COMPARED = 6
EVIDENCE = "all", "code"


def scorecard_for(
    selection: Selection, reviewers: Sequence[str] = (), by_code: bool = False
) -> Scorecard:
    """Compare these AI reviewers or, by default, those that share the most pull requests.

    The conclusions are plain text in the active language, with reviewers' names as they are.
    """
    chosen = list(dict.fromkeys(filter(None, reviewers)))
    if len(chosen) > MOST_COMPARED:
        raise UserError(_("Choose at most %d reviewers to compare.") % MOST_COMPARED)
    window = reading.window_on(selection)
    active = reading.requests_of_each(window.selection)
    names = [name for name in chosen if name in active] or _most_active(active)
    findings = reading.scored(window.selection, names, by_code)
    own = _by_reviewer(findings)
    compared = [_entry(name, own, names) for name in names]
    others = [Entry(name, own[name]) for name in own if name not in names]
    others.sort(key=lambda entry: (-len(entry.own), entry.reviewer))
    sides = [
        (Side(a, own[a].shared_with([b])), Side(b, own[b].shared_with([a])))
        for a, b in combinations(names, 2)
    ]
    comparisons = sum(bool(a.findings.decided and b.findings.decided) for a, b in sides)
    pairs = [weigh(a, b, max(comparisons, 1)) for a, b in sides]
    pairs.sort(key=lambda pair: -pair.requests)
    costs = costs_in(window, own, findings.outcome_filter)
    absent = [name for name in chosen if name not in own]
    checked = checked_reviewers(window.selection)
    card = Scorecard(window, findings, compared + others, compared, pairs, costs, checked, absent)
    return replace(card, conclusions=conclusions_of(card))


def scorecard_asked(query: QueryDict) -> Scorecard:
    """Build the scorecard from the query parameters of the page or the API."""
    if (evidence := query.get("evidence") or "all") not in EVIDENCE:
        raise UserError(_("Evidence is either “all” or “code”."))
    return scorecard_for(Selection(query), query.getlist("compare"), evidence == "code")


def _most_active(requests: dict[str, int]) -> list[str]:
    """Choose the reviewers to compare by default.

    One with too few pull requests could never be beaten clearly, so nobody could win if it took
    part.
    """
    established = [name for name, count in requests.items() if count >= FEWEST_REQUESTS]
    return (established if len(established) > 1 else list(requests))[:MOST_COMPARED]


def _by_reviewer(findings: Slice) -> dict[str, Slice]:
    groups: dict[str, list[Scored]] = defaultdict(list)
    for one in findings.findings:
        groups[one.reviewer].append(one)
    return {
        name: replace(findings, findings=group).having("reviewer", name)
        for name, group in groups.items()
    }


def _entry(name: str, own: dict[str, Slice], compared: Sequence[str]) -> Entry:
    shared = {
        one.request
        for reviewer in compared
        for one in own[reviewer].findings
        if name in one.reviewed_by and len(one.reviewed_by) > 1
    }
    return Entry(name, own[name], [other for other in compared if other != name], len(shared))
