"""From one button to a synced organisation, with GitHub's part played by a stand-in."""

import pytest
from playwright.sync_api import expect

from reviews.gateways.vault import unseal
from reviews.models import Connection, Organisation, Repository
from reviews.services.worker import work_until_idle
from tests.browser.test_every_page import faults_of
from tests.connecting.hub import Hub


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path / "hub") as server:
        server.add("shop", with_commit=True, private=True)
        server.add("blog")
        server.add("a-very-long-name-of-a-repository-that-was-archived-long-ago", archived=True)
        yield server


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize("with_webhook", [True, False])
def test_an_admin_creates_an_app_installs_it_and_adds_the_organisation(page, hub, with_webhook):
    page.goto("/connections")
    page.get_by_role("link", name="Create a GitHub App").click()
    page.get_by_label("Organisation").fill("acme")
    page.get_by_label("URL", exact=True).fill(hub.url)
    page.get_by_label("GitHub can reach this server").set_checked(with_webhook)
    button(page, "Create the App on GitHub").dblclick()
    # Looking into the page between counts as a gesture, and Chromium then keeps it in the history.
    page.wait_for_url(f"{hub.url}/**")
    page.go_back()
    expect(page.get_by_label("Organisation")).to_have_value("acme")
    button(page, "Create the App on GitHub").click()
    button(page, "Create GitHub App").click()
    button(page, "Install").click()

    expect(page.locator("#totals")).to_contain_text("To add: 2. Here already: 0. Left out: 1.")
    page.reload()
    page.get_by_label("Exclude").fill("blog")
    button(page, "Preview").click()
    expect(page.get_by_text("It is excluded by blog.")).to_be_visible()
    button(page, "Add and follow").dblclick()
    expect(page.get_by_text("acme: Added: 1.")).to_be_visible()

    work_until_idle()
    repo, connection = Repository.objects.get(), Connection.objects.get()
    assert (repo.is_restricted, repo.commits.count(), repo.last_error) == (True, 1, "")
    assert unseal(connection.sealed_webhook_secret) == ("made-secret" if with_webhook else "")


def test_on_a_phone_the_filter_is_changed_twice_and_following_is_stopped(phone, hub):
    root = f"/connections/{hub.connect().pk}"
    phone.goto(root)
    phone.get_by_label("Add an organisation or group").fill("acme")
    button(phone, "Preview").click()
    phone.get_by_label("Include").fill("shop")
    button(phone, "Add and follow").click()
    expect(phone.get_by_text("check this one")).to_be_visible()
    button(phone, "Add and follow").click()

    phone.locator("#organisations").get_by_role("link", name="Change the filter").click()
    phone.get_by_label("Include").fill("shop\nblog")
    button(phone, "Preview").click()
    button(phone, "Save").click()
    expect(phone.get_by_text("acme: Added: 1. Here already: 1.")).to_be_visible()
    assert Organisation.objects.get().include == ["shop", "blog"]

    paths = root, "/connections/github-app", f"{root}/organisation?org=acme"
    assert [fault for path in paths for fault in faults_of(phone, path)] == []
    phone.get_by_role("link", name="Stop following").click()
    button(phone, "Stop following").click()
    expect(phone.get_by_text("acme is no longer followed")).to_be_visible()
    assert Repository.objects.count() == 2
