"""Uploading, correcting and removing a report, as people do it."""

from playwright.sync_api import expect

from reviews.models import Artifact, AuditEntry, Finding
from tests.factories import make_repo
from tests.reports import issue, report, upload

REPORT = report(issue(), issue("The discount is applied twice", line=9))


def chosen(name="report.json"):
    return {"name": name, "mimeType": "application/json", "buffer": REPORT.encode()}


def retype(field, text):
    field.clear()
    field.press_sequentially(text, delay=60)


def test_uploading_again_corrects_the_commit_and_can_be_undone(page):
    upload(REPORT, commit="a" * 7)
    page.goto("/sources/shop")
    page.locator("input[type=file]").set_input_files(chosen())
    page.get_by_text("What was reviewed (optional)").click()
    retype(page.get_by_label("Commit", exact=True), "b" * 7)
    page.get_by_role("button", name="Upload", exact=True).dblclick()
    expect(page.locator("#messages")).to_contain_text("aaaaaaa → bbbbbbb")
    assert list(Finding.objects.values_list("commit", "times_seen")) == [("b" * 7, 1)] * 2
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#messages")).to_contain_text("bbbbbbb → aaaaaaa")
    assert Artifact.objects.get().commit == "a" * 7


def test_two_people_correct_one_upload_and_then_one_removes_it(page, colleague):
    upload(REPORT, pull_request=7)
    for person in page, colleague:
        person.goto("/sources/shop")
        person.locator("#files").get_by_role("link", name="2 findings").click()
    retype(colleague.get_by_label("Pull request"), "8")
    colleague.get_by_role("button", name="Save").click()
    expect(colleague.locator("#messages")).to_contain_text("#7 → #8")
    retype(page.get_by_label("Branch"), "topic")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#messages")).to_contain_text("#8 → #8 topic")

    page.get_by_role("link", name="Remove the upload").click()
    expect(page.get_by_text("The discount is applied twice")).to_be_visible()
    page.get_by_role("button", name="Remove the upload").dblclick()
    expect(page.locator("#messages")).to_contain_text("report.json was removed.")
    page.go_back()
    expect(page.locator("#messages")).to_contain_text("no longer here")
    colleague.get_by_role("button", name="Save").click()
    expect(colleague.locator("#messages")).to_contain_text("no longer here")
    assert AuditEntry.objects.filter(action="upload.remove").count() == 1


def test_too_many_files_are_stopped_before_they_are_sent(page, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    make_repo()
    page.goto("/sources/shop")
    field = page.locator("input[type=file]")
    field.set_input_files([chosen(f"{number}.json") for number in range(3)])
    assert "up to 2 files" in field.evaluate("input => input.validationMessage")
    field.set_input_files(chosen())
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator("#messages")).to_contain_text("2 findings, 2 of them new.")


def test_undoing_a_correction_spares_a_colleagues_later_one(page, colleague):
    upload(REPORT, pull_request=7)
    for person, label, text in (page, "Pull request", "8"), (colleague, "Branch", "topic"):
        person.goto(Artifact.objects.get().get_absolute_url())
        retype(person.get_by_label(label), text)
        person.get_by_role("button", name="Save").click()
        expect(person.locator("#messages")).to_contain_text("was corrected")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#messages")).to_contain_text("#8 topic → #7")
    assert Artifact.objects.get().context.label == "#7 topic"
