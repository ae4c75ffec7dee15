"""Verdicts as people give them: by keys, quickly, twice, after Back, and beside a colleague."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from reviews.models import AuditEntry, Evidence, Finding
from tests.factories import WHEN, make_finding, make_repo

KEY_MS = 90


@pytest.fixture
def queue(transactional_db):
    """Rows 1 to 30, in the queue's order."""
    return [make_finding(f"Row {n}.", at=WHEN - timedelta(hours=n)) for n in range(1, 31)]


def decided():
    return dict(Finding.objects.exclude(outcome="open").values_list("message", "outcome"))


def keys(page, text):
    page.keyboard.type(text, delay=KEY_MS)


def highlighted(page):
    return page.locator(".row.current [data-row]")


def messages(page):
    return page.get_by_role("status")


def open_queue(page, address="/triage"):
    page.goto(address)
    expect(highlighted(page)).to_be_focused()


class SlowServer:
    """Holds the next verdict on its way, until the test lets it go."""

    def __init__(self, page):
        self.page, self.held = page, []
        page.route("**/findings/-/decide", lambda route: self.held.append(route), times=1)

    def take(self):
        while not self.held:
            self.page.evaluate("new Promise(requestAnimationFrame)")
        return self.held.pop()


def test_the_key_after_an_undo_decides_the_row_that_came_back(page, queue):
    open_queue(page)
    keys(page, "j" * 20 + "a")
    expect(highlighted(page)).to_have_text("Row 22.")
    keys(page, "u")
    expect(messages(page)).to_contain_text("Undone")
    expect(highlighted(page)).to_have_text("Row 21.")
    expect(highlighted(page)).to_be_in_viewport()
    keys(page, "f")
    expect(messages(page)).to_contain_text("Marked “Row 21.” as false positive.")
    expect(page.get_by_role("heading", level=1)).to_have_text("Triage 29")
    assert decided() == {"Row 21.": "false_positive"}


def test_keys_pressed_while_a_verdict_is_on_its_way_keep_their_meaning(page, queue):
    open_queue(page)
    server = SlowServer(page)
    keys(page, "jjjaufjrjust a wrong idea\nwi")
    server.take().continue_()
    expect(messages(page)).to_contain_text("“Row 7.” as ignored")
    assert decided() == {"Row 4.": "false_positive", "Row 6.": "wont_fix", "Row 7.": "ignored"}
    reasons = Finding.objects.exclude(reason="").values_list("message", "reason")
    assert dict(reasons) == {"Row 6.": "just a wrong idea"}


def test_a_verdict_that_fails_keeps_its_reason_and_stops_the_keys_after_it(
    page, queue, console_errors
):
    open_queue(page)
    server = SlowServer(page)
    keys(page, "rit is bounded\nfa")
    server.take().fulfill(status=503)
    expect(messages(page)).to_contain_text("were not applied")
    expect(page.get_by_label("Reason")).to_have_value("it is bounded")
    assert decided() == {}
    assert "503" in console_errors.pop()
    keys(page, "f")
    expect(messages(page)).to_contain_text("Marked “Row 1.”")


def test_back_and_reload_keep_the_place(page, queue):
    open_queue(page)
    keys(page, "j" * 20 + "\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Row 21.")
    page.go_back()
    expect(highlighted(page)).to_have_text("Row 21.")
    page.reload()
    expect(highlighted(page)).to_be_in_viewport()
    keys(page, "a")
    expect(highlighted(page)).to_have_text("Row 22.")

    keys(page, "\n")
    page.get_by_role("button", name="Ignored").click()
    expect(messages(page)).to_contain_text("Marked “Row 22.”")
    page.go_back()
    expect(highlighted(page)).to_have_text("Row 23.")
    assert decided() == {"Row 21.": "accepted", "Row 22.": "ignored"}


def test_the_undo_key_takes_back_a_verdict_given_on_a_page_opened_from_the_queue(page, queue):
    open_queue(page)
    keys(page, "a")
    expect(highlighted(page)).to_have_text("Row 2.")
    keys(page, "\n")
    page.get_by_role("button", name="Ignored").click()
    expect(messages(page)).to_contain_text("Marked “Row 2.”")
    page.go_back()
    expect(highlighted(page)).to_have_text("Row 3.")
    keys(page, "u")
    expect(messages(page)).to_contain_text("Undone")
    assert decided() == {"Row 1.": "accepted"}
    expect(highlighted(page)).to_have_text("Row 2.")


def test_any_list_goes_on_from_the_row_that_was_opened(page, queue):
    page.goto("/findings")
    keys(page, "j" * 20 + "\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Row 20.")
    page.go_back()
    expect(page.get_by_role("link", name="Row 20.")).to_be_focused()


def test_back_shows_the_list_with_the_verdict_that_was_just_given(page, queue):
    # The first page sets a cookie, and a browser does not reuse a page from before its cookies.
    page.goto("/")
    page.goto("/findings")
    keys(page, "j" * 20 + "\n")
    page.get_by_role("button", name="Ignored").click()
    expect(messages(page)).to_contain_text("Marked “Row 20.”")
    page.go_back()
    opened = page.get_by_role("link", name="Row 20.")
    expect(page.locator(".row").filter(has=opened)).to_contain_text("ignored", timeout=5_000)
    expect(opened).to_be_focused()
    expect(opened).to_be_in_viewport()


@pytest.mark.parametrize("device", ["page", "phone"])
def test_a_click_decides_the_highlighted_row_and_never_one_off_screen(request, device, queue):
    page = request.getfixturevalue(device)
    open_queue(page)
    page.mouse.wheel(0, 1200)
    expect(highlighted(page)).not_to_be_in_viewport()
    page.get_by_role("button", name="Accepted").click()
    expect(messages(page)).not_to_be_empty()
    assert decided() == {}
    expect(messages(page)).to_contain_text("off screen")
    expect(highlighted(page)).to_be_in_viewport()

    keys(page, "j" * 15)
    page.get_by_role("button", name="Accepted").click()
    expect(highlighted(page)).to_have_text("Row 17.")
    expect(highlighted(page)).to_be_in_viewport()
    expect(messages(page)).to_be_in_viewport()
    assert decided() == {"Row 16.": "accepted"}


@pytest.mark.parametrize("on_its_page", [False, True])
def test_a_double_click_is_one_verdict_and_undo_takes_it_back(page, queue, on_its_page):
    page.goto(queue[0].get_absolute_url() if on_its_page else "/triage")
    page.get_by_role("button", name="Accepted").dblclick(delay=60)
    expect(messages(page)).to_contain_text("Marked “Row 1.” as accepted.")
    messages(page).get_by_role("button", name="Undo").dblclick(delay=60)
    expect(messages(page)).to_contain_text("Verdict now: open.")
    assert decided() == {}
    assert list(Evidence.objects.values_list("retraction", flat=True)) == [False, True]


def test_an_impatient_second_click_does_not_decide_the_next_row(page, queue):
    open_queue(page)
    server = SlowServer(page)
    for _ in range(2):
        page.get_by_role("button", name="Accepted").click(no_wait_after=True)
    keys(page, "f")
    server.take().continue_()
    expect(messages(page)).to_contain_text("false positive")
    assert decided() == {"Row 1.": "accepted", "Row 2.": "false_positive"}


def test_a_colleagues_verdict_moves_no_row_and_is_not_overwritten(page, colleague, queue):
    open_queue(page)
    open_queue(colleague)
    keys(colleague, "ja")
    expect(highlighted(colleague)).to_have_text("Row 3.")
    keys(page, "wf")
    expect(messages(page)).to_contain_text("accepted, by maintainer")
    assert decided() == {"Row 1.": "wont_fix", "Row 2.": "accepted"}

    keys(page, "i")
    expect(messages(page)).to_contain_text("Marked “Row 3.”")
    page.get_by_role("button", name="Overrule").click()
    expect(messages(page)).to_contain_text("This overrules accepted, by maintainer.")
    assert decided()["Row 2."] == "false_positive"


def test_the_undo_key_leaves_verdicts_of_other_queues_and_people_alone(page, colleague, queue):
    make_finding("Elsewhere", make_repo("blog"))
    open_queue(page, "/triage?repo=shop")
    keys(page, "a")
    expect(highlighted(page)).to_have_text("Row 2.")
    for person, address in (page, "/triage?repo=blog"), (colleague, queue[0].get_absolute_url()):
        person.goto(address)
        keys(person, "u")
        expect(messages(person)).not_to_be_empty()
        assert decided() == {"Row 1.": "accepted"}
        expect(messages(person)).to_contain_text("no verdict on this page")


@pytest.mark.parametrize("ending", ["", "Enter", "Tab"])
def test_typing_a_category_changes_only_the_category_once(page, transactional_db, ending):
    finding = make_finding("Leak")
    page.goto(finding.get_absolute_url())
    category = page.get_by_label("Category")
    category.focus()
    keys(page, "maintainability")
    if ending:
        page.keyboard.press(ending)
    expect(messages(page)).not_to_be_empty()
    assert not finding.evidence.exists()
    expect(messages(page)).to_contain_text("“Leak” from bug to maintainability")
    assert AuditEntry.objects.filter(action="category.set").count() == 1
    messages(page).get_by_role("button", name="Undo").click()
    expect(category).to_have_value("bug")
    finding.refresh_from_db()
    assert (finding.category, finding.category_manual) == ("bug", "")


def test_keys_on_a_findings_page_act_in_order(page, transactional_db):
    finding = make_finding("Leak")
    page.goto(finding.get_absolute_url())
    server = SlowServer(page)
    keys(page, "aurnot a bug\nf")
    server.take().continue_()
    expect(page.locator(".page-head")).to_contain_text("false positive")
    assert list(finding.evidence.values_list("outcome", "retraction", "reason")) == [
        ("accepted", False, ""),
        ("accepted", True, ""),
        ("false_positive", False, "not a bug"),
    ]


def test_a_verdict_after_the_session_ended_leads_to_the_login(page, queue):
    open_queue(page, "/triage?repo=shop")
    page.context.clear_cookies(name="ocr_web_session")
    keys(page, "a")
    page.wait_for_url("**/login?next=/triage%3Frepo%3Dshop")
    assert decided() == {}


def test_a_queue_that_the_browser_kept_in_memory_is_read_again(page, queue):
    open_queue(page)
    keys(page, "jj")
    expect(highlighted(page)).to_have_text("Row 3.")
    Finding.objects.filter(message="Row 3.").update(outcome="accepted", basis="manual")
    # Chromium keeps no page that is marked no-store, but other browsers may.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(highlighted(page)).to_have_text("Row 4.")


def test_triage_works_without_scripts(open_page, admin_client, queue):
    page = open_page(admin_client, java_script_enabled=False)
    page.goto("/triage")
    page.get_by_label("Select", exact=True).nth(1).check()
    page.get_by_role("button", name="Ignored").click()
    expect(messages(page)).to_contain_text("Marked “Row 2.” as ignored.")
    page.locator(".page-head").get_by_role("button", name="Undo").click()
    expect(messages(page)).to_contain_text("Undone")
    assert decided() == {}


@pytest.mark.parametrize("address", ["/rates", "/triage", "/findings"])
def test_the_filter_panel_opens_on_screen_on_a_phone(phone, queue, address):
    phone.goto(address)
    phone.get_by_text("Filter", exact=True).click()
    box = phone.locator(".filter-panel").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 390
