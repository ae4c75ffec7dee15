"""Only its owner or an admin links an account, and unlinking locks nobody out."""

import json
from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.sign_on import linking
from ocr_web.sign_on.choices import add_rule
from ocr_web.sign_on.models import GroupRule, TurnedAway
from ocr_web.sign_on.records import logins
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from tests.sign_on.steps import choose, leave, link, log_in, person, user_of


def command(*arguments):
    call_command("sign-on", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_an_owner_links_a_login_that_no_domain_admits(oidc, maintainer_client):
    assert "You can now log in as ada" in link(oidc, person(), maintainer_client)
    assert user_of(log_in(oidc, person())) == maintainer_client.user


def test_a_login_has_one_account_and_an_account_one_login_there(oidc, viewer_client, admin_client):
    link(oidc, person(), admin_client)
    assert "linked to another account" in link(oidc, person(), viewer_client)
    assert "has a login at Oidc already" in link(oidc, person("bo"), admin_client)
    assert [login.user for login in logins()] == [admin_client.user]


def test_a_link_is_not_made_after_the_session_has_ended(oidc, viewer_client):
    back = oidc.approve(leave(viewer_client, oidc, "/logins/oidc/link"), person())
    people.change_access(viewer_client.user, role=Role.VIEWER, is_active=False)
    assert "not linked" in viewer_client.get(back).text
    assert logins() == []


def test_a_plain_login_never_links_to_whoever_was_logged_in(oidc, admin_client):
    choose(domains=["example.com"])
    assert user_of(log_in(oidc, person(), admin_client)).username == "ada"
    assert logins(user=admin_client.user) == []


def test_a_private_login_does_not_outlast_the_companys(oidc, gitlab):
    choose(domains=["example.com"])
    browser = log_in(oidc, person()).client
    private = person(email="ada@home.test")
    assert "was not linked" in link(gitlab, private, browser)
    link(gitlab, person(), browser)
    assert user_of(log_in(gitlab, private)) is None


def test_an_admin_links_a_login_that_was_turned_away(oidc, admin_client):
    bo = User.objects.create(username="bo")
    log_in(oidc, person())
    page = f"/sign-on/turned-away/{TurnedAway.objects.get().pk}/link"
    assert "id-ada" in admin_client.get(page).text
    assert "Choose a person" in admin_client.post(page, {"person": "x"}, follow=True).text
    admin_client.post(page, {"person": "bo"})
    assert user_of(log_in(oidc, person())) == bo
    assert "no longer in the “Turned away” list" in admin_client.get(page, follow=True).text


def test_the_only_way_in_stays_linked_until_the_person_is_deactivated(oidc, admin_client):
    choose(domains=["example.com"])
    browser = log_in(oidc, person()).client
    [login] = logins()
    assert "your only way" in browser.post(f"/logins/{login.pk}/unlink", follow=True).text
    by_admin = f"/sign-on/logins/{login.pk}/unlink"
    assert "no other way" in admin_client.post(by_admin, follow=True).text
    people.change_access(login.user, role=Role.VIEWER, is_active=False)
    admin_client.post(by_admin)
    assert logins() == []


def test_unlinking_takes_what_its_groups_gave_and_only_the_owner_may(oidc, gitlab, viewer_client):
    choose(domains=["example.com"])
    add_rule(gitlab.provider, "leads", Role.MAINTAINER)
    browser = log_in(oidc, person()).client
    link(gitlab, person(groups=["leads"]), browser)
    unlink = f"/logins/{logins(provider=gitlab.provider.id)[0].pk}/unlink"
    assert user_of(viewer_client.post(unlink)) and len(logins()) == 2
    assert user_of(browser.get(unlink)).role == "maintainer"
    assert user_of(browser.post(unlink)).role == "viewer"


def test_the_command_links_lists_and_unlinks_and_that_ends_sessions(oidc):
    bo = User(username="bo")
    bo.set_password("a long password")
    bo.save()
    command("link", "BO", "--provider", "oidc", "--id", "id-ada")
    answer = log_in(oidc, person(groups=["pay"]))
    assert user_of(answer) == bo
    log_in(oidc, person("cy"))
    listed = [(r["person"], r["id"], r["groups"]) for r in json.loads(command("list", "--json"))]
    assert listed == [("bo", "id-ada", ["pay"]), (None, "id-cy", [])]
    command("unlink", "bo", "--provider", "oidc")
    assert (user_of(answer), logins()) == (None, [])
    with pytest.raises(CommandError, match="OCR_WEB_GITHUB_CLIENT_ID is not set"):
        command("link", "bo", "--provider", "github", "--id", "1")


def test_logins_and_rules_follow_a_provider_that_the_operator_says_has_moved(oidc):
    add_rule(oidc.provider, "staff", Role.VIEWER)
    log_in(oidc, person(groups=["staff"]))
    moved = replace(oidc.provider, url="https://new.invalid")
    with pytest.raises(UserError, match="No oidc login"):
        linking.move("https://typo.invalid", moved)
    assert linking.move(f"{oidc.url}/", moved) == 1
    assert logins()[0].identity.provider == GroupRule.objects.get().provider == moved.id
