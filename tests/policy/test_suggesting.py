"""Suggestions on the page, in the command and in the API."""

import html
import json
import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command

from ocr_web.digests.content.advice import what_to_tune
from reviews.queries.findings import MOST_IDS
from reviews.services.policy.drafts import drafted_policy
from tests.factories import WHEN, make_finding, make_repo
from tests.policy.test_enforcement import comment

pytestmark = pytest.mark.django_db

FENCE = "Add a language to the <u>fenced</u> code block in `{}`."


def suggested(*flags):
    out, err = StringIO(), StringIO()
    call_command("policy", "suggest", *flags, stdout=out, stderr=err)
    return json.loads(out.getvalue()) if "--json" in flags else out.getvalue(), err.getvalue()


def refused_three_times():
    """Returns the one that is still open."""
    for n in range(1, 4):
        fields = {"change": f"#{n}", "at": WHEN + timedelta(days=n), "basis": "statement"}
        said = {"outcome": "wont_fix", "reason": "It is <i>plain</i>\x1b[2J text"}
        comment("Copilot", FENCE.format(n), **fields | said)
        comment("Copilot", f"`leak_{n}`", outcome="accepted", **fields)
    comment("Copilot", "Something else that is open")
    return comment("Copilot", FENCE.format("new"), change="#9")


def noisy_style():
    for n in range(30):
        fields = {"change": f"#{20 + n}", "at": WHEN + timedelta(hours=4 * n), "basis": "code"}
        make_finding(f"`name_{n}`", category="style", outcome="ignored", **fields)
        make_finding(f"`leak_{n}`", outcome="accepted", **fields)


def test_tentative_ones_follow_the_proven_in_one_list_only_when_asked_for(api):
    waiting = refused_three_times()
    noisy_style()
    [proven], note = suggested("--repo=shop", "--json")
    assert (proven["subject"], proven["tentative"]) == ("style", False)
    assert proven["by_reviewer"] == {"ocr": {"enforced": 30, "advisory": 0}}
    assert "--tentative lists 1 tentative suggestion." in note
    both, _ = suggested("--repo=shop", "--json", "--tentative")
    assert both[0] == proven
    assert both[1].keys() > proven.keys()
    assert both[1]["tentative"] is True
    assert both[1]["by_reviewer"] == {"Copilot": {"enforced": 0, "advisory": 4}}
    assert both[1]["evidence"]["outcomes"]["wont_fix"] == 3
    assert both[1]["evidence"]["open"] == [waiting.id]
    assert both[1]["verdicts_needed"] > 0
    address = "/api/v1/policy/suggestions?repo=shop"
    assert api.get(address).json()["results"] == [proven]
    assert api.get(f"{address}&tentative=true").json()["results"] == both
    assert api.get(f"{address}&tentative=perhaps").status_code == 400
    assert [line.quote for line in what_to_tune([waiting.repo_id])] == ["style"]


def test_the_command_gives_the_evidence_as_plain_text():
    refused_three_times()
    text, _ = suggested("--tentative")
    assert "0 accepted, 0 false positive, 3 won't fix, 0 ignored, on 3 pull requests" in text
    assert "Copilot: 0 enforced, 4 only asked" in text
    assert "more verdicts on such findings" in text
    assert "\x1b" not in text


def test_an_empty_list_says_why_everywhere(api, viewer_client):
    make_repo()
    assert "no findings from bots or tools" in suggested("--repo=shop")[0]
    make_finding()
    found, why = suggested("--repo=shop", "--json", "--tentative")
    assert found == []
    for said in "0 of the 20 verdicts", "1 finding is waiting", "git history":
        assert said in why
        assert said in viewer_client.get("/suggestions?repo=shop").text
    answer = api.get("/api/v1/policy/suggestions?repo=shop").json()["why_empty"]
    assert answer == {"cause": "too_few_verdicts", "message": why.strip(), "tentative": 0}


def test_the_page_links_to_triage_and_adds_a_tentative_one_once(maintainer_client):
    client, waiting = maintainer_client, refused_three_times()
    page = client.get("/suggestions?repo=shop").text
    assert "0 proven and 1 tentative" in page
    assert "<u>fenced" not in page
    assert "<i>plain" not in page
    queue = client.get(html.unescape(re.search(r'href="(/triage\?[^"]*ids=[^"]*)"', page)[1]))
    assert [finding for finding, _ in queue.context["rows"]] == [waiting]
    chosen = {"id": re.search(r'name="id" value="(\w+)"', page)[1]}
    assert client.post("/suggestions?repo=shop", chosen).status_code == 302
    again = client.post("/suggestions?repo=shop", chosen).text
    assert "The draft already has that suggestion" in again
    assert "already holds back 3 of the 3" in again
    assert len(drafted_policy(waiting.repo).noise_filter.mute) == 1
    assert suggested("--repo=shop", "--json", "--tentative")[0] == []


def test_the_base_says_when_all_the_evidence_is_from_one_repository(viewer_client):
    refused_three_times()
    make_repo("other")
    assert "All of them are in shop" in viewer_client.get("/suggestions").text


def test_too_many_ids_are_refused(api):
    ids = ",".join([make_finding().id] * MOST_IDS)
    make_finding()
    assert len(api.get(f"/api/v1/findings?ids={ids}").json()["results"]) == 1
    assert api.get(f"/api/v1/findings?ids={ids},a").status_code == 400
