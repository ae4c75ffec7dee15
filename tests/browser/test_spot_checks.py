"""A spot check, answered with the keys."""

from playwright.sync_api import expect

from reviews.models import Finding, SpotCheck
from tests.spot_checks.scenes import make_findings


def test_keys_answer_undo_and_change_after_back(page):
    make_findings(3)
    page.goto("/rates?by=reviewer")
    page.get_by_role("button", name="Check 30 findings").dblclick()

    def reach(number, answered):
        expect(page.locator(".crumbs")).to_contain_text(f"Finding {number}")
        expect(page.locator("#progress")).to_have_text(f"{answered} of 3 answered")
        page.wait_for_load_state()

    reach(1, 0)
    for key, number, answered in ("a", 2, 1), ("u", 1, 0), ("i", 2, 1):
        page.keyboard.press(key)
        reach(number, answered)
    page.go_back()
    reach(1, 1)
    page.keyboard.type("rIt is a Decimal\nf")
    reach(2, 1)
    assert SpotCheck.objects.count() == 1
    verdicts = Finding.objects.filter(basis="manual").values_list("outcome", "reason")
    assert list(verdicts) == [("false_positive", "It is a Decimal")]
