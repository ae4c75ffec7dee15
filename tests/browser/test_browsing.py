from playwright.sync_api import expect

from ocr_web.accounts.people import first_admin_link
from reviews.services.worker import work_until_idle
from tests.factories import make_finding, make_repo
from tests.reports import issue, report


def test_from_the_first_link_to_a_finding(anonymous_page, git):
    page = anonymous_page
    git.commit(
        "Add the cart", {"cart.py": "a\nb\ndef total():\n", "ocr-report.json": report(issue())}
    )
    page.goto(first_admin_link())
    page.fill("[name=username]", "bo")
    for field in "password1", "password2":
        page.fill(f"[name={field}]", "correct horse battery")
    page.get_by_role("button", name="Continue").click()

    page.goto("/sources")
    page.get_by_label("Path or git URL").fill(str(git.path))
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("queued", exact=True)).to_be_visible()
    work_until_idle()
    expect(page.locator("#files")).to_contain_text("imported")

    page.keyboard.press("/")
    page.keyboard.type("overflow\n")
    page.wait_for_url("**/search?*")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator(".code .t-k")).to_have_text("def")


def test_a_dropped_file_is_imported(page):
    make_repo()
    page.goto("/sources/shop")
    script = """text => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], "report.json"));
        return transfer;
    }"""
    dropped = page.evaluate_handle(script, report(issue()))
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("status")).to_contain_text("1 findings, 1 of them new")


def test_filters_are_chips_that_can_be_removed(page):
    make_finding("Leak", severity="high")
    make_finding("Typo", severity="low")
    page.goto("/findings")
    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("high").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("[data-row]")).to_have_text(["Leak"])
    page.get_by_role("link", name="Severity: high").click()
    expect(page.locator("[data-row]")).to_have_count(2)
