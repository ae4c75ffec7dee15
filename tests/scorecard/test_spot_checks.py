"""What a scorecard takes from spot checks."""

import pytest

from reviews.scorecard.exports import as_text
from tests.scorecard.rows import card, pulls, reviewed, rows, told
from tests.spot_checks.scenes import answer_all, drawn, report_of

pytestmark = pytest.mark.django_db


def checked(wrong, otherwise):
    reviewed("bot", pulls(40), ".")
    check = drawn(reviewer="bot")
    answer_all(check, lambda pick: "false_positive" if pick.number <= wrong else otherwise)
    return check


@pytest.mark.parametrize("wrong", [0, 3])
def test_a_check_of_unmerged_work_gives_false_positives_and_no_acceptance(wrong):
    check = checked(wrong, "valid")

    assert report_of(check).acceptance is None
    found = rows(card())["bot"]["spot_check"]
    assert (found["false_positive_rate"], found["acceptance_rate"]) == (wrong / 30, None)
    assert "False positives are unknown" not in told(card())


def test_its_false_positives_replace_those_of_the_few_answers_that_became_verdicts():
    checked(3, "valid")

    assert "False positives\n    bot  10% · " in as_text(card())


@pytest.mark.parametrize("view", [{"category": "bug"}, {"path": "cart.py"}, {"severity": "medium"}])
def test_a_check_of_all_findings_does_not_speak_for_some_of_them(view):
    checked(3, "accepted")

    assert rows(card())["bot"]["spot_check"]
    assert rows(card(**view))["bot"]["spot_check"] is None
