"""Taking over a repository's reviewers' files, as a person does it."""

from playwright.sync_api import expect

from reviews.models import PolicyVersion
from tests.adoption.scenes import CENTS, RABBIT, REVIEW, SETTINGS


def test_an_untick_updates_the_preview_survives_a_reload_and_is_saved_once(page, git):
    git.commit("Start", {RABBIT: SETTINGS, REVIEW: CENTS})
    git.sync()
    page.goto("/sources/shop")
    page.get_by_role("link", name="Preview the policy").click()
    expect(page.locator("#result")).to_contain_text("always in cents")
    page.get_by_label(REVIEW).uncheck()
    expect(page.locator("#result")).not_to_contain_text("always in cents")
    page.reload()
    expect(page.get_by_label(REVIEW)).not_to_be_checked()
    page.get_by_role("button", name="Save as the first policy").dblclick()
    expect(page.get_by_text("Saved as version 1.")).to_be_visible()
    text = PolicyVersion.objects.get().text
    assert "dist/**" in text and "cents" not in text
