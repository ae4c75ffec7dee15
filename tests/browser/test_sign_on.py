"""Sign-on in Chromium, with a real Gitea as the provider."""

import re
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.sign_on.choices import add_rule
from ocr_web.sign_on.providers import Provider
from ocr_web.teams.models import Team
from reviews.domain.access import Role
from tests.factories import make_repo
from tests.sign_on.gitea import PASSWORD, running_gitea
from tests.sign_on.steps import address_in, choose

NUMBERS = count(1)


@pytest.fixture(scope="module")
def gitea(live_server):
    with running_gitea() as server:
        client = server.register(f"{live_server.url}/login/oidc/callback")
        server.provider = Provider("oidc", "Acme", server.url, *client)
        yield server


@pytest.fixture(autouse=True)
def configured(gitea, settings, transactional_db):
    settings.SIGN_ON_PROVIDERS = {"oidc": gitea.provider}
    choose(domains=["example.test"])


@pytest.fixture
def name(gitea):
    """Someone at Gitea who has never been here."""
    gitea.add_person(name := f"ada{next(NUMBERS)}")
    return name


@pytest.fixture
def tab(open_page, console_errors):
    """A stranger's browser. The status of a refusal is logged as an error, and is none here."""
    yield open_page()
    console_errors[:] = [e for e in console_errors if not re.search(r"status of 40[03]", e)]


def approve(page, name):
    """Log in at Gitea, and allow ocr-web."""
    page.locator("#user_name").fill(name)
    page.locator("#password").fill(PASSWORD)
    page.get_by_role("button", name="Sign In").click()
    page.locator("#authorize-app").click()


def press(page):
    page.get_by_role("button", name="Continue with Acme").click()


def expect_logged_in(page, name):
    expect(page.locator(".account summary")).to_have_text(name)


def first_login(page, name):
    page.goto("/login")
    press(page)
    approve(page, name)
    expect_logged_in(page, name)


def log_out(page):
    page.locator(".account summary").click()
    page.get_by_role("button", name="Log out").click()


def begun(page, **changed):
    """Begin a login, and give the query that Gitea sends back, without going there with it."""
    page.goto("/login")
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    leaving = page.request.post("/login/oidc/", form={"csrfmiddlewaretoken": token})
    address = urlsplit(address_in(leaving.text()))
    query = urlencode(dict(parse_qsl(address.query)) | changed)
    answer = page.request.get(address._replace(query=query).geturl(), max_redirects=0)
    return dict(parse_qsl(urlsplit(answer.headers["location"]).query))


def come_back(page, query):
    return page.goto(f"/login/oidc/callback?{urlencode(query)}").status


def test_a_first_login_makes_an_account_and_survives_double_click_reload_and_back(tab, name):
    tab.goto("/findings?period=30d")
    tab.get_by_role("button", name="Continue with Acme").dblclick()
    tab.locator("#user_name").wait_for()
    tab.go_back()
    press(tab)
    approve(tab, name)
    expect_logged_in(tab, name)
    expect(tab).to_have_url(re.compile(r"/findings\?period=30d$"))
    tab.reload()
    expect_logged_in(tab, name)
    assert list(User.objects.values_list("username", "role")) == [(name, "viewer")]


def test_a_changed_group_changes_what_the_person_sees(tab, page, name, gitea):
    members = gitea.add_team("acme", "payments")
    gitea.call("PUT", f"{members}/{name}")
    Team.objects.create(name="Payments").repos.add(make_repo("ledger", is_restricted=True))
    ledger = tab.locator("select[name=repo] option", has_text="ledger")
    first_login(tab, name)
    expect(ledger).to_have_count(0)

    page.goto("/sign-on")
    expect(page.locator("#linked")).to_contain_text("acme:payments")
    for gives in "Payments", "maintainer":
        page.get_by_label("Group", exact=True).fill("acme:payments")
        page.get_by_label("Gives").select_option(label=gives)
        page.get_by_role("button", name="Add the rule").dblclick()
        expect(page.get_by_role("cell", name=re.compile(f"^the.* {gives}"))).to_have_count(1)
    faults = Axe().run(page).response["violations"]
    assert [f["id"] for f in faults if f["impact"] in ("serious", "critical")] == []

    for repositories, role in (1, "maintainer"), (0, "viewer"):
        log_out(tab)
        press(tab)
        expect_logged_in(tab, name)
        expect(ledger).to_have_count(repositories)
        assert User.objects.get(username=name).role == role
        gitea.call("DELETE", f"{members}/{name}")


def test_a_wrong_state_is_refused(tab, name):
    first_login(tab, name)
    log_out(tab)
    query = begun(tab)
    assert come_back(tab, query | {"state": "wrong"}) == 400
    expect(tab.get_by_role("alert")).to_contain_text("began in another browser")
    expect(tab.get_by_role("link", name="Back to the login page")).to_be_visible()
    come_back(tab, query)
    expect_logged_in(tab, name)


def test_a_reused_code_is_refused_even_with_a_fresh_state(tab, name):
    first_login(tab, name)
    used = begun(tab)
    assert come_back(tab, used) == 200
    log_out(tab)
    assert come_back(tab, used) == 400
    assert come_back(tab, begun(tab) | {"code": used["code"]}) == 400
    expect(tab.get_by_role("alert")).to_contain_text("Acme did not confirm")
    expect(tab.get_by_role("link", name="Back to the login page")).to_be_visible()


def test_gitea_holds_the_login_to_its_pkce_challenge(tab, name, caplog):
    with tab.expect_request(re.compile("/login/oauth/authorize")) as sent:
        first_login(tab, name)
    assert dict(parse_qsl(urlsplit(sent.value.url).query))["code_challenge_method"] == "S256"
    log_out(tab)
    assert come_back(tab, begun(tab, code_challenge="x" * 43)) == 400
    assert "PKCE" in caplog.text


def test_a_deactivated_person_is_told_so(tab, name):
    first_login(tab, name)
    people.change_access(User.objects.get(), role=Role.VIEWER, is_active=False)
    tab.reload()
    press(tab)
    expect(tab.get_by_role("alert")).to_contain_text("Your account is deactivated")
    tab.goto("/")
    expect(tab.get_by_role("heading", name="Log in")).to_be_visible()


def test_a_namesake_gets_in_only_after_linking_and_can_then_switch_passwords_off(tab, name):
    owner = User(username=name, role="admin")
    owner.set_password(PASSWORD)
    owner.save()
    tab.goto("/login")
    press(tab)
    approve(tab, name)
    expect(tab.get_by_role("alert")).to_contain_text("is not linked")

    tab.get_by_role("link", name="Back to the login page").click()
    tab.get_by_label("User name").fill(name)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Log in").click()
    expect_logged_in(tab, name)
    tab.goto("/logins")
    tab.get_by_role("button", name="Link Acme").dblclick()
    expect(tab.locator("#messages")).to_contain_text("You can now log in")
    tab.goto("/sign-on")
    tab.get_by_label("Allow passwords").uncheck()
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator("#messages")).to_contain_text("Saved")

    log_out(tab)
    expect(tab.get_by_text("Passwords are switched off")).to_be_visible()
    press(tab)
    expect_logged_in(tab, name)
    assert User.objects.get() == owner


def test_a_form_that_was_held_is_offered_after_a_login_through_the_provider(tab, name, gitea):
    gitea.call("PUT", f"{gitea.add_team('ops', 'oncall')}/{name}")
    add_rule(gitea.provider, "ops:oncall", Role.ADMIN)
    first_login(tab, name)
    tab.goto("/sign-on")
    tab.get_by_label("Group", exact=True).fill("kept")
    tab.context.clear_cookies(name="ocr_web_session")
    tab.get_by_role("button", name="Add the rule").click()
    press(tab)
    tab.locator("[name=send_held_form]").click()
    expect(tab.get_by_role("rowheader", name="kept")).to_be_visible()
