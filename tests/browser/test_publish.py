from playwright.sync_api import expect

from reviews.models import Publication, Tuning
from reviews.services.policy.versions import set_policy
from reviews.services.worker import work_until_idle
from tests.factories import make_finding
from tests.policy.test_publishing import BRANCH, push, text
from tests.repos import GitRepo


def test_two_repositories_get_a_ticked_reviewer_once_after_going_back(page, git, tmp_path):
    git.commit("Start", {"cart.py": "a\n"})
    (blog := GitRepo(tmp_path / "blog")).commit("Start", {"post.py": "a\n"})
    push(git.sync(), text(max_nits=3), ["gemini"])
    set_policy(blog.sync("blog"), text(max_nits=1), "bo")

    page.goto("/publish?repo=shop&repo=blog")
    page.get_by_label("Bugbot").check()
    expect(page.locator("#live")).to_contain_text("BUGBOT.md")
    page.go_back()
    expect(page.locator("#live")).not_to_contain_text("BUGBOT.md")
    expect(page.get_by_label("Bugbot")).not_to_be_checked()
    page.get_by_label("Claude").check()
    expect(page.locator("#live")).to_contain_text("REVIEW.md")
    page.get_by_role("button", name="Publish").dblclick()
    expect(page.get_by_text("Publishing… 2 of the 2 repositories are left.")).to_be_visible()
    expect(page.locator("#live").get_by_role("link", name="blog")).to_be_visible()
    work_until_idle()
    expect(page.get_by_text("v1 was pushed to ocr-web/policy")).to_have_count(2)
    assert (Publication.objects.count(), blog.git("rev-list", "--count", BRANCH)) == (3, "2")
    assert Tuning.objects.get(repo__name="shop").targets == ["gemini", "claude"]


def test_on_a_phone_reviewers_are_chosen_and_published_without_scrolling(phone, git):
    git.commit("Start", {"cart.py": "a\n"})
    set_policy(git.sync(), text(max_nits=1), "bo")
    phone.goto("/publish?repo=shop")
    phone.get_by_role("link", name="Choose reviewers").click()
    expect(phone.get_by_label("Bugbot")).to_be_in_viewport()
    phone.get_by_label("Bugbot").check()
    expect(phone.locator("#live")).to_contain_text("BUGBOT.md")
    expect(phone.get_by_role("heading", name="shop v1")).to_be_in_viewport()
    expect(phone.get_by_role("button", name="Publish")).to_be_in_viewport()
    phone.get_by_role("button", name="Publish").click()
    expect(phone.get_by_text("Publishing…")).to_be_in_viewport()


def test_a_count_of_a_filter_being_typed_opens_all_its_findings(page):
    for n in range(55):
        make_finding(f"Consider {n}", outcome="accepted", basis="code")
    page.goto("/policy?repo=shop")
    page.get_by_label("Hide comments that contain").press_sequentially("consider", delay=80)
    expect(page.locator("#proof")).to_contain_text("deny_phrases: consider")
    page.get_by_role("link", name="List them all").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("[data-row]")).to_have_count(5)
