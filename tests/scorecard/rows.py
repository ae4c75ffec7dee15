"""Histories of several reviewers, written in bulk."""

from itertools import count

from reviews.models import Finding
from reviews.models.columns import week_of
from reviews.queries.metrics import Selection
from reviews.scorecard.card import scorecard_for
from tests.factories import WHEN, make_repo

# One letter for each verdict. Code evidence is lower case, and a reply is upper case.
VERDICTS = {
    "a": ("accepted", "code", None),
    "i": ("ignored", "code", None),
    "A": ("accepted", "statement", None),
    "F": ("false_positive", "statement", None),
    "W": ("wont_fix", "statement", None),
    ".": ("open", "", None),
    # The reviewer's own mark: alone, where the code agrees, and where it does not.
    "m": ("accepted", "reviewer_mark", None),
    "+": ("accepted", "reviewer_mark", "accepted"),
    "-": ("accepted", "reviewer_mark", "ignored"),
}
_numbers = count(1)


def reviewed(reviewer, requests, verdicts, repo=None, at=WHEN, **fields):
    """On each of these pull requests, a finding for each letter, at a place of its own."""
    repo = repo or make_repo()

    def finding(request, letter):
        number, (outcome, basis, unmarked) = next(_numbers), VERDICTS[letter]
        row = {"id": f"{number:012x}", "message": "The total can overflow", "path": "cart.py"}
        row |= {"reviewer": reviewer, "reviewer_kind": "ai", "line_start": 10 * number}
        row |= {"category": "bug", "severity": "medium"}
        row |= {"pull_request": request, "change": f"#{request}"}
        row |= {"outcome": outcome, "basis": basis, "unmarked_outcome": unmarked}
        return Finding(repo=repo, first_seen=at, last_seen=at, week=week_of(at), **row | fields)

    return Finding.objects.bulk_create(finding(n, one) for n in requests for one in verdicts)


def pulls(last, first=1):
    return range(first, last + 1)


def card(*reviewers, by_code=False, **filters):
    return scorecard_for(Selection(filters), reviewers, by_code)


def rows(made):
    return {row["reviewer"]: row for row in made.as_json()["reviewers"]}


def told(made):
    return " ".join(made.conclusions)
