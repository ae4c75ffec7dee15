"""A newcomer follows the tutorial in a browser, against the server that `make run` starts."""

import re

from playwright.sync_api import expect

from tests.manual.tutorial import first_step, section


def open_tab(page, path):
    name, tab = path.split(" › ")
    page.locator("nav.sections").get_by_role("link", name=name).click()
    page.locator("nav.tabs").get_by_role("link", name=tab, exact=True).click()


def named(step, label):
    """The tutorial must still tell its reader to use this label."""
    assert f"**{label}**" in section(step)
    return label


def press(page, step, label):
    page.get_by_role("button", name=named(step, label), exact=True).click()


def load_the_sample(page, link):
    page.goto(link)
    page.get_by_label("User name").fill("alice")
    for field in page.locator("input[type=password]").all():
        field.fill("correct horse battery")
    press(page, 1, "Continue")
    press(page, 2, "Load the sample")
    page.get_by_role("heading", name="Overview").wait_for()
    page.locator("#first-syncs").wait_for(state="detached")
    with page.expect_navigation():
        page.get_by_label("Repository").select_option("sample-shop")


def look_around(page):
    expect(page.locator(".lede")).to_contain_text(re.compile(r"^[34]\d% .* is “style”", re.DOTALL))
    expect(page.locator("#next-step")).to_contain_text("5 of 6 steps")
    page.get_by_role("row").filter(has_text="style").locator("td a").first.click()
    page.locator(".rows li").filter(has_text="ignored").locator("a").first.click()
    expect(page.get_by_role("heading", name=named(3, "Evidence"))).to_be_visible()
    expect(page.locator("main")).to_contain_text("merged unchanged")

    page.get_by_role("searchbox").fill(re.search(r"Type `(.+?)`", section(4))[1])
    page.keyboard.press("Enter")
    page.wait_for_url("**/search*")
    expect(page.locator("main")).to_contain_text("because the gateway is idempotent")

    open_tab(page, named(5, "Tuning › Effects"))
    for reviewer, result in ("sample-model", "Stopped"), ("pr-agent-sample", "No change"):
        expect(page.get_by_role("row").filter(has_text=reviewer)).to_contain_text(named(5, result))


def publish_a_rule(page):
    open_tab(page, named(6, "Tuning › Editor"))
    page.get_by_label(named(6, "Minimum severity")).select_option("medium")
    expect(page.locator("main")).to_contain_text(re.compile(r"matches 2[12]\d of"))
    press(page, 6, "Save as a version")
    expect(page.get_by_role("columnheader", name=named(7, "Not reached"))).to_be_visible()
    with page.expect_navigation():
        page.get_by_label(named(7, "PR-Agent")).check()
    expect(page.locator("main")).to_contain_text("suggestions_score_threshold = 7")
    press(page, 7, "Publish")
    page.get_by_text(named(7, "proposed"), exact=True).wait_for()


def test_the_tutorial_leads_to_an_enforced_policy(browser, tmp_path):
    with first_step(tmp_path) as (link, terminal), browser.new_context() as context:
        context.set_default_timeout(120_000)
        page = context.new_page()
        load_the_sample(page, link)
        look_around(page)
        publish_a_rule(page)
        terminal.step(8)
        page.reload()
        expect(page.get_by_text(named(8, "live"), exact=True)).to_be_visible()
        open_tab(page, "Overview › Overview")
        expect(page.locator("#next-step")).to_contain_text("6 of 6 steps")
