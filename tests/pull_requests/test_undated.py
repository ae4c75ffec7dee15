"""A finding whose dump gives no date counts in all time, and nowhere else."""

import pytest
from django.utils import timezone

from reviews.domain.dates import UNDATED
from tests.factories import make_finding
from tests.pull_requests.rows import words_of

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def undated():
    make_finding("A dated leak", at=timezone.now())
    finding = make_finding("An undated leak", at=UNDATED)
    finding.evidence.create(key="reply:1", basis="statement", outcome="open", event_at=UNDATED)
    return finding


def test_pages_say_no_date(viewer_client, undated):
    pages = "/", "/findings", "/triage", "/rates?by=week", "/search?q=leak", f"/findings/{undated}"
    for path in pages:
        page = viewer_client.get(path)
        assert "no date" in words_of(page), path
        assert "1970-" not in page.text, path


def test_the_charts_start_at_the_first_dated_week(viewer_client):
    context = viewer_client.get("/").context
    assert len(context["trend"]["labels"]) == len(context["volume_chart"]["labels"]) == 1
    assert context["activity"].findings == 2


def test_the_row_for_no_date_opens_its_findings(viewer_client, undated):
    row = viewer_client.get("/rates?by=week").context["page"][0]
    assert list(viewer_client.get(row.url).context["page"]) == [undated]


def test_the_api_gives_null(api, undated):
    finding = api.get(f"/api/v1/findings/{undated}").json()
    assert (finding["first_seen"], finding["last_seen"]) == (None, None)
    assert api.get(f"/api/v1/findings/{undated}/evidence").json()["results"][0]["event_at"] is None
    assert api.get("/api/v1/metrics?by=week").json()["results"][0]["key"] is None


@pytest.mark.parametrize("path", ["/", "/findings", "/triage", "/rates"])
def test_a_period_says_what_it_hides(viewer_client, path):
    page = viewer_client.get(f"{path}?period=7d&repo=shop")
    assert "1 finding has no date, so this period leaves it out." in words_of(page)
    assert '<a href="?repo=shop">Show all time' in page.text
    for query in "", "period=7d&kind=human":
        assert "Show all time" not in viewer_client.get(f"{path}?{query}").text


def test_it_is_not_before_any_day(api):
    assert len(api.get("/api/v1/findings?before=2999-01-01").json()["results"]) == 1
    assert api.get("/api/v1/metrics?before=2999-01-01").json()["results"][0]["findings"] == 1
