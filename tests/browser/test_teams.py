"""An admin sets teams up in a browser, and a member meets the result."""

import pytest
from playwright.sync_api import expect

from ocr_web.accounts.models import Token
from ocr_web.teams.models import Team
from tests.factories import make_repo
from tests.teams.company import logged_in, make_person, make_team, repos_of


@pytest.fixture
def staff(transactional_db):
    for n in range(12):
        make_repo(f"web/app{n}"), make_repo(f"pay/service{n}")
    return [make_person(f"person{n:02}") for n in range(20)]


def members():
    return sorted(Team.objects.get().memberships.values_list("user__username", flat=True))


def test_an_admin_makes_a_team_and_restricts_its_repositories(page, staff):
    page.goto("/teams")
    page.get_by_role("link", name="New team").click()
    page.get_by_label("Name").press_sequentially("Payments", delay=40)
    repos = page.get_by_role("group", name="Repositories")
    repos.get_by_role("searchbox").press_sequentially("pay/\n", delay=40)
    repos.get_by_role("button", name="Tick shown", exact=True).click()
    repos.get_by_role("searchbox").fill("web")
    expect(repos).to_contain_text("Ticked: 12")
    page.get_by_label("person03").check()
    page.get_by_role("button", name="Create").dblclick(delay=80)
    expect(page.get_by_text("12 of its repositories are still open")).to_be_visible()
    page.reload()
    page.get_by_role("link", name="Restrict…").click()
    page.get_by_role("button", name="Restrict", exact=True).dblclick(delay=80)
    expect(page.get_by_text("12 of 24 repositories are restricted")).to_be_visible()
    assert members() == ["person03"]
    assert (len(repos_of(staff[3])), len(repos_of(staff[4]))) == (24, 12)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("No repository is restricted")).to_be_visible()


def test_two_admins_and_back_never_undo_a_save(page, open_page, staff):
    team = make_team("web", people=staff[:2], by_sign_on=staff[2:3])
    other = open_page(logged_in(make_person("eve", "admin")), java_script_enabled=False)
    for tab in page, other:
        tab.goto(f"/teams/{team.pk}")
    expect(page.get_by_label("person02")).to_be_disabled()
    other.get_by_label("person00").uncheck()
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_text("person00 left it.")).to_be_visible()
    page.get_by_label("person19").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("person19 joined it.")).to_be_visible()
    page.get_by_role("link", name="Delete…").click()
    page.go_back()
    page.get_by_label("person19").uncheck()
    page.get_by_label("person07").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("person07 joined it. person19 left it.")).to_be_visible()
    assert members() == ["person01", "person02", "person07"]


def test_a_teams_maintainer_makes_a_ci_token_on_a_phone(open_page, staff):
    make_team("pay", "maintainer", staff[:1], [make_repo("pay/service7")])
    phone = open_page(logged_in(staff[0]), viewport={"width": 390, "height": 780})
    phone.goto("/sources/pay/service7")
    phone.get_by_text("Upload from CI").click()
    phone.get_by_role("link", name="Create a token").click()
    phone.get_by_label("Name").press_sequentially("nightly", delay=40)
    phone.get_by_role("button", name="Create").dblclick(delay=80)
    expect(phone.locator("#secret")).to_be_in_viewport()
    phone.reload()
    expect(phone.get_by_text("Uploads to: pay/service7")).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert Token.objects.get().created_by == staff[0]
