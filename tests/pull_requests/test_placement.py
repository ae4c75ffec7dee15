"""Where findings were raised, how often, and whether their comments are still there."""

import csv
import json
import re
from html import unescape

import pytest

from knowledge import agents
from tests.factories import make_finding
from tests.pull_requests.rows import make_posting, printed, words_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def placed():
    make_finding("On the line", placement="inline", outcome="accepted", basis="code")
    make_finding("From a file", placement="report")
    return make_finding("In the body", placement="body", outcome="ignored", basis="code")


def test_every_way_of_listing_findings_gives_and_takes_the_placement(placed, api, viewer_client):
    [row] = api.get("/api/v1/findings?placement=body").json()["results"]
    assert (row["id"], row["placement"], row["deleted"]) == (placed.id, "body", False)
    assert json.loads(printed("findings", "--placement", "body", "--json")) == [row]
    assert agents.finding(placed.id)["placement"] == "body"
    table = csv.DictReader(printed("findings", "--csv").splitlines())
    assert sorted(line["placement"] for line in table) == ["body", "inline", "report"]
    assert list(viewer_client.get("/findings?placement=body").context["page"]) == [placed]
    assert api.get("/api/v1/findings?placement=elsewhere").status_code == 400


def test_rates_are_split_and_narrowed_by_placement(placed, api, viewer_client):
    rows = api.get("/api/v1/metrics?by=placement").json()["results"]
    rates = {row["key"]: row["acceptance_rate"] for row in rows}
    assert rates == {"inline": 1, "body": 0, "report": None}
    assert json.loads(printed("metrics", "--by", "placement", "--json")) == rows
    [narrowed] = json.loads(printed("metrics", "--placement", "body", "--json"))
    assert (narrowed["findings"], narrowed["ignored"]) == (1, 1)
    page = viewer_client.get("/rates?by=placement").context["page"]
    url = next(row.url for row in page if row.name == "review body")
    assert list(viewer_client.get(url).context["page"]) == [placed]


def test_a_finding_that_is_raised_again_is_a_repeat_each_time(api, viewer_client):
    reposted, in_two_runs = (
        make_finding(gist=gist, times_seen=times, pull_request=7)
        for gist, times in (("a", 4), ("b", 2))
    )
    for _ in range(2):
        make_finding(gist="c", pull_request=7)
    [row] = api.get("/api/v1/metrics?by=reviewer").json()["results"]
    assert (row["findings"], row["raised_again"], row["repeat_rate"]) == (4, 4, 5 / 8)
    assert row["comments_per_change"] == 4
    page = viewer_client.get("/rates?by=reviewer")
    assert "5 of 8" in words_of(page)
    assert "raised again: 4 · like an earlier finding: 1" in words_of(page)
    url = unescape(re.search(r'href="([^"]*raised_again[^"]*)"', page.text)[1])
    assert set(viewer_client.get(url).context["page"]) == {reposted, in_two_runs}


def test_a_deleted_finding_has_a_badge_and_leaves_the_triage_queue(viewer_client):
    kept = make_finding()
    assert "deleted on the forge" not in words_of(viewer_client.get("/findings"))
    make_finding(deleted=True)
    assert "deleted on the forge" in words_of(viewer_client.get("/findings"))
    assert list(viewer_client.get("/triage").context["page"]) == [kept]


def test_a_duplicate_is_a_repeat_even_if_its_first_time_was_never_read(api):
    found = [make_finding(placement="body", source_id=str(n), pull_request=7) for n in range(3)]
    for finding in found:
        make_posting(finding, thread_id=finding.source_id, is_repeat=finding is found[0])
    [row] = api.get("/api/v1/metrics?by=reviewer").json()["results"]
    assert (row["raised_again"], row["repeat_rate"], row["comments_per_change"]) == (1, 2 / 3, 3)
    again, alike = (
        [one["id"] for one in api.get(f"/api/v1/findings?{name}=true").json()["results"]]
        for name in ("raised_again", "repeat")
    )
    assert (again, alike) == ([found[0].id], [max(found[1].id, found[2].id)])
