"""The policy editor, used at a person's speed, by two people and without scripts."""

import re

import pytest
from playwright.sync_api import expect

from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts, versions
from tests.factories import make_finding, make_repo
from tests.policy.editors import drafted, rules


@pytest.fixture
def repo(transactional_db):
    versions.set_policy(None, rules(min_severity="low"), "bo")
    versions.set_policy(repo := make_repo(), rules(max_nits=3), "bo")
    return repo


def type_into(field, text):
    field.press("Control+a")
    field.press_sequentially(text, delay=90)


def expect_saved(page):
    expect(page.locator("#state").get_by_text("Draft saved")).to_be_visible()


def test_rows_that_are_typed_survive_a_reload(page, repo):
    page.goto("/policy?repo=shop&sheet=prompts")
    type_into(page.locator("#id_path-0-path"), "api/**")
    type_into(page.locator("#id_path-0-prompt"), "Check the tenant.")
    expect_saved(page)
    type_into(page.get_by_label("Persona"), "Be terse.")
    page.get_by_role("button", name="Add a path prompt").dblclick()
    expect(page.locator("#id_path-1-path")).to_be_focused()
    page.keyboard.type("db/**", delay=90)
    page.keyboard.press("Tab")
    page.keyboard.type("No raw SQL.", delay=90)
    expect_saved(page)
    expect(page.locator("#id_path-2-path")).to_have_count(0)
    page.reload()
    expect(page.locator("#id_path-0-prompt")).to_have_value("Check the tenant.")
    expect(page.locator("#id_path-1-prompt")).to_have_value("No raw SQL.")
    page.locator("#row-path-0").get_by_role("button", name="Remove").click()
    expect(page.locator("#row-path-0").get_by_role("button", name="Undo")).to_be_focused()
    assert [entry.path for entry in drafted(repo).prompts.paths] == ["db/**"]


def test_a_colleagues_change_arrives_in_place_while_typing(page, colleague, repo):
    for person in page, colleague:
        person.goto("/policy?repo=shop")
    type_into(colleague.locator("#id_mute-0-rule"), "theirs")
    expect_saved(colleague)
    type_into(page.locator("#id_mute-0-rule"), "mine ")
    expect(page.locator("#id_mute-1-rule")).to_have_value("theirs")
    page.keyboard.type("too", delay=90)
    expect_saved(page)
    assert [mute.rule for mute in drafted(repo).noise_filter.mute] == ["theirs", "mine too"]


def test_typing_during_a_slow_save_is_kept(page, repo):
    held = []
    page.goto("/policy?repo=shop")
    page.route("**/policy?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/policy?*"):
        type_into(page.get_by_label("Hide comments that contain"), "consider")
    drafts.add_to_draft(repo, {"noise_filter": {"max_nits": 9}}, "cy")
    page.keyboard.type(" renaming", delay=90)
    held[0].continue_()
    expect(page.locator("#id_filter-max_nits")).to_have_value("9")
    assert drafted(repo).noise_filter.deny_phrases == ("consider renaming",)


def test_on_a_phone_a_clash_is_in_view_and_another_sheet_drops_nothing(phone, repo):
    phone.goto("/policy?repo=shop")
    drafts.add_to_draft(repo, {"noise_filter": {"max_nits": 82}}, "cy")
    type_into(phone.locator("#id_filter-max_nits"), "71")
    expect(phone.get_by_text("cy changed this draft")).to_be_in_viewport()
    field, bar = (phone.locator(id).bounding_box() for id in ("#id_filter-max_nits", "#state"))
    assert field["y"] + field["height"] <= bar["y"]
    phone.get_by_role("link", name="Modes").click()
    expect(phone.locator("#state")).to_be_focused()
    expect(phone.locator(".clash pre")).to_have_text(["71", "82"])
    phone.get_by_label("Keep mine").check()
    phone.get_by_role("link", name="Modes").click()
    expect(phone).to_have_url(re.compile("sheet=modes"))
    assert drafted(repo).noise_filter.max_nits == 71


def test_on_a_phone_the_back_tests_result_is_in_view_while_typing(phone, repo):
    make_finding("Consider a docstring", repo=repo, outcome="ignored", basis="code")
    phone.goto("/policy?repo=shop")
    type_into(phone.get_by_label("Hide comments that contain"), "consider")
    result = phone.get_by_role("link", name="Back-test matches: 1 noisy, 0 accepted")
    expect(result).to_be_in_viewport()
    result.click()
    expect(phone.get_by_role("heading", name="Back-test")).to_be_in_viewport()


def test_during_a_clash_the_back_test_says_that_it_leaves_out_the_typed_value(page, repo):
    make_finding("Consider a docstring", repo=repo)
    page.goto("/policy?repo=shop")
    drafts.add_to_draft(repo, {"noise_filter": {"max_nits": 82}}, "cy")
    type_into(page.locator("#id_filter-max_nits"), "71")
    warning = page.locator("#proof").get_by_text("It leaves out your changes that are not saved.")
    expect(warning).to_be_visible()
    page.get_by_label("Keep mine").check()
    expect_saved(page)
    expect(warning).to_have_count(0)


def test_enter_in_the_note_saves_a_version_with_it(page, repo):
    page.goto("/policy?repo=shop")
    type_into(page.locator("#id_filter-max_nits"), "1")
    page.get_by_label("What changed, and why").press_sequentially("Fewer nits\n", delay=90)
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    assert newest(repo).note == "Fewer nits"


def test_an_edit_after_going_back_undoes_nothing(page, repo):
    page.goto("/policy?repo=shop")
    type_into(page.locator("#id_filter-max_nits"), "1")
    page.get_by_role("button", name="Save as a version").dblclick()
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    page.go_back()
    type_into(page.get_by_label("Hide comments that contain"), "nit")
    expect_saved(page)
    kept = drafted(repo).noise_filter
    assert (kept.max_nits, kept.deny_phrases, newest(repo).number) == (1, ("nit",), 2)


def test_going_back_shows_the_draft_that_was_saved_meanwhile(page, repo):
    # The first page sets the CSRF cookie, so the browser would not reuse its copy of that page.
    page.goto("/policy?repo=shop&sheet=modes")
    page.goto("/policy?repo=shop")
    type_into(page.locator("#id_filter-max_nits"), "1")
    expect_saved(page)
    page.goto("/findings")
    page.go_back()
    expect_saved(page)
    expect(page.locator("#id_filter-max_nits")).to_have_value("1")
    page.get_by_role("button", name="Save as a version").click()
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()


def test_a_value_is_reset_and_a_discard_is_undone(page, repo):
    page.goto("/policy?repo=shop")
    page.locator("#field-filter-max_nits").get_by_role("button", name="Reset").click()
    expect(page.locator("#id_filter-max_nits")).to_have_value("")
    expect(page.locator("#id_filter-max_nits")).to_be_focused()
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("#id_filter-max_nits")).to_have_value("3")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#id_filter-max_nits")).to_have_value("")


def test_text_stays_while_the_server_is_away_and_is_saved_later(page, repo, console_errors):
    page.goto("/policy?repo=shop")
    page.route("**/policy?*", lambda route: route.abort())
    type_into(page.get_by_label("Hide comments that contain"), "nit")
    expect(page.locator("#state")).to_contain_text("Not saved")
    page.unroute("**/policy?*")
    page.get_by_role("button", name="Save", exact=True).click()
    expect_saved(page)
    assert drafted(repo).noise_filter.deny_phrases == ("nit",)
    assert all("ERR_FAILED" in error for error in console_errors)
    console_errors.clear()


def test_without_scripts_another_sheet_saves_first(open_page, admin_client, repo):
    page = open_page(admin_client, java_script_enabled=False)
    page.goto("/policy?repo=shop")
    type_into(page.get_by_label("Hide comments that contain"), "nit")
    type_into(page.get_by_label("What changed, and why"), "Why")
    page.get_by_role("button", name="YAML").click()
    expect(page.get_by_label(".ocr/policy.yaml")).to_have_value(re.compile("- nit"))
    page.get_by_label("What changed, and why").press("Enter")
    expect(page.get_by_label("What changed, and why")).to_have_value("Why")


def test_the_editor_says_when_a_save_is_refused(colleague, maintainer_client, repo, console_errors):
    colleague.goto("/policy?repo=shop")
    maintainer_client.user.role = "viewer"
    maintainer_client.user.save()
    field = colleague.get_by_label("Hide comments that contain")
    type_into(field, "nit")
    expect(colleague.locator("#state")).to_contain_text("the server refused it")
    expect(field).to_have_value("nit")
    assert console_errors and all("403" in error for error in console_errors)
    console_errors.clear()
