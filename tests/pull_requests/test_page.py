"""A pull request's page and its JSON twin, and the lists and links that lead there."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviews.domain.dates import UNDATED
from reviews.pull_requests.pages import FINDINGS_FOR_EACH, POSTS_PER_PAGE
from reviews.pull_requests.posts import address_of
from reviews.pull_requests.unfolding import unfolded
from tests.factories import WHEN, make_commit, make_finding, make_repo, make_run
from tests.growth.steps import assert_linear
from tests.pull_requests.rows import bot_post, make_post, make_posting, make_request, words_of

pytestmark = pytest.mark.django_db
PAGE, TWIN = "/pulls/shop/7", "/api/v1/repos/shop/pulls/7"


def link(page, words):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{words}', page.text)[1])


def listed(client, url):
    return list(client.get(url).context["page"])


@pytest.mark.parametrize(
    ("fields", "state", "sentence"),
    [
        ({"state": "merged", "merged_at": WHEN}, "merged", "was merged on 2026-03-04."),
        ({"state": "merged"}, "merged", "This pull request was merged."),
        ({"state": "closed"}, "closed", "closed without being merged."),
        ({}, "open", "was open when it was last read."),
        ({"title": "", "updated_at": None}, None, "It is not known whether"),
        (None, None, "It is not known whether"),
    ],
)
def test_it_opens_with_its_outcome(viewer_client, api, fields, state, sentence):
    if fields is not None:
        make_request(**fields)
    for outcome in "accepted", "accepted", "ignored", "open":
        make_finding(pull_request=7, outcome=outcome)
    held = make_finding(pull_request=7, suppressed=True)
    make_finding(pull_request=8)
    make_finding(pull_request=7, repo=make_repo("billing"))
    twin, page = api.get(TWIN).json(), viewer_client.get(PAGE)
    assert sentence in twin["outcome"]
    assert twin["outcome"].endswith("4 findings: 2 accepted, 1 ignored, 1 with no verdict.")
    assert twin["outcome"] in words_of(page)
    assert (twin["state"], twin["findings"], twin["uncounted"]) == (state, 4, 1)
    assert listed(viewer_client, link(page, "1 more was held back")) == [held]


def test_findings_are_grouped_by_reviewer_with_the_most_severe_first(viewer_client, api):
    many = [make_finding(pull_request=7, severity="low") for _ in range(FINDINGS_FOR_EACH)]
    grave = make_finding("Grave", pull_request=7, severity="critical", placement="body")
    make_finding("Asked", pull_request=7, reviewer="bob", reviewer_kind="human", placement="inline")
    page = viewer_client.get(PAGE)
    bot, person = page.context["summary"].shares
    assert (bot.findings[0], len(bot.findings), person.reviewer) == (grave, len(many), "bob")
    assert re.search("Grave [^ ]+ review body .* Asked [^ ]+ inline", words_of(page))
    assert set(listed(viewer_client, link(page, "See all 16"))) == {grave, *many}
    assert [len(share["findings"]) for share in api.get(TWIN).json()["reviewers"]] == [16, 1]


def test_people_are_shown_and_bots_are_folded(viewer_client, api):
    hours = (WHEN + timedelta(hours=n) for n in range(9, 0, -1))
    make_post("Last words", at=next(hours))
    make_post("Regretted", deleted=True, at=next(hours))
    make_post("", kind="review", review_state="commented", at=next(hours))
    make_post("", kind="review", review_state="approved", author="carol", at=next(hours))
    bot_post("Strange prose", unread=True, at=next(hours))
    review = bot_post("Two nitpicks", kind="review", at=next(hours))
    found = {make_finding(pull_request=7), make_finding(pull_request=7)}
    for is_repeat, finding in enumerate(found):
        make_posting(finding, review, is_repeat=bool(is_repeat))
    make_finding(pull_request=7)
    page = viewer_client.get(PAGE)
    in_order = (
        "2 findings were read from this post. It lists 1 as raised before.",
        *("layout not understood", "carolapproved", "was deleted on the forge", "Last words"),
    )
    assert re.search(".*".join(in_order), words_of(page))
    assert not re.search("Two nitpicks|Strange prose|Regretted", page.text)
    assert set(listed(viewer_client, link(page, "Findings from this post"))) == found
    assert "Two nitpicks" in words_of(viewer_client.get(PAGE + link(page, "Show this post")))
    assert "Two nitpicks" in viewer_client.get(f"{PAGE}/text?post={review.source_id}").text
    posts = api.get(TWIN).json()["conversation"]
    assert [(post["body"], post["findings"], post["unread"]) for post in posts] == [
        ("Two nitpicks", 2, False),
        ("Strange prose", 0, True),
        *[("", 0, False)] * 2,
        ("Last words", 0, False),
    ]


def test_undated_posts_keep_the_order_of_their_dump(api):
    for position in 10, 0, 9:
        make_post(str(position), at=UNDATED, position=position)
    posts = api.get(TWIN).json()["conversation"]
    assert [post["body"] for post in posts] == ["0", "9", "10"]
    assert posts[0]["created_at"] is None


def test_outside_text_stays_text(viewer_client):
    hostile = "<script>alert(1)</script><img src=x onerror=alert(1)>[a](javascript:alert(1))"
    make_request(title=hostile, description=hostile, url="javascript:alert(1)", author=hostile)
    make_post(hostile, author=hostile, url="javascript:alert(1)")
    bot_post(hostile, source_id='"><script>alert', url="javascript:alert(1)", unread=True)
    asked = "?post=%22%3E%3Cscript%3Ealert"
    for path in PAGE, PAGE + asked, f"{PAGE}/text{asked}", "/pulls", "/pulls/unread":
        page = viewer_client.get(path)
        assert page.status_code == 200
        assert not re.search('<script>alert|<img src=.?x|href="javascript', page.text), path


def test_a_link_to_a_post_turns_to_it_and_formats_it_however_full_the_page_is(viewer_client):
    long = "- *one* more\n" * 200
    for n in range(2 * POSTS_PER_PAGE - 1):
        make_post(long, at=WHEN + timedelta(minutes=n))
    last = make_post(f"{long}\n**Decided**", at=WHEN + timedelta(days=1))
    assert "**Decided**" in viewer_client.get(f"{PAGE}?page=2").text
    url = address_of("shop", 7, last.source_id)
    page = viewer_client.get(url)
    assert f'id="{url.partition("#")[2]}"' in page.text
    assert "<strong>Decided</strong>" in page.text
    assert "is not in this conversation" in words_of(viewer_client.get(f"{PAGE}?post=gone"))


def test_a_large_request_takes_no_more_queries_than_a_small_one(viewer_client, api):
    def grow(findings, posts):
        for n in range(posts):
            make_post(f"Said {n}")
            post = bot_post()
        for n in range(findings):
            make_posting(make_finding(pull_request=7, reviewer=f"bot{n % 9}"), post)
            make_request(100 + n)

    def queries():
        with CaptureQueriesContext(connection) as made:
            for client, path in (viewer_client, PAGE), (viewer_client, "/pulls"), (api, TWIN):
                assert client.get(path).status_code == 200
        return len(made)

    grow(1, 1)
    queries()
    few = queries()
    grow(200, 50)
    assert queries() == few


@pytest.mark.parametrize(
    "end", ["shop/8", "shop/0", "none/7", f"shop/{10**30}", "shop/7/text?post=none"]
)
def test_what_nothing_names_is_not_found(viewer_client, api, end):
    make_request()
    make_finding()
    assert viewer_client.get(f"/pulls/{end}").status_code == 404
    assert api.get("/api/v1/repos/{}/pulls/{}".format(*end.split("/", 1))).status_code == 404


def test_the_list_has_every_number_that_is_named(viewer_client, api):
    repo = make_repo("acme/12")
    make_request(7, repo)
    make_finding(pull_request=7, repo=repo)
    make_finding(pull_request=30, repo=repo)
    make_post(number=9, repo=repo)
    make_post("From somewhere", number=None, repo=repo)
    make_finding(repo=repo, placement="body")
    make_finding(repo=repo)
    first = api.get("/api/v1/repos/acme/12/pulls?limit=3").json()
    rows = first["results"] + api.get(first["next"]).json()["results"]
    assert [(r["number"], r["findings"]) for r in rows] == [(30, 1), (9, 0), (7, 1), (0, 1)]
    assert [s.url for s in viewer_client.get("/pulls").context["summaries"]] == [
        row["url"] for row in rows
    ]
    assert "From somewhere" in words_of(viewer_client.get(rows[-1]["url"]))
    make_repo("other")
    assert "Choose a repository" in words_of(viewer_client.get("/pulls"))


def test_pages_that_show_a_number_link_to_it(viewer_client):
    finding, run = make_finding(pull_request=7), make_run(pull_request=8)
    commit = make_commit(pull_request=9)
    for path, number in (
        (finding.get_absolute_url(), 7),
        ("/rates?by=pull_request", 7),
        ("/runs", 8),
        (f"/runs/{run.id}", 8),
        (f"/commits/shop/{commit.sha}", 9),
    ):
        assert f'href="/pulls/shop/{number}"' in viewer_client.get(path).text, path
        assert viewer_client.get(f"/pulls/shop/{number}").status_code == 200


def test_the_source_counts_its_unread_posts_and_lists_them(viewer_client):
    source = make_repo().get_absolute_url()
    bot_post()
    assert "not understood" not in words_of(viewer_client.get(source))
    unread = {bot_post(f"Odd {n}", unread=True) for n in range(3)}
    bot_post(unread=True, deleted=True)
    bot_post(unread=True, repo=make_repo("billing"))
    page = viewer_client.get(link(viewer_client.get(source), "3 posts by reviewers were not"))
    assert set(page.context["page"]) == unread
    assert "Odd 1" in words_of(viewer_client.get(link(page, "Odd 1")))


def test_a_posts_html_is_read_and_its_code_is_left_alone(viewer_client):
    body = (
        "<!-- state -->Before\r\n<details><summary>Log</summary>Inside</details>\r\n"
        "<table>\r\n    <tr><td>One</td><td>Two</td></tr></table>\r\n\r\nUse `<br>` after\r\n"
        "```suggestion\r\n<details><!-- kept -->\r\n```\r\nEnd"
    )
    make_request(description=body)
    make_post(body)
    said = "Before Log Inside One Two Use <br> after <details><!-- kept --> End"
    assert unescape(words_of(viewer_client.get(PAGE))).count(said) == 2


@pytest.mark.parametrize("piece", ["<details>", "<td ", "`", "```\n", "> ~~~\n", "<!--", " <p>\n"])
def test_unfolding_a_post_takes_work_in_step_with_its_size(piece):
    assert_linear(unfolded, piece.__mul__, 200)
