from playwright.sync_api import expect

from knowledge.services import pins
from tests.factories import make_repo


def test_a_maintainer_edits_the_guide_on_a_phone_without_scripts(open_page, admin_client):
    for text in "First note", "Second note", "Third note":
        pins.add(make_repo(), "", text, "cy")
    page = open_page(
        admin_client, java_script_enabled=False, viewport={"width": 390, "height": 800}
    )
    notes = page.locator("#notes .entries .prose")
    page.goto("/guide")
    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_role("button", name="Move up").last.click()
    expect(notes).to_have_text(["First note", "Third note", "Second note"])
    page.get_by_role("button", name="Hide").first.click()
    expect(notes).to_have_text(["Third note", "Second note"])
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("link", name="Reword").first.click()
    page.get_by_label("Text").fill("Better note")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Finish editing").click()
    expect(notes).to_have_text(["Better note", "Third note", "Second note"])
    expect(page.get_by_role("button", name="Hide")).to_have_count(0)
    assert page.locator("html").bounding_box()["width"] == page.evaluate(
        "document.body.scrollWidth"
    )
