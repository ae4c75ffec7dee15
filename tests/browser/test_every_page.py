"""Every page, as someone with a phone or a screen reader meets it."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from ocr_web.accounts.models import User
from reviews.models import Job, Repository
from tests.web.routes import PAGES, url_of

VIEWS = {"light": (1440, "en"), "dark": (390, "zh-hans")}
# The "region" rule is slow, and its faults are never serious.
AXE_OPTIONS = {"resultTypes": ["violations"], "rules": {"region": {"enabled": False}}}


def faults_of(page, path):
    # Going to another fragment of the open page loads nothing, and so has no answer.
    answer = page.goto(path) or page.reload()
    assert (answer.status, answer.request.redirected_from) == (200, None), path
    serious = [
        f"{path}: {found['id']} at {found['nodes'][0]['html'][:120]}"
        for found in Axe().run(page, options=AXE_OPTIONS).response["violations"]
        if found["impact"] in ("serious", "critical")
    ]
    is_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return serious + [f"{path}: scrolls sideways"] * is_wide


@pytest.mark.parametrize("scheme", VIEWS)
def test_no_page_has_a_serious_fault(page, make_site, live_server, settings, scheme):
    width, language = VIEWS[scheme]
    cookie = {"name": settings.LANGUAGE_COOKIE_NAME, "value": language, "url": live_server.url}
    page.context.add_cookies([cookie])
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    faults = faults_of(page, "/")
    site = make_site()
    Repository.objects.update(last_error="The remote gave no answer.")
    Job.objects.all().delete()
    # The confirmations share one template, so two of them stand for all.
    for route in *PAGES, "/sample/remove", "/tokens/<pk>/revoke":
        faults += faults_of(page, url_of(route, site))
    assert not faults, "\n".join(faults)


def test_the_language_follows_the_browser_and_can_be_switched(
    browser, live_server, transactional_db
):
    User.objects.create(username="admin", role="admin")
    with browser.new_context(locale="zh-CN") as context:
        page = context.new_page()
        page.goto(f"{live_server.url}/login")
        assert page.locator("h1").inner_text() == "登录"
        page.get_by_role("button", name="English").press("Enter")
        page.get_by_role("heading", name="Log in").wait_for()
        assert page.get_attribute("html", "lang") == "en"
