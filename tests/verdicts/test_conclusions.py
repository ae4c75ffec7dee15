"""The sentence that opens each page about findings, triage, rates and pull requests."""

import re
from html import unescape

import pytest

from reviews.domain.outcomes.verdicts import Outcome
from reviews.services.verdicts import manual
from reviews.web.verdicts import rates
from tests.factories import make_finding
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db


def lede(client, url):
    answer = client.get(url)
    assert answer.status_code == 200
    return unescape("".join(re.findall(r'<p class="lede"[^>]*>(.*?)</p>', answer.text)))


def decided(title, outcome, **fields):
    finding = make_finding(title, **fields)
    manual.set_verdict([finding], Outcome(outcome), "mia")
    return finding


def test_the_list_counts_the_verdicts_of_the_findings_that_match(admin_client):
    assert lede(admin_client, "/findings") == ""
    make_finding("Race", path="a/race.py")
    assert lede(admin_client, "/findings") == "No finding in this list has a verdict yet."
    decided("Leak", "accepted", path="a/leak.py")
    decided("Typo", "ignored", path="b/typo.py")
    assert lede(admin_client, "/findings") == (
        "2 of 3 in this list have a verdict: 1 accepted, 1 ignored."
    )
    assert (
        lede(admin_client, "/findings?path=a") == "1 of 2 in this list has a verdict: 1 accepted."
    )
    assert lede(admin_client, "/findings?outcome=nonsense") == ""


def test_false_positives_are_counted_in_the_plural(admin_client):
    decided("Leak", "false_positive")
    assert lede(admin_client, "/findings").endswith(": 1 false positive.")
    decided("Typo", "false_positive")
    assert lede(admin_client, "/findings").endswith(": 2 false positives.")


@pytest.mark.parametrize(("value", "word"), [("true", "yes"), ("false", "no")])
def test_a_yes_or_no_filter_is_shown_in_words(admin_client, value, word):
    make_finding("Race")
    assert f"Counted in rates: {word} " in admin_client.get(f"/findings?counted={value}").text


def test_triage_counts_what_is_waiting_and_the_replies_that_come_first(admin_client):
    decided("Leak", "accepted")
    assert lede(admin_client, "/triage") == ""
    make_finding("Race")
    assert lede(admin_client, "/triage") == "1 finding is waiting for a verdict."
    thread(comment(), reply(2, "Hmm, what do you think?"))
    assert lede(admin_client, "/triage") == (
        "2 findings are waiting for a verdict. "
        "1 has a reply that ocr-web could not interpret, and comes first."
    )


def test_a_finding_gives_its_verdict_and_where_that_came_from(admin_client):
    finding = make_finding("Race")
    assert lede(admin_client, finding.get_absolute_url()) == "This finding has no verdict yet."
    finding = thread(comment(), reply(2, "Fixed, thanks."))
    assert lede(admin_client, finding.get_absolute_url()) == (
        "This finding was accepted. "
        "The verdict comes from a reply, a reaction or another statement."
    )
    manual.set_verdict([finding], Outcome.WONT_FIX, "mia")
    assert lede(admin_client, finding.get_absolute_url()) == (
        "This finding was declined or postponed. The verdict was set manually."
    )


def test_rates_give_the_acceptance_of_all_pages_and_name_weak_rows(admin_client, monkeypatch):
    assert lede(admin_client, "/rates") == ""
    make_finding("Race")
    assert lede(admin_client, "/rates").startswith("None of these findings has a verdict yet")
    decided("Leak", "accepted", category="bug")
    for number in range(1, 20):
        decided(f"Spacing {number}", "ignored", category="style", pull_request=number)
    expected = (
        "Of the findings that have a verdict, 5% were accepted (1 of 20). "
        "Seldom accepted in the table below: style."
    )
    assert lede(admin_client, "/rates") == expected
    monkeypatch.setattr(rates, "PAGE_SIZE", 1)
    assert lede(admin_client, "/rates") == expected


def test_the_list_of_pull_requests_sums_their_findings(admin_client):
    decided("Leak", "accepted", pull_request=1)
    make_finding("Race", pull_request=2)
    assert lede(admin_client, "/pulls") == (
        "The pull requests on this page have 2 findings: 1 accepted, 1 with no verdict."
    )


def test_spot_checks_open_with_their_purpose_and_then_with_the_newest_result(admin_client):
    make_finding("Race", reviewer="sage")
    assert lede(admin_client, "/spot-checks").startswith("In a spot check you read a random sample")
    admin_client.post("/spot-checks/-/draw", {"reviewer": "sage"})
    assert lede(admin_client, "/spot-checks") == (
        "The newest spot check is of sage. Too few answers to conclude anything yet: 0 of 1."
    )
