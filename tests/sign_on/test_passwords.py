"""Passwords can be switched off, and there is always a way back in."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from ocr_web.accounts import people, throttle
from ocr_web.accounts.models import User
from ocr_web.sign_on import linking, login_links
from ocr_web.sign_on.choices import add_rule
from ocr_web.sign_on.models import GroupRule, LoginLink, Options
from ocr_web.sign_on.records import Identity
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import AuditEntry
from tests.servers import serving
from tests.sign_on.steps import address_in, choose, link, log_in, person, user_of

PASSWORD = "a long password"
OFF = {"default_role": "viewer"}
ON = OFF | {"allows_passwords": "on"}


@pytest.fixture
def bo(db):
    user = User(username="bo")
    user.set_password(PASSWORD)
    user.save()
    return user


def test_with_passwords_off_none_is_checked_set_or_changed(oidc, bo, client):
    reset, invitation = people.reset_link(bo), people.invite_link(Role.VIEWER)
    choose(allows_passwords=False)
    answer = client.post("/login", {"username": "bo", "password": PASSWORD})
    assert (answer.status_code, user_of(answer)) == (403, None)
    assert "Passwords are switched off" in answer.text and 'type="password"' not in answer.text

    new = dict.fromkeys(["password1", "password2", "new_password1", "new_password2"], "x1y2z3-long")
    new |= {"username": "cy", "old_password": PASSWORD}
    with pytest.raises(UserError, match="switched off"):
        people.reset_link(bo)
    assert "cannot set one" in client.get(reset).text
    assert [client.post(path, new).status_code for path in (reset, invitation)] == [403, 403]
    client.force_login(bo)
    assert client.post("/password", new).status_code == 403
    assert User.objects.get().check_password(PASSWORD)


def test_someone_with_no_password_is_told_so_and_cannot_set_one(oidc):
    choose(domains=["example.com"])
    browser = log_in(oidc, person()).client
    assert "has no password" in browser.get("/password").text
    new = dict.fromkeys(["new_password1", "new_password2"], "x1y2z3-long")
    assert browser.post("/password", new).status_code == 403


def test_an_admin_switches_passwords_off_only_with_a_login_that_has_worked(oidc, admin_client):
    assert "Nothing was saved" in admin_client.post("/sign-on", OFF).text
    linking.link_for(admin_client.user, Identity(oidc.provider.id, "id-ada"))
    assert "Nothing was saved" in admin_client.post("/sign-on", OFF).text
    with pytest.raises(CommandError, match="no admin could log in"):
        call_command("sign-on", "passwords", "off")
    assert Options.current().allows_passwords

    log_in(oidc, person())
    admin_client.post("/sign-on", OFF | {"domains": "@Example.com, b.test"})
    assert AuditEntry.objects.first().detail == (
        "domains: b.test, example.com; role: viewer; passwords: off"
    )


def test_an_admin_cannot_remove_the_domain_or_the_rule_that_lets_them_in(oidc):
    add_rule(oidc.provider, "ops", Role.ADMIN)
    browser = log_in(oidc, person(groups=["ops"])).client
    assert (
        "you would no longer be able to log in"
        in browser.post("/sign-on", ON | {"domains": "other.test"}).text
    )
    remove = f"/sign-on/rules/{GroupRule.objects.get().pk}/remove"
    assert "you would no longer be able to log in" in browser.post(remove, follow=True).text
    assert (Options.current().domains, GroupRule.objects.count()) == ([], 1)


def test_a_password_is_no_other_way_in_while_passwords_are_off(oidc, bo, client):
    client.force_login(bo)
    link(oidc, person(), client)
    choose(allows_passwords=False)
    unlink = re.search(r"/logins/\d+/unlink", client.get("/logins").text)[0]
    assert "your only way" in client.post(unlink, follow=True).text


@pytest.mark.parametrize(
    "wrong",
    [{"domains": "*.example.com"}, {"domains": "ada@example.com"}, {"default_role": "admin"}],
)
def test_a_bad_choice_is_explained_and_not_saved(admin_client, wrong):
    page = admin_client.post("/sign-on", ON | wrong).text
    assert re.findall(r'id="id_(\w+)_error"><li>\S', page) == list(wrong)
    assert not Options.objects.exists()


def test_a_login_link_works_once_and_not_by_being_opened(bo, client):
    choose(allows_passwords=False)
    path = login_links.issue(bo)
    assert user_of(client.get(path)) is None
    assert user_of(client.post(path)) == bo
    assert Client().post(path).status_code == 410


@pytest.mark.parametrize(
    "change",
    [
        lambda user: LoginLink.objects.update(expires_at=timezone.now()),
        lambda user: people.change_access(user, role=Role.ADMIN, is_active=True),
        lambda user: people.change_access(user, role=Role.VIEWER, is_active=False),
        login_links.issue,
    ],
    ids=["expired", "promoted", "deactivated", "replaced"],
)
def test_a_login_link_ends(bo, client, change):
    path = login_links.issue(bo)
    change(bo)
    assert client.post(path).status_code == 410


def test_the_command_line_gets_an_admin_back_in_beside_a_running_server(cli, tmp_path, oidc):
    provider = {
        "OCR_WEB_OIDC_ISSUER": oidc.url,
        "OCR_WEB_OIDC_CLIENT_ID": oidc.provider.client_id,
        "OCR_WEB_OIDC_CLIENT_SECRET": oidc.provider.secret,
    }
    secret = cli("user", "invite", "--role", "admin").stdout.split("/")[-1].strip()
    with serving(tmp_path / "cli-home", "none", "--only", "web", **provider) as (_, http):

        def post(path, **fields):
            http.get("/login")
            return http.post(path, data={"csrfmiddlewaretoken": http.cookies["csrftoken"]} | fields)

        http.get(oidc.approve(address_in(post("/login/oidc/", invitation=secret).text), person()))
        cli("sign-on", "passwords", "off", **provider)
        http.cookies.clear()
        oidc.fail("openid-configuration", 503)
        assert post("/login/oidc/").status_code == 503

        post(cli("sign-on", "login-link", "ada").stdout.strip())
        assert http.get("/sign-on").status_code == 200
        assert 'type="password"' not in http.get("/login").text
        assert cli("sign-on", "passwords", "on").stdout == "Passwords are on.\n"
        assert 'type="password"' in http.get("/login").text


@pytest.mark.django_db(transaction=True)
def test_parallel_guesses_get_no_more_tries_than_guesses_in_turn():
    together = Barrier(guesses := 3 * throttle.PER_NAME)

    def guess(_):
        try:
            connection.ensure_connection()
            together.wait()
            return throttle.admit("bo", "127.0.0.1")
        finally:
            connection.close()

    with ThreadPoolExecutor(guesses) as pool:
        assert sum(pool.map(guess, range(guesses))) == throttle.PER_NAME
