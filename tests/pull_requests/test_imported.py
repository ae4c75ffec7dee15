"""The same pages and searches, on what an import really stores."""

import json

import pytest

from knowledge.services.searching import search
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.models import Finding
from reviews.reviewers.changes import apply_soon, set_reviewer
from tests.pull_requests.rows import words_of
from tests.reports import upload
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db
CLAIM = "**The total can overflow on a large cart.**"
NITPICKS = """**Actionable comments posted: 0**

<details>
<summary>Nitpick comments (1)</summary><blockquote>

<details>
<summary>cart.py (1)</summary><blockquote>

`2-2`: **Name the tax rate.**

A bare number says nothing.

</blockquote></details>

</blockquote></details>
"""


def note(id, body, by="alice"):
    url = f"https://github.com/acme/shop/pull/7#issuecomment-{id}"
    issue = "https://api.github.com/repos/acme/shop/issues/7"
    said = comment(id, body, by)
    kept = {name: said[name] for name in ("id", "body", "user", "created_at", "updated_at")}
    return kept | {"html_url": url, "issue_url": issue}


def test_a_reposted_finding_is_a_repeat_and_has_the_replies_of_both_threads(viewer_client, api):
    first = thread(comment(1, CLAIM, original_commit_id="a" * 40), reply(2, "Ask the wombat"))
    assert search("wombat").found.count == 1
    upload(json.dumps([comment(3, CLAIM, original_commit_id="b" * 40)]))
    upload(json.dumps([reply(4, "Ask the numbat", to=3)]))
    [hit] = search("wombat AND numbat").found.results
    page = words_of(viewer_client.get(hit.url))
    assert hit.document.id == first.id
    assert all(said in page for said in ("Ask the wombat", "Ask the numbat", "Raised 2 times"))
    [row] = api.get("/api/v1/metrics?by=reviewer").json()["results"]
    assert (row["findings"], row["raised_again"], row["repeat_rate"]) == (1, 1, 0.5)


def test_a_finding_in_a_review_body_shows_its_code_and_links_to_its_post(viewer_client, git):
    sha = git.commit("Add", {"cart.py": "price = 1\ntax = 0.19\n"})
    git.sync()
    review = {"id": 5, "body": NITPICKS, "state": "COMMENTED", "commit_id": sha}
    review |= {"submitted_at": "2026-01-05T10:00:00Z"}
    upload(json.dumps([review | {name: comment()[name] for name in ("user", "pull_request_url")}]))
    page = viewer_client.get(Finding.objects.get(placement="body").get_absolute_url())
    assert "tax = 0.19" in words_of(page)
    post = words_of(viewer_client.get(page.context["post_url"]))
    assert "1 finding was read from this post." in post
    assert "Nitpick comments (1)" in post
    assert [hit.document.kind for hit in search("tax rate").found.results] == ["finding"]


def test_what_a_maintainer_says_of_a_login_decides_how_its_posts_are_shown(api):
    upload(json.dumps([note(1, "We keep the kumquat", by="helper[bot]")]))

    def shown():
        [post] = api.get("/api/v1/repos/shop/pulls/7").json()["conversation"]
        return post["is_bot"], post["unread"], search("kumquat").found.count

    assert shown() == (True, True, 1)
    for kind, wanted in (
        (ReviewerKind.TOOL, (True, False, 0)),
        (ReviewerKind.HUMAN, (False, False, 1)),
    ):
        set_reviewer("helper[bot]", kind, None, "root")
        apply_soon("helper[bot]")
        assert shown() == wanted


def test_a_dump_with_no_dates_fills_no_period(viewer_client):
    thread(comment(created_at=None, updated_at=None))
    page = viewer_client.get("/findings?period=7d")
    assert (page.context["page"].paginator.count, page.context["undated"]) == (0, 1)
