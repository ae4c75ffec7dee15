"""Giving and undoing verdicts through the forms: repeats, two people, and what the page says."""

import io
import re
from html import unescape

import pytest
from django.core.management import call_command

from reviews.models import AuditEntry
from tests.factories import make_finding, make_repo
from tests.threads import comment, reply, thread, verdict

pytestmark = pytest.mark.django_db


def decide(client, *findings, **fields):
    fields = {"id": [finding.id for finding in findings], "next": "/triage", "seen": ""} | fields
    return client.post("/findings/-/decide", fields, follow=True)


def undo(client, page="/triage"):
    return client.post("/findings/-/undo", {"next": page}, follow=True)


def said(answer):
    return " ".join(str(message) for message in answer.context["messages"])


def press(client, answer):
    """The button of the last message."""
    action, form = re.findall(r'action="([^"]*)" data-undo>(.*?)</form>', answer.text)[-1]
    fields = {}
    for name, value in re.findall(r'name="(?!csrf)(\w+)" value="([^"]*)"', form):
        fields.setdefault(name, []).append(unescape(value))
    return client.post(action, fields, follow=True)


def test_a_verdict_sent_twice_is_one_verdict_and_one_undo_takes_it_back(admin_client):
    finding = make_finding("Leak")
    decide(admin_client, finding, outcome="accepted")
    again = decide(admin_client, finding, outcome="accepted")
    assert finding.evidence.count() == 1
    assert said(again) == "Marked “Leak” as accepted."
    assert "“Leak” was taken back. Verdict now: open." in said(undo(admin_client))
    assert verdict(finding) == ("open", "")


def test_the_api_records_a_repeated_verdict_once(api):
    finding = make_finding()
    for _ in range(2):
        api.post(
            f"/api/v1/findings/{finding.id}/verdict", {"outcome": "ignored"}, "application/json"
        )
    assert finding.evidence.count() == 1


def test_an_undo_says_what_decides_now(admin_client):
    finding = thread(comment(), reply(2, "Fixed."))
    decide(admin_client, finding, outcome="wont_fix")
    assert "Verdict now: accepted (a reply or reaction)." in said(undo(admin_client))


def test_an_undo_that_finds_nothing_says_so_and_is_not_audited(admin_client, api):
    finding = make_finding("Leak")
    decide(admin_client, finding, outcome="accepted")
    api.delete(f"/api/v1/findings/{finding.id}/verdict")
    assert said(undo(admin_client)).startswith("Nothing changed: that verdict on “Leak”")
    warnings = io.StringIO()
    call_command("verdict", finding.id, "--undo", stdout=io.StringIO(), stderr=warnings)
    assert "Nothing was undone" in warnings.getvalue()
    assert AuditEntry.objects.filter(action="verdict.undo").count() == 1


def test_the_second_of_two_people_is_told_and_can_overrule(admin_client, maintainer_client):
    contested, free = make_finding("Leak"), make_finding("Typo")
    decide(maintainer_client, contested, outcome="accepted")
    answer = decide(admin_client, contested, free, outcome="false_positive", reason="It is closed")
    assert (verdict(contested)[0], verdict(free)[0]) == ("accepted", "false_positive")
    assert "Marked “Typo” as false positive." in said(answer)
    assert re.search("“Leak” was not recorded.*accepted, by maintainer", said(answer))

    assert "This overrules accepted, by maintainer." in said(press(admin_client, answer))
    assert (verdict(contested)[0], contested.reason) == ("false_positive", "It is closed")
    assert "Verdict now: false positive (set manually)." in said(undo(maintainer_client))


def test_undo_leaves_the_verdicts_of_another_queue_alone(admin_client):
    finding = make_finding(repo=make_repo("shop"))
    make_finding(repo=make_repo("blog"))
    decide(admin_client, finding, outcome="accepted", next="/triage?repo=shop&kind=ai")
    answer = undo(admin_client, "/triage?repo=blog")
    assert verdict(finding)[0] == "accepted"
    assert "no verdict on this page" in said(answer)
    undo(admin_client, "/triage?kind=ai&period=&repo=shop&page=1")
    assert verdict(finding)[0] == "open"


def test_every_chosen_finding_gets_the_verdict(admin_client):
    findings = [make_finding(f"Leak {n}") for n in range(51)]
    answer = decide(admin_client, *findings, outcome="ignored")
    assert {verdict(finding)[0] for finding in findings} == {"ignored"}
    assert "51 findings (“Leak 0”, “Leak 1”, “Leak 2”, …)" in said(answer)


def test_undoing_a_category_makes_it_inferred_again(admin_client):
    finding = make_finding("Leak", category_inferred=True)
    answer = decide(admin_client, finding, category="style", seen="bug")
    assert said(answer) == "Changed the category of “Leak” from bug to style."
    press(admin_client, answer)
    finding.refresh_from_db()
    assert (finding.category, finding.category_manual, finding.category_inferred) == (
        "bug",
        "",
        True,
    )


def test_a_colleagues_category_is_neither_overwritten_nor_undone(admin_client, maintainer_client):
    finding = make_finding("Leak")
    first = decide(maintainer_client, finding, category="style", seen="bug")
    second = decide(admin_client, finding, category="tests", seen="bug")
    finding.refresh_from_db()
    assert finding.category == "style"
    press(admin_client, second)
    assert "has since become tests" in said(press(maintainer_client, first))
    finding.refresh_from_db()
    assert finding.category == "tests"
