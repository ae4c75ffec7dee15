"""Watching a new base reach the repositories, and publishing to many of them."""

from playwright.sync_api import expect

from reviews.models import Publication, Repository
from reviews.services import worker
from reviews.services.policy import spreading, versions
from reviews.web.tuning import publishing
from tests.factories import make_repo
from tests.policy.editors import rules
from tests.repos import GitRepo


def test_the_list_counts_the_repositories_that_follow_and_keeps_its_ticks(page):
    versions.set_policy(None, "schema: 1\nmodes: {night: {}}", "bo")
    for name, text in (
        ("a", "schema: 1"),
        ("b", "schema: 1"),
        ("c", "schema: 1\ndefault_mode: night"),
    ):
        versions.set_policy(make_repo(name), text, "bo")
    Repository.objects.update(source="/nowhere")
    page.goto("/policy?sheet=yaml")
    page.locator("textarea").fill(rules(max_nits=2))
    page.get_by_role("button", name="Save as a version").dblclick()
    expect(page.get_by_text("0 of 3 repositories follow it")).to_be_visible()
    page.get_by_label("b", exact=True).check()
    for repo in Repository.objects.exclude(name="b"):
        spreading.reach(repo)
    expect(page.get_by_text("1 of 3 repositories follow it")).to_be_visible()
    expect(page.get_by_text("there is no mode").first).to_be_visible()
    page.screenshot(path="/tmp/w/policy-1.png")
    worker.work_until_idle()
    expect(page.get_by_text("2 of 3 repositories follow it")).to_be_visible()
    expect(page.get_by_label("b", exact=True)).to_be_checked()
    expect(page.get_by_text("waiting for the base")).to_have_count(0)


def test_changes_to_many_load_by_themselves_and_are_published_once(page, tmp_path, monkeypatch):
    monkeypatch.setattr(publishing, "PREVIEWS_AT_ONCE", 1)
    versions.set_policy(None, rules(max_nits=1), "bo")
    for name in "abc":
        (git := GitRepo(tmp_path / name)).commit("Start", {"a.py": "a\n"})
        Repository.objects.create(name=name, source=str(git.path))
    page.goto("/tuning")
    page.goto("/publish?all=1")
    expect(page.locator("input[name^=shown-]")).to_have_count(3)
    page.get_by_role("button", name="Publish", exact=True).dblclick()
    expect(page.get_by_text("3 of the 3 repositories are left")).to_be_visible()
    page.reload()
    worker.work_until_idle()
    expect(page.get_by_text("was pushed to")).to_have_count(3)
    expect(page.get_by_role("button", name="Publish", exact=True)).to_be_enabled()
    page.screenshot(path="/tmp/w/policy-2.png")
    assert Publication.objects.count() == 3
    page.go_back()
    expect(page.locator("h1")).to_be_visible()
