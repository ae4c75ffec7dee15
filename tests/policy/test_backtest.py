"""Every count of a back-test opens the findings behind it."""

import html
import json
import re
from io import StringIO

import pytest
from django.core.management import call_command

from reviews.domain.policy.schema import NoiseFilter
from reviews.queries.policy.backtest import backtest
from reviews.services.policy.versions import set_policy
from tests.factories import make_finding, make_repo
from tests.reports import issue, report, upload

pytestmark = pytest.mark.django_db

POLICY = "schema: 1\nnoise_filter: {deny_phrases: [consider, maybe], ignore_files: [dist/]}"


def listed(client, address):
    """The findings on all pages of a list."""
    page = client.get(address).text
    ids = re.findall(r'data-row href="/findings/(\w+)"', page)
    following = re.search(r'rel="next" href="(.*?)"', page)
    return ids + (listed(client, "/backtest" + html.unescape(following[1])) if following else [])


def test_each_count_opens_exactly_that_many_findings(viewer_client):
    for n in range(60):
        make_finding(f"Consider {n}", outcome="accepted", basis="code")
    verdicts = [("ignored", "code"), ("false_positive", "manual"), ("wont_fix", "statement")]
    for copies, (outcome, basis) in enumerate([*verdicts, ("accepted", "manual"), ("open", "")], 1):
        for message in ["Maybe this", "A leak"] * copies:
            make_finding(message, outcome=outcome, basis=basis)
    for message in "Maybe not", "A race", "A lock":
        make_finding(message, suppressed=True)
    make_finding("Consider it", repo=make_repo("blog"), outcome="accepted", basis="code")
    protected = make_finding("Key", category="security", path="dist/a.js")
    set_policy(protected.repo, POLICY, "bo")

    page = viewer_client.get("/policy?repo=shop").text
    assert "Showing 50 of 64." in page
    counts = {*re.findall(r'<a href="(/backtest[^"]*)">(\d+)</a>', page)}
    assert len(counts) > 20
    for address, count in counts:
        ids = listed(viewer_client, html.unescape(address))
        assert len(ids) == len({*ids}) == int(count), address
    assert listed(viewer_client, "/backtest?repo=shop&show=protected") == [protected.id]


def test_a_list_says_when_the_filter_is_no_longer_the_one_that_was_counted(viewer_client):
    repo = make_finding("Consider it").repo
    set_policy(repo, POLICY, "bo")
    link = re.search(r'href="(/backtest[^"]*)"', viewer_client.get("/policy?repo=shop").text)
    assert "has changed" not in viewer_client.get(address := html.unescape(link[1])).text
    set_policy(repo, "schema: 1", "bo")
    assert "The filter has changed" in viewer_client.get(address).text
    assert viewer_client.get("/backtest?show=nonsense").status_code == 404


def test_the_json_lists_every_loss_and_the_text_says_how_many_it_leaves_out():
    for n in range(53):
        make_finding(f"Consider {n}", outcome="accepted", basis="code")
    result = backtest(None, NoiseFilter(deny_phrases=["consider"]))
    assert len(result.as_json()["accepted_lost"]) == 53
    assert "Showing 50 of 53" in result.as_text()


def test_loosening_a_filter_shows_what_would_come_back():
    held = [issue("Nit: a name", line=5, reason="x"), issue("Consider a lock", line=9, reason="x")]
    upload(report(issue("A leak"), suppressed=held))
    result = backtest(None, NoiseFilter(deny_phrases=["nit:"]))
    said = json.loads(json.dumps(result.as_json()))
    assert (said["findings"], said["before"]["findings"], said["after"]["findings"]) == (3, 1, 2)
    assert [finding["title"] for finding in said["would_come_back"]] == ["Consider a lock"]
    assert "would come back: 1 of 2" in result.summary()


def test_a_finding_suppressed_in_the_source_takes_no_place_under_a_cap():
    known = {"message": {"text": "Known"}, "level": "error", "suppressions": [{"kind": "inSource"}]}
    results = [known, {"message": {"text": "A leak"}, "level": "warning"}]
    run = {"tool": {"driver": {"name": "lint"}}, "results": results}
    upload(json.dumps({"version": "2.1.0", "runs": [run]}))
    result = backtest(None, NoiseFilter(max_comments_per_pr=1))
    assert (result.tried.findings, result.held.findings) == (2, 0)


def test_a_file_is_back_tested_with_what_it_would_inherit(api, tmp_path):
    make_finding("Consider a lock", outcome="accepted", basis="code")
    set_policy(None, POLICY, "bo")
    (file := tmp_path / "policy.yaml").write_text("schema: 1\n")
    answer = api.post("/api/v1/policy/backtest?repo=shop", {"text": "schema: 1"})
    assert len(answer.json()["accepted_lost"]) == 1
    call_command("policy", "backtest", str(file), "--repo=shop", stdout=(out := StringIO()))
    assert "accepted findings lost: 1 of 1" in out.getvalue()
