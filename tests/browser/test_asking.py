"""Ask on the search page, with a model that takes its time."""

from playwright.sync_api import expect

from tests.asking.scenes import QUESTION, TRUE, as_the_model, discussed


def test_a_double_click_a_reload_and_back_pay_for_one_answer(page, endpoint, settings):
    model, panel = as_the_model(endpoint, settings, is_slow=True), page.locator("#ask")
    discussed()
    page.goto(f"/search?q={QUESTION}")
    page.get_by_role("button", name="Ask", exact=True).dblclick()
    expect(panel).to_contain_text("is reading 1 search result")
    page.reload()
    expect(panel.get_by_role("progressbar")).to_be_visible()
    model.released.set()
    expect(panel.locator("mark")).to_have_text(TRUE["quote"])
    panel.get_by_role("link").click()
    page.wait_for_url("**/findings/*")
    page.go_back()
    expect(panel).to_contain_text(TRUE["claim"])
    assert len(model.requests) == 1
    model.fail("POST", 401, times=1)
    panel.get_by_role("button", name="Ask again").click()
    expect(panel).to_contain_text("The credentials are wrong")
    panel.get_by_role("button", name="Try again").click()
    expect(panel).to_contain_text(TRUE["claim"])
