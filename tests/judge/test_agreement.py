import json
from io import StringIO

import pytest
from django.core.management import call_command

from reviews.domain.outcomes.verdicts import Outcome
from reviews.judge import agreement, checking
from reviews.services.sync import process_imports
from reviews.services.verdicts.manual import set_verdict, undo
from tests.judge.cases import DIFF, cases_sent, compare, unread
from tests.threads import comment, thread, verdict

pytestmark = pytest.mark.django_db


def printed(*arguments):
    call_command("judge", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def decided(judge, monkeypatch):
    """The judge agrees on the first three, disagrees on the fourth and abstains on the last."""
    monkeypatch.setattr(agreement, "MIN_CHECKED", 5)
    findings = [unread(1, text="Fixed."), unread(2, text="Fixed."), *map(unread, (3, 4, 5))]
    set_verdict(findings[:1], Outcome.ACCEPTED, "lee", "A private reason")
    set_verdict(findings[1:], Outcome.WONT_FIX, "lee", "A private reason")
    says = ["accepted", "wont_fix", "wont_fix", "false_positive", "unclear"]
    judge.answer = lambda asked: says[int(asked.partition("The total ")[2][0]) - 1]
    return findings


def test_the_judge_is_checked_blind_and_the_page_api_and_command_agree(
    judge, decided, api, viewer_client
):
    process_imports(decided[0].repo)
    assert not any(b"private" in request.body for request in judge.requests)
    assert [verdict(f) for f in decided] == [("accepted", "manual"), *[("wont_fix", "manual")] * 4]
    found = api.get("/api/v1/judge?repo=shop").json()
    opening = "The judge agreed with your team on 3 of 4 findings (75%, "
    assert found["conclusions"][0].startswith(opening)
    assert [
        [found[side][name] for name in ("agreed", "answered", "abstained", "agreed_on_acceptance")]
        for side in ("judge", "judge_where_unsure", "readers")
    ] == [[3, 4, 1, 4], [1, 2, 1, 2], [1, 2, 3, 1]]
    row = {"accepted": 0, "false_positive": 1, "wont_fix": 2, "ignored": 0, "open": 1}
    assert found["judge"]["confusion"]["wont_fix"] == row
    assert [one["id"] for one in found["disagreements"]] == [decided[3].id]
    assert json.loads(printed("--json", "--repo", "shop")) == found
    for shown in viewer_client.get("/judge").text, printed():
        assert opening in shown
        assert [finding.id in shown for finding in decided] == [False, False, False, True, False]


def test_it_says_what_is_missing_until_enough_are_checked(decided, settings):
    assert "not been checked yet. The next sync will compare" in printed()
    process_imports(decided[0].repo)
    undo(decided[:2], "lee")
    set_verdict([thread(comment())], Outcome.IGNORED, "lee")
    assert "not been checked yet. To check it, give verdicts to 2 more findings" in printed()
    settings.JUDGE_MODEL = "llama"
    assert json.loads(printed("--json"))["checked"] == 0


def test_with_no_judge_the_page_says_how_to_try_one(viewer_client):
    page = viewer_client.get("/judge").text
    assert "No judge is set up." in page
    assert "OCR_WEB_JUDGE_TRIAL=true" in page


def test_the_sample_is_bounded(judge, decided, monkeypatch):
    monkeypatch.setattr(checking.sample_of, "__defaults__", (2,))
    process_imports(decided[0].repo)
    process_imports(decided[0].repo)
    assert len(cases_sent(judge)) == 2


def test_on_trial_it_decides_nothing_and_afterwards_its_verdicts_are_counted(judge, settings):
    settings.JUDGE_TRIAL, checked, other = True, unread(1), unread(2)
    set_verdict([checked], Outcome.ACCEPTED, "lee")
    for is_trial, outcome, resting, calls in (
        (True, "open", 0, 1),
        (False, "false_positive", 1, 4),
        (True, "open", 0, 4),
    ):
        settings.JUDGE_TRIAL = is_trial
        process_imports(other.repo)
        found = json.loads(printed("--json"))
        assert (verdict(other)[0], found["verdicts_by_a_model"]) == (outcome, resting)
        assert (len(judge.requests), found["checked"]) == (calls, 1)


def test_another_repository_s_checks_stay_out(decided, api):
    unread(repo="other")
    process_imports(decided[0].repo)
    assert api.get("/api/v1/judge?repo=other").json()["checked"] == 0
    assert api.get("/api/v1/judge?repo=nowhere").status_code == 404


def test_evidence_says_who_read_it_and_how_surely(judge, api, viewer_client):
    judge.says, finding = "fixed", thread(comment())
    compare(finding, "+x", Outcome.IGNORED, reader="code/2", confidence=0.999)
    compare(finding, reader="code/2", confidence=0.5)
    process_imports(finding.repo)
    sentences = [
        "Inferred by the built-in code reader (version 2), which was 99% sure.",
        "The built-in code reader (version 2) was not sure enough to give a verdict.",
        "This is the opinion of the model qwen. "
        "It was asked because the built-in readers were unsure.",
    ]
    rows = api.get(f"/api/v1/findings/{finding.id}/evidence").json()["results"]
    assert [row["how_it_was_read"] for row in rows] == sentences
    page = viewer_client.get(finding.get_absolute_url()).text
    for words in *sentences, DIFF.split("\n")[1], "reading of the code", "/judge?repo=shop":
        assert words in page
