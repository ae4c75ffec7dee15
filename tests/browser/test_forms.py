"""What holds for every form, tried the way that people use them."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from ocr_web.accounts import people
from ocr_web.accounts.models import Link, Token, User
from ocr_web.accounts.tokens import create_token
from reviews.domain.access import Role
from tests.factories import WHEN, make_finding, make_repo
from tests.reports import issue, report, upload

PASSWORD = "correct horse battery"


def log_in(page):
    page.get_by_label("User name").press_sequentially("admin", delay=30)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").dblclick()


def end_sessions():
    admin = User.objects.get(username="admin")
    admin.set_password(PASSWORD)
    admin.save()
    Session.objects.all().delete()


def test_a_double_click_and_a_reload_make_one_invitation(page):
    page.goto("/people")
    page.get_by_role("button", name="Invite").dblclick(delay=80)
    link = page.locator("#new-link").inner_text()
    page.reload()
    expect(page.locator("#new-link")).to_have_text(link)
    assert Link.objects.count() == 1


def test_what_was_typed_survives_a_login(page):
    page.goto("/tokens")
    page.get_by_label("Name").press_sequentially("nightly report", delay=60)
    page.get_by_label("Access").select_option("viewer")
    end_sessions()
    page.get_by_role("button", name="Create").click()
    log_in(page)
    page.get_by_role("button", name="Send it now").dblclick()
    secret = page.locator("#secret").inner_text()
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    assert [token.name for token in Token.objects.all()] == ["nightly report"]


def test_typing_a_repository_waits_for_enter(page):
    for name in "app", "api-fast", "api-safe":
        upload(report(issue()), repo=name)
    page.goto("/triage")
    page.get_by_role("combobox", name="Repository").press_sequentially("api-safe", delay=120)
    expect(page.get_by_role("button", name="Go", exact=True)).to_be_visible()
    assert "repo=" not in page.url
    page.keyboard.press("Enter")
    page.wait_for_url("**/triage?repo=api-safe")


def test_deactivating_on_a_phone_lists_tokens_and_can_be_undone(phone):
    person = User.objects.create(username="bartholomew.longname@example.com", role="admin")
    create_token("nightly", make_repo("shop"), person)
    phone.goto("/people")
    row = phone.get_by_role("row").filter(has_text="bartholomew")
    for button in row.get_by_role("button").all():
        box = button.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390
    row.get_by_role("button", name="Deactivate").dblclick(delay=80)
    expect(phone.get_by_role("button", name="Take over")).to_be_visible()
    phone.get_by_role("button", name="Undo").click()
    expect(phone.get_by_text("can log in again")).to_be_in_viewport()
    assert User.objects.get(pk=person.pk).is_active


def test_a_double_click_on_an_invitation_logs_the_new_person_in(anonymous_page):
    page, sent = anonymous_page, []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    page.goto(people.invite_link(Role.VIEWER))
    page.get_by_label("User name").press_sequentially("zed", delay=30)
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD)
    page.evaluate("""async () => {
        const button = document.querySelector("button.primary");
        button.click();
        await new Promise((done) => setTimeout(done));
        button.click();
    }""")
    expect(page.locator(".account")).to_contain_text("zed")
    assert len(sent) == 1


def test_triage_keeps_its_place_through_a_login(page):
    for n in range(4):
        make_finding(f"Row {n}.", at=WHEN - timedelta(hours=n))
    page.goto("/triage")
    highlighted = page.locator(".row.current [data-row]")
    expect(highlighted).to_be_focused()
    end_sessions()
    page.keyboard.type("jjrMeant\nf", delay=90)
    log_in(page)
    expect(highlighted).to_have_text("Row 2.")
    page.get_by_role("button", name="Send it now").click()
    expect(page.get_by_role("status")).to_contain_text("Marked “Row 2.” as false positive.")
    expect(highlighted).to_have_text("Row 3.")
    expect(page.get_by_placeholder("Reason")).to_have_value("")
