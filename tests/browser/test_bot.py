"""A maintainer switches the bot, asks for a review, and follows a finding to its trace step."""

import pytest
from playwright.sync_api import expect

from reviews.models import AuditEntry, Bot, Job
from tests.bot.hosts.github import GitHubHost
from tests.bot.hosts.github_api import WritableGitHub
from tests.bot.page_rows import (
    connected,
    make_bot,
    make_bot_finding,
    make_bot_request,
    make_bot_run,
)
from tests.browser.test_every_page import faults_of
from tests.factories import make_run


@pytest.fixture
def host(tmp_path):
    with WritableGitHub(tmp_path / "github") as fake:
        yield GitHubHost(fake)


def test_two_people_switch_it_and_change_its_settings(page, colleague, host):
    host.connect()
    for one in page, colleague:
        one.goto("/bot")
    page.get_by_role("button", name="Use shadow mode").dblclick()
    expect(page.get_by_role("heading", level=1)).to_contain_text("shadow mode")
    page.reload()
    assert AuditEntry.objects.filter(action="bot.switch").count() == 1
    colleague.get_by_role("button", name="Switch on").click()
    colleague.get_by_role("button", name="Switch it anyway").click()
    expect(colleague.get_by_text("Saved. The bot is on.")).to_be_visible()
    page.go_back()
    expect(page.locator("#conclusion")).to_contain_text("posts its comments")

    for one in page, colleague:
        one.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_label("Language of comments").press_sequentially("Dutch")
    colleague.get_by_label("Review draft pull requests").check()
    for one in colleague, page:
        one.get_by_role("button", name="Save").dblclick()
        expect(one.get_by_text("Saved.")).to_be_visible()
    page.go_back()
    page.get_by_label("Daily token budget").fill("500")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("0 of 500")).to_be_visible()
    stored = Bot.objects.values_list("state", "language", "reviews_drafts").get()
    assert stored == ("on", "Dutch", True)


def test_a_review_appears_by_itself_and_leads_to_the_step(phone):
    make_bot(connected())
    pull = make_bot_request(title="very_long_name" * 20, skip="draft")
    phone.goto("/bot")
    phone.get_by_role("button", name="Review now").dblclick()
    expect(phone.get_by_text("A review of #7 is queued.")).to_be_visible()
    assert Job.objects.filter(kind="review").count() == 1
    assert faults_of(phone, phone.url) == []

    make_run(key="k", events=[{"kind": "answer", "body": f"Said {n}."} for n in range(160)])
    make_bot_finding(make_bot_run(pull, key="k"), step="130", path="deep/" * 40)
    Job.objects.all().delete()
    expect(phone.get_by_text("1 finding is open.")).to_be_visible()
    phone.locator("#request-7").click()
    assert faults_of(phone, "/bot/shop/7") == []
    phone.locator("#findings").get_by_role("link", name="Trace").click()
    expect(phone.get_by_text("Said 130.")).to_be_in_viewport()
