import re

import pytest

from ocr_web.digests.channels.mail import as_text
from ocr_web.digests.content.composing import compose
from ocr_web.digests.models import Subscription
from tests.digests.scenes import DAY, LAST_WEEK, WEEK, decide, merged
from tests.factories import WHEN, make_finding, make_repo

pytestmark = pytest.mark.django_db


def digest(**fields):
    return compose(Subscription(address="lead@example.com", **fields), LAST_WEEK)


def verdicts(outcome, requests, each=1, decided=WHEN, basis="statement", **fields):
    for request in requests:
        for _ in range(each):
            found = make_finding(change=f"#{request}", pull_request=request, **fields)
            decide(found, outcome, decided, basis)


def test_serious_findings_count_when_they_are_left_unfixed_however_old_they_are():
    listed = [
        merged("Nobody answered"),
        decide(merged("Declined before the merge"), "wont_fix", WHEN - 9 * WEEK),
        decide(merged("Declined after the merge", merged_at=WHEN - 9 * WEEK), "wont_fix"),
        decide(make_finding("Only git knows", severity="critical"), "ignored", basis="code"),
    ]
    decide(merged(), "accepted")
    decide(merged(), "false_positive")
    decide(merged(merged_at=None), "wont_fix")
    merged(merged_at=None, at=WHEN)
    merged(merged_at=WHEN - WEEK)
    merged(merged_at=LAST_WEEK.end)
    merged(severity="medium")
    merged(suppressed=True)
    merged(reviewer_kind="human")
    made = digest()
    assert made.unfixed.keys() == {finding.id for finding in listed}
    assert made.conclusion.startswith("4 serious findings were merged with no known fix.")
    summary, first, *_ = made.sections[0].lines
    assert "1 ignored, 2 won't fix, and 1 with no verdict" in summary.text
    assert (first.quote, first.note[:18]) == ("Only git knows", "critical · ignored")


def test_the_list_is_capped_and_each_figure_opens_its_findings(viewer_client):
    for _ in range(12):
        merged()
    verdicts("accepted", [1, 2])
    make_finding()
    made = digest()
    assert len(made.sections[0].lines) == 1 + 10
    links = re.findall(r"/digests/findings\S+", as_text(made))
    assert [viewer_client.get(url).context["page"].paginator.count for url in links] == [12, 3, 2]
    for broken in links[0][:-9] + "x", links[0].replace("start=2026", "start=0001"):
        assert viewer_client.get(broken).status_code == 404


@pytest.mark.parametrize(("requests", "each", "is_clear"), [(12, 1, True), (2, 6, False)])
def test_a_fall_is_called_one_only_when_enough_requests_show_it(requests, each, is_clear):
    verdicts("accepted", range(requests), each, WHEN - WEEK)
    verdicts("wont_fix", range(50, 50 + requests), each)
    made = digest()
    assert ("Acceptance fell from 100% to 0%." in made.conclusion) == is_clear
    assert ("The period before had 100% (12 of 12" in as_text(made)) != is_clear
    assert ("a clear change from 100% (12 of 12" in as_text(made)) == is_clear


def test_verdicts_that_lag_are_not_taken_for_a_rise():
    """Half of each week's findings are accepted at once, and half found ignored a week later."""
    for age in range(3):
        at = WHEN - age * WEEK
        verdicts("accepted", range(100 * age, 100 * age + 12), decided=at, at=at)
        late = range(100 * age + 50, 100 * age + 62)
        verdicts("ignored", late, decided=at + WEEK, basis="code", at=at)
    assert "verdicts: 50% (12 of 24" in as_text(made := digest())
    assert "Acceptance" not in made.conclusion


def test_it_passes_on_suggestions_and_the_scorecards_answer(viewer_client):
    for day in range(20):
        about = {"at": WHEN - day * DAY}
        verdicts("false_positive", [day + 1], reviewer="nitbot", category="style", **about)
        verdicts("accepted", [day + 1], message=f"Leak number {day}", **about)
    lines = {section.title: section.lines[0] for section in digest().sections}
    assert lines["Scorecard"].text.startswith("ocr is accepted more often than nitbot")
    assert lines["Scorecard"].text in viewer_client.get(lines["Scorecard"].url).text
    assert lines["What to tune"].quote in viewer_client.get(lines["What to tune"].url).text
    assert lines["What to tune"].note.endswith(
        "The rule is enforced on 20 of the 20 findings that it matches."
    )


def test_only_a_verdict_lets_it_say_that_a_finding_was_not_fixed():
    finding = merged()
    assert digest().conclusion.startswith("1 serious finding was merged with no known fix.")
    decide(finding, "wont_fix")
    assert digest().conclusion.startswith("1 serious finding was merged unfixed.")


def test_among_three_reviewers_it_names_the_clear_gap():
    for name, outcome in ("one", "accepted"), ("two", "accepted"), ("nitbot", "false_positive"):
        verdicts(outcome, range(1, 13), reviewer=name)
    assert "is accepted more often than nitbot" in as_text(digest())


def test_it_says_when_it_counts_the_sample():
    assert "sample" not in digest().about
    make_repo("demo", is_sample=True)
    assert digest().about.endswith("This includes generated sample data.")


def test_a_failing_source_is_news_and_its_secrets_are_left_out():
    assert (digest().has_news, digest().conclusion) == (False, "There was nothing to report.")
    make_repo(last_error="Cannot fetch https://bot:hunter2hunter2@git.example.com/shop")
    made = digest()
    assert made.has_news
    assert made.conclusion.startswith("1 source is failing.")
    assert "Cannot fetch" in as_text(made)
    assert "hunter2" not in as_text(made)


def test_it_is_written_in_the_subscribers_language():
    merged()
    assert "高" in as_text(digest(language="zh-hans"))


def test_confirming_an_old_verdict_is_not_news_but_overturning_one_is():
    long_ago = WHEN - 9 * WEEK
    confirmed, overturned = (
        decide(merged(merged_at=long_ago), outcome, long_ago, "code")
        for outcome in ("ignored", "accepted")
    )
    for finding in confirmed, overturned:
        decide(finding, "ignored", basis="manual")
    assert digest().unfixed.keys() == {overturned.id}
    assert "verdicts: 0% (0 of 1," in as_text(digest())


def test_a_change_in_the_kind_of_evidence_is_not_taken_for_a_fall():
    verdicts("accepted", range(12), decided=WHEN - WEEK, basis="reviewer_mark")
    verdicts("ignored", range(50, 62), basis="code")
    made = digest()
    assert "Acceptance" not in made.conclusion
    assert "other kinds of evidence" in as_text(made)
