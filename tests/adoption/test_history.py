"""Past changes to the reviewers' files are listed, marked on the trend and compared."""

import json
import re
from datetime import timedelta
from html import unescape

import pytest

from reviews.adoption.states import Pair
from reviews.models import Finding
from tests.adoption.scenes import CENTS, COPILOT, RABBIT, REVIEW, SETTINGS
from tests.factories import make_finding, make_repo, make_run

pytestmark = pytest.mark.django_db
BOT, COMPARE = "coderabbitai[bot]", "/api/v1/repos/shop/config-changes/compare"


@pytest.fixture
def quieter(git):
    """CodeRabbit makes five comments on each request, and one after its file is changed."""
    first = git.commit("Start", {RABBIT: SETTINGS})
    began = git.now
    second = git.commit("Be <b>quieter</b>", {RABBIT: SETTINGS + "  poem: false\n"}, days=30)
    git.commit("Tell Claude", {REVIEW: CENTS})
    repo, changed = git.sync(), git.now - timedelta(minutes=1)
    for n in range(20):
        # The last of the early ones is a second before the change, and the next one at it.
        at = changed + timedelta(days=n - 10) if n >= 10 else changed - timedelta(9 - n, 1)
        about = {"reviewer": BOT, "pull_request": n + 1, "change": f"#{n + 1}", "basis": "manual"}
        for _ in range(1 if n >= 10 else 5):
            make_finding(repo=repo, at=at, outcome="accepted" if n >= 10 else "ignored", **about)
    make_finding(repo=repo, at=began, reviewer="Copilot")
    return repo, first, second


def test_the_rates_under_two_states_link_to_exactly_their_findings(quieter, viewer_client):
    _, _, second = quieter
    listed = viewer_client.get("/versions?repo=shop").text
    link = re.search(r'href="([^"]+)">Be &lt;b&gt;quieter', listed)[1]
    page = viewer_client.get(unescape(link)).text
    assert second in link and "+  poem: false" in page and "does not prove" in page
    assert f"{BOT} made fewer comments on each pull request afterwards." in page
    counts = re.findall(r'<td class="number"><a href="([^"]+)">(\d+)<', page)
    found = [viewer_client.get(unescape(url)).context["page"].paginator.count for url, _ in counts]
    assert found == [int(count) for _, count in counts] == [50, 10]


def test_a_silent_review_counts_and_a_renamed_reviewer_is_still_known(quieter, api):
    repo, first, second = quieter
    Finding.objects.filter(reviewer=BOT).update(reviewer="Rabbit", account=BOT)
    for number in range(100, 110):
        make_run(repo, reviewer="Rabbit", pull_request=number)
    # The states may be named in either order.
    answer = api.get(COMPARE, {"reviewer": "coderabbit", "commit": first[:7], "against": second})
    [rates] = answer.json()["rates"]
    assert [side["comments_per_request"] for side in rates["under"]] == [5, 0.5]
    low, high = rates["under"][1]["comments_per_request_interval"]
    assert 0.2 < low < 0.5 < high < 1.1
    assert rates["clear"] == {"comments_per_request": "fell", "acceptance": "rose"}


def test_two_states_that_fared_alike_are_not_called_different(quieter, viewer_client):
    repo, _, second = quieter
    Finding.objects.update(outcome="accepted")
    for n in range(1, 11):
        repo.findings.filter(
            pk__in=[*repo.findings.filter(pull_request=n)[1:].values_list("pk", flat=True)]
        ).delete()
    page = viewer_client.get(f"/versions/files?repo=shop&reviewer=coderabbit&commit={second}")
    assert "no more than chance would explain" in page.text


def test_the_trend_and_its_table_mark_each_period_once(quieter, viewer_client):
    def edits(page):
        return json.loads(re.search(r'id="trend"[^>]*>(.*?)</script>', page)[1])["edits"]

    page = viewer_client.get("/").text
    notes = [note for mark in edits(page) for note in mark["notes"]]
    assert sum(int(note[0]) for note in notes) == 3 and "1 change to the files of Claude" in notes
    for note in notes:
        assert viewer_client.get(unescape(re.search(f'href="([^"]+)">{note}', page)[1])).context[
            "diffs"
        ]
    make_repo("other")
    assert edits(viewer_client.get("/").text) == []


def test_any_two_states_are_compared_across_renames_and_deletions(git):
    one, two = (f".github/instructions/{name}.instructions.md" for name in ("one", "two"))
    text = "".join(f"Rule {n}.\n" for n in range(9))
    start = git.commit("Start", {one: text, COPILOT: CENTS})
    git.commit("Rename", {one: None, two: text})
    git.commit("Edit", {two: text + "Another.\n", COPILOT: None})
    back = git.commit("Bring back", {COPILOT: CENTS})
    binary = git.commit("Break", {COPILOT: b"\x89PNG\xff\x00"})
    repo = git.sync()
    [moved] = Pair(repo, "copilot", back, start).diffs()
    assert (moved.old_path, moved.path) == (one, two) and moved.diff.endswith("\n+Another.")
    assert [diff.path for diff in Pair(repo, "copilot", start).diffs()] == [COPILOT, one]
    assert [bool(diff.fault) for diff in Pair(repo, "copilot", binary).diffs()] == [True]


def test_an_unknown_commit_or_reviewer_is_said_so(quieter, viewer_client, api):
    page = viewer_client.get("/versions/files?repo=shop&reviewer=coderabbit&commit=--all")
    assert page.status_code == 404 and "changed no file of this reviewer" in page.text
    statuses = [api.get(COMPARE, {"reviewer": name}).status_code for name in ("", "x", "gemini")]
    assert statuses == [400, 400, 404]
    listed = api.get("/api/v1/repos/shop/config-changes", {"limit": 2}).json()
    assert listed["count"] == 3
    assert [row["reviewer"] for row in listed["results"]] == ["claude", "coderabbit"]


def test_a_secret_in_a_file_reaches_neither_a_diff_nor_the_policy(git, api):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    git.commit("Start", {REVIEW: f"Fetch the schema with {secret} first.\n"})
    git.sync()
    for answer in api.get(COMPARE, {"reviewer": "claude"}), api.get("/api/v1/repos/shop/adoption"):
        assert "Fetch the schema" in answer.text and secret not in answer.text
