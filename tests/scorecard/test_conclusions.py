"""The sentences that a scorecard opens with."""

import pytest

from tests.pull_requests.rows import printed
from tests.scorecard.rows import card, pulls, reviewed, told
from tests.spot_checks.scenes import answer_all, drawn

pytestmark = pytest.mark.django_db


def priced(reviewer, amount, *more):
    printed("price", "set", reviewer, amount, "--per", "pull-request", *more)


def test_the_cheaper_reviewer_is_named_even_when_the_other_is_accepted_more_often():
    reviewed("good", pulls(30), "aaaai")
    reviewed("poor", pulls(30), "aiiii")
    priced("good", "8")
    priced("poor", "1")

    first, second, *_ = card().conclusions

    assert first.startswith("good is accepted more often than poor")
    assert second.startswith("So far, poor has cost less for each accepted finding than good.")


@pytest.mark.parametrize(
    "verdicts, terms",
    [
        ("a....", ["2"]),
        ("a", ["1"]),
        ("a", ["9", "--currency", "JPY"]),
        ("a", ["9", "--repo", "shop"]),
    ],
    ids=["open findings could turn it", "a tie", "another currency", "other repositories"],
)
def test_no_reviewer_is_called_cheaper_on_unlike_terms(verdicts, terms):
    reviewed("one", pulls(10), "a")
    reviewed("other", pulls(10), verdicts)
    priced("one", "1")
    priced("other", *terms)

    assert "other cost " in told(card())
    assert "cost less" not in told(card())


def test_only_the_compared_reviewers_costs_are_told():
    for name in "one", "other":
        reviewed(name, pulls(10), "a")
        priced(name, "1")

    assert "one cost 1.00 USD" in told(card("one"))
    assert "other cost" not in told(card("one"))


@pytest.mark.parametrize("inferred, is_contradicted", [("i", True), ("a", False)])
def test_a_spot_check_that_contradicts_the_inferred_acceptance_says_so(inferred, is_contradicted):
    reviewed("bot", pulls(100), inferred)
    answer_all(drawn(reviewer="bot"), lambda pick: "accepted")

    assert "That check puts its acceptance at 100%" in told(card())
    assert ("its automatic verdicts may be wrong" in told(card())) == is_contradicted


def test_one_pull_request_does_not_read_as_a_tie():
    for name in "one", "two", "three":
        reviewed(name, [1], "a")

    first, second, *_ = card().conclusions

    assert first == "There is not enough comparable data to rank these 3 reviewers."
    assert second.endswith("enough to show a gap of 10 percentage points, if there is one.")


def test_reviewers_that_share_nothing_with_the_others_are_named_together():
    for name, first in ("good", 1), ("poor", 1), ("early", 11), ("late", 21):
        reviewed(name, pulls(first + 9, first), "a")

    assert "early and late cannot be compared" in told(card())
