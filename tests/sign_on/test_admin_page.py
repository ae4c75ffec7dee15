"""The Sign-on page shows an admin what their choices do to people."""

import json

from ocr_web.accounts.models import User
from ocr_web.sign_on.choices import add_rule
from ocr_web.sign_on.models import GroupRule
from ocr_web.sign_on.records import logins
from reviews.domain.access import Role
from tests.sign_on.steps import choose, log_in, person, user_of
from tests.teams.company import run, words


def test_it_names_those_whom_a_new_domain_shuts_out(oidc, admin_client):
    add_rule(oidc.provider, "pay", Role.VIEWER)
    log_in(oidc, person(groups=["pay"]))
    log_in(oidc, person("bo", ["pay"], email="bo@partner.test"))
    assert "refused" not in words(admin_client.get("/sign-on"))

    choose(domains=["partner.test"])
    assert "in an allowed domain, so it is refused: ada" in words(admin_client.get("/sign-on"))
    assert not user_of(log_in(oidc, person(groups=["pay"])))
    assert [row.endswith("(refused)") for row in run("sign-on", "list")[0].split("\n")] == [1, 0]
    assert [row["refused"] for row in json.loads(run("sign-on", "list", "--json")[0])] == [1, 0]


def test_it_names_those_whose_rule_is_gone_unless_they_are_deactivated(oidc, admin_client):
    add_rule(oidc.provider, "pay", Role.VIEWER)
    log_in(oidc, person(groups=["pay"]))
    GroupRule.objects.all().delete()
    assert "no group that a rule names, so it is refused: ada" in words(
        admin_client.get("/sign-on")
    )
    User.objects.filter(username="ada").update(is_active=False)
    assert "refused" not in words(admin_client.get("/sign-on"))


def test_a_rule_in_the_wrong_letter_case_shows_the_providers_spelling(oidc, admin_client):
    log_in(oidc, person(groups=["acme:payments"]))
    for group in "acme:Payments", "acme:payments":
        add_rule(oidc.provider, group, Role.VIEWER)
    page = admin_client.get("/sign-on")
    assert {row["rule"].group: row["members"] for row in page.context["rules"]} == {
        "acme:Payments": 0,
        "acme:payments": 1,
    }
    assert words(page).count("Letter case matters, and the provider has sent acme:payments.") == 1


def test_an_only_login_is_not_offered_for_unlinking(oidc, admin_client):
    choose(domains=["example.com"])
    browser = log_in(oidc, person()).client
    [login] = logins()
    assert "your only way" in browser.get(f"/logins/{login.pk}/unlink", follow=True).text
    asked = admin_client.get(f"/sign-on/logins/{login.pk}/unlink", follow=True)
    assert "has no other way to log in" in asked.text


def test_no_reset_is_offered_while_passwords_are_off(oidc, admin_client):
    assert "Reset password" in admin_client.get("/people").text
    choose(allows_passwords=False)
    assert "Reset password" not in admin_client.get("/people").text
