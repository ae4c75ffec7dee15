from playwright.sync_api import expect

from reviews.drafting.present import present_prompt
from reviews.services.worker import work_until_idle
from tests.drafting.conftest import model, reviewers  # noqa: F401
from tests.drafting.history import RULE, past_changes


def test_a_draft_is_written_tried_and_approved_in_place(transactional_db, git, model, page):  # noqa: F811
    repo = past_changes(git, 12)
    page.goto("/prompts?repo=shop")
    page.get_by_role("button", name="Draft a prompt").dblclick()
    expect(page.get_by_text("Waiting for m")).to_be_visible()
    work_until_idle()
    text = page.get_by_label("Proposed prompt for this category")
    expect(text).to_have_value(f"- {RULE}")
    assert repo.prompt_drafts.count() == 1

    page.get_by_role("button", name="Estimate the cost").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Changes compared: 0 of 6")).to_be_visible()
    text.fill("Typed while it ran.")
    work_until_idle()
    expect(page.locator("#experiment")).to_contain_text("did better")
    expect(text).to_have_value("Typed while it ran.")

    page.get_by_role("button", name="Approve").dblclick()
    expect(page.get_by_text("admin approved this text")).to_be_visible()
    expect(page.locator("#experiment")).not_to_contain_text("did better")
    assert present_prompt(repo, "bug") == "Typed while it ran."
