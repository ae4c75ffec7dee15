"""Playwright drives the Chromium on PATH against Django's live server."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) =>
    console.error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI}`))"""

expect.set_options(timeout=30_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not executable:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium, and there is none on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture
def console_errors():
    """What the page has logged. A test that provokes an error checks it and clears this list."""
    return []


@pytest.fixture
def open_page(browser, live_server, transactional_db, console_errors, settings):
    """Opens a browser of its own, with the login of a test client if one is given.

    `goto` takes a path. A console error or a CSP violation fails the test.
    """
    contexts = []

    def record(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    def opened(client=None, **options):
        contexts.append(context := browser.new_context(base_url=live_server.url, **options))
        context.set_default_timeout(30_000)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("console", record)
        context.on("weberror", lambda event: console_errors.append(str(event.error)))
        if client:
            session = client.cookies[settings.SESSION_COOKIE_NAME]
            cookie = {"name": session.key, "value": session.value, "url": live_server.url}
            context.add_cookies([cookie])
        return context.new_page()

    yield opened
    for context in contexts:
        context.close()
    assert console_errors == []


@pytest.fixture
def anonymous_page(open_page):
    return open_page()


@pytest.fixture
def page(open_page, admin_client):
    """Logged in as an admin."""
    return open_page(admin_client)


@pytest.fixture
def phone(open_page, admin_client):
    """The admin's phone."""
    return open_page(admin_client, viewport={"width": 390, "height": 780})


@pytest.fixture
def colleague(open_page, maintainer_client):
    """A second person, who is a maintainer."""
    return open_page(maintainer_client)
