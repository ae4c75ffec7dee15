"""From a question in the search box to the place in a pull request's conversation."""

from datetime import timedelta

from playwright.sync_api import expect

from tests.browser.test_every_page import faults_of
from tests.factories import WHEN, make_finding
from tests.pull_requests.rows import bot_post, make_post, make_posting, make_request


def conversation():
    make_request(description="Stores sessions.", state="merged")
    review = bot_post("**Two nitpicks** about " + "very_long_name" * 30, kind="review")
    make_posting(make_finding(pull_request=7, placement="body"), review)
    for n in range(70):
        said = "We chose Redis, because cookies are too small." if n == 55 else f"Remark {n}"
        make_post(said, at=WHEN + timedelta(minutes=n + 1))


def test_a_search_leads_to_the_post_and_back(page):
    conversation()
    page.goto("/search?q=why+redis")
    page.get_by_role("link", name="We chose Redis").click()
    for _ in range(2):
        expect(page.locator(".post:target")).to_contain_text("We chose Redis")
        expect(page.locator(".post:target")).to_be_in_viewport()
        page.reload()
    page.get_by_role("link", name="Previous").click()
    expect(page.get_by_text("Remark 0", exact=True)).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_text("We chose Redis")).to_be_visible()


def test_a_bots_post_is_fetched_once_when_it_is_unfolded(phone):
    conversation()
    fetched = []
    phone.on("request", lambda request: "/text" in request.url and fetched.append(request.url))
    phone.goto("/pulls/shop/7")
    fold, text = phone.get_by_text("1 finding was read"), phone.get_by_text("Two nitpicks")
    expect(text).to_have_count(0)
    fold.click()
    expect(text).to_be_visible()
    fold.dblclick()
    expect(text).to_be_visible()
    assert len(fetched) == 1
    phone.get_by_role("link", name="Findings from this post").click()
    phone.get_by_role("link", name="The total can overflow").click()
    phone.get_by_role("link", name="Read the post").click()
    expect(text).to_be_in_viewport()
    assert faults_of(phone, phone.url) == []


def test_without_scripts_a_link_shows_the_post(open_page, viewer_client):
    conversation()
    page = open_page(viewer_client, java_script_enabled=False)
    page.goto("/pulls/shop/7")
    page.get_by_text("1 finding was read").click()
    page.get_by_role("link", name="Show this post").click()
    expect(page.get_by_text("Two nitpicks")).to_be_visible()
