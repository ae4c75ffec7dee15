"""What pages and JSON say of the requests behind a rate, and the overview's trend."""

from datetime import date, timedelta

import pytest
from django.utils import timezone

from reviews.domain.outcomes.periods import readable_periods
from reviews.models.columns import week_of
from reviews.queries import clustering
from tests.factories import WHEN, make_finding, make_repo
from tests.verdicts.test_figures import chart

pytestmark = pytest.mark.django_db


def decided(accepted, ignored, basis="code", **columns):
    for outcome in ["accepted"] * accepted + ["ignored"] * ignored:
        make_finding(outcome=outcome, basis=basis, **columns)


def test_json_keeps_its_intervals_and_adds_those_that_allow_for_requests(api):
    decided(14, 1, pull_request=1)
    decided(12, 3, pull_request=1, repo=make_repo("blog"))
    make_finding(pull_request=2)
    [row] = api.get("/api/v1/metrics?by=reviewer").json()["results"]
    assert row["acceptance_rate_interval"] == pytest.approx([0.703, 0.947], abs=0.001)
    assert row["acceptance_rate_clustered_interval"] == pytest.approx([0.259, 0.992], abs=0.001)
    assert (row["requests"], row["acceptance_rate_requests"]) == (3, 2)
    assert row["false_positive_rate_requests"] == 0
    assert row["false_positive_rate_clustered_interval"] is None
    assert row["requests_estimated"] is False


@pytest.mark.parametrize("address", ["/", "/rates", "/rates?by=pull_request", "/rates?by=week"])
def test_pages_say_how_many_requests_a_figure_rests_on(viewer_client, address):
    decided(1, 29, pull_request=1)
    page = viewer_client.get(address).text
    title = "A change is a pull request or a commit."
    assert f'0% to 81% <span class="nowrap" title="{title}">· 1 change<' in page
    assert "Seldom accepted" not in page


def test_a_basis_filter_leaves_out_the_requests_of_other_verdicts(api):
    decided(1, 1, pull_request=1)
    decided(2, 0, basis="statement", pull_request=2)
    [row] = api.get("/api/v1/metrics?basis=code").json()["results"]
    assert (row["requests"], row["acceptance_rate_requests"]) == (2, 1)


def test_a_long_history_is_judged_by_its_newest_findings(viewer_client, api, monkeypatch):
    monkeypatch.setattr(clustering, "MOST_READ", 10)
    for n in range(8):
        reviewer = "retired" if n < 2 else "ocr"
        decided(5, 0, pull_request=n + 1, reviewer=reviewer, at=WHEN + timedelta(days=n))
    rows = api.get("/api/v1/metrics?by=reviewer").json()["results"]
    assert [(row["requests"], row["requests_estimated"]) for row in rows] == [(6, True), (2, True)]
    assert "about 8 changes" in viewer_client.get("/").text


def test_a_change_that_chance_could_explain_says_so(viewer_client):
    now = timezone.now()
    for n in range(12):
        decided(1, int(n < 3), pull_request=n + 1, at=now)
        decided(1, n % 2, pull_request=n + 21, at=now - timedelta(weeks=5))
    page = viewer_client.get("/").text
    assert '+13 points in the latest 4 weeks <span class="muted">(may be chance)' in page


@pytest.mark.parametrize(
    ("weeks", "each", "length", "points"),
    [(10, 50, 1, 10), (52, 500, 2, 26), (40, 8, 4, 10), (52, 1, 13, 4), (6, 1, 2, 3), (1, 1, 1, 1)],
)
def test_a_trends_periods_are_long_enough_to_read(weeks, each, length, points):
    mondays = [date(2026, 1, 5) + timedelta(weeks=n) for n in range(weeks)]
    spans = readable_periods(mondays, dict.fromkeys(mondays, each))
    assert [span.weeks for span in spans] == [length] * points
    assert [week for span in spans for week in span.mondays][-weeks:] == mondays


def test_the_trend_marks_where_the_kind_of_evidence_changes(viewer_client):
    now = timezone.now()
    for back in range(12):
        basis = "code" if back < 4 else "reviewer_mark"
        decided(3, 0, basis=basis, at=now - timedelta(weeks=back))
    page = viewer_client.get("/").text
    start = week_of(now) - timedelta(weeks=3)
    assert chart(page, "trend")["labels"][2] == str(start)
    assert chart(page, "trend")["marks"] == [{"index": 2, "label": "(1)"}]
    assert f"From {start}, “from the code” rises from 0% to 100% of the verdicts." in page
    assert "come from different kinds of evidence" in page
