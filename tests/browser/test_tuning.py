from playwright.sync_api import expect

from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts
from reviews.services.repositories import register
from reviews.services.sync import sync_repository
from reviews.services.worker import work_until_idle
from tests.factories import make_finding, make_repo


def test_from_a_suggestion_to_a_live_policy(page, git, tmp_path):
    git.commit("Start", {"cart.py": "a\n"})
    git.git("clone", "--bare", ".", remote := str(tmp_path / "remote.git"))
    sync_repository(repo := register(remote, "shop"))
    for n in range(30):
        make_finding(f"Name {n}", category="style", outcome="ignored", basis="code")
        make_finding(f"Leak {n}", outcome="accepted", basis="code")

    page.goto("/suggestions?repo=shop")
    page.get_by_role("button", name="Add to the draft").click()
    expect(page.locator("#proof")).to_contain_text("Noise that is certain to be removed30 of 30")
    page.get_by_label("Hide comments that contain").fill("leak 7")
    expect(page.locator("#proof section").first).to_contain_text("Leak 7")
    page.get_by_label("Ignore code").fill("(")
    expect(page.locator("#errors-filter-ignore_patterns")).to_contain_text("missing )")
    page.get_by_label("Ignore code").fill("")
    page.get_by_label("Hide comments that contain").fill("")
    page.get_by_label("What changed, and why").fill("Mute style")
    page.get_by_role("button", name="Save as a version").click()

    page.get_by_role("checkbox", name="CodeRabbit").check()
    expect(page.locator("#live")).to_contain_text("+inheritance: true")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Publishing…")).to_be_visible()
    work_until_idle()
    expect(page.locator("#live")).to_contain_text("v1 was pushed to ocr-web/policy")
    git.git("pull", remote, "ocr-web/policy")
    assert "noise removed: 30 of 30" in git.git("log", "-1")
    assert "category: style" in (git.path / ".ocr/policy.yaml").read_text()
    git.git("push", remote, "main")
    sync_repository(repo)
    page.goto("/tuning")
    expect(page.locator(".badge")).to_have_text("live")


def test_every_sheet_edits_one_draft_and_a_second_editor_is_stopped(page):
    repo = make_repo()
    page.goto("/policy?repo=shop&sheet=prompts")
    page.get_by_label("Persona").fill("You are terse.")
    expect(page.locator("#proof")).to_contain_text("You are terse.")
    page.get_by_role("link", name="Modes").click()
    page.get_by_label("Severity that blocks a change").first.select_option("high")
    expect(page.locator("#state")).to_contain_text("Draft saved")
    page.get_by_role("link", name="YAML").click()
    box = page.get_by_label(".ocr/policy.yaml")
    good = box.input_value()
    box.fill(good + "oops: 1\n")
    expect(page.get_by_role("alert")).to_contain_text("oops: unknown key")
    drafts.save_draft(repo, good, drafts.open_draft(repo)[1], "cy")
    box.fill("schema: 1")
    expect(page.locator("#state")).to_contain_text("cy changed this draft")
    drafts.commit_draft(repo, None, "cy", "")
    assert "fail_on: high" in newest(repo).text
    assert "You are terse." in newest(repo).text
