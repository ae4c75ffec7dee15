"""Who gets an account, and whose account a login opens."""

import pytest
from django.test import Client

from ocr_web.accounts import people
from ocr_web.accounts.models import Link, User
from ocr_web.sign_on import turned_away
from ocr_web.sign_on.choices import add_rule
from ocr_web.sign_on.models import TurnedAway
from ocr_web.sign_on.records import Identity
from reviews.domain.access import Role
from tests.factories import make_repo
from tests.sign_on.steps import choose, leave, log_in, person, user_of


def invitation(role=Role.VIEWER, **options):
    return people.invite_link(role, **options).removeprefix("/join/")


def test_nobody_gets_an_account_before_an_admin_has_chosen(oidc, admin_client):
    answer = log_in(oidc, person(groups=["<b>staff"]))
    assert (answer.status_code, user_of(answer), User.objects.count()) == (403, None, 1)
    page = admin_client.get("/sign-on").text
    assert "Nobody gets an account" in page and "&lt;b&gt;staff" in page
    assert "http://testserver/login/oidc/callback" in page


@pytest.mark.parametrize(
    ("claims", "is_let_in"),
    [
        ({}, True),
        ({"email": "Ada@EXAMPLE.com", "email_verified": "true"}, True),
        ({"email_verified": False}, False),
        ({"email_verified": "false"}, False),
        ({"email_verified": None}, False),
        ({"email": "ada@notexample.com"}, False),
        ({"email": "ada@sub.example.com"}, False),
        ({"email": "ada@example.com@other.test"}, False),
        ({"email": "example.com"}, False),
        ({"email": "ada@\N{KELVIN SIGN}eep.test"}, False),
    ],
)
def test_a_domain_admits_only_its_own_verified_addresses(oidc, claims, is_let_in):
    choose(domains=["example.com", "keep.test"], default_role="maintainer")
    user = user_of(log_in(oidc, person(**claims)))
    assert (user and user.role) == ("maintainer" if is_let_in else None)


def test_one_answer_cannot_verify_the_address_of_the_other(oidc):
    choose(domains=["example.com"])
    oidc.in_id_token = {"email": "ada@other.test", "email_verified": True}
    unverified = person()
    del unverified["email_verified"]
    assert user_of(log_in(oidc, unverified)) is None


def test_a_rule_admits_its_group_at_its_provider_while_no_domain_is_set(oidc, gitlab):
    add_rule(oidc.provider, "staff", Role.VIEWER)
    assert user_of(log_in(gitlab, person("bo", ["staff"]))) is None
    assert user_of(log_in(oidc, person("bo", ["Staff"]))) is None
    assert user_of(log_in(oidc, person("ada", ["staff"]))).username == "ada"
    choose(domains=["other.test"])
    assert user_of(log_in(oidc, person("cy", ["staff"]))) is None


def test_whoever_loses_what_admitted_them_is_refused_and_loses_its_role(oidc):
    add_rule(oidc.provider, "staff", Role.MAINTAINER)
    log_in(oidc, person(groups=["staff"]))
    answer = log_in(oidc, person())
    assert user_of(answer) is None and "None of your groups" in answer.text
    assert User.objects.get().role == "viewer"


def test_a_taken_name_opens_nothing_and_the_newcomer_may_have_their_own(oidc):
    choose(domains=["example.com"])
    User.objects.create(username="ADA", role="admin")
    answer = log_in(oidc, person())
    assert user_of(answer) is None and "account named ADA" in answer.text
    user = user_of(log_in(oidc, person(), separately="1"))
    assert (user.username, user.role, user.has_usable_password()) == ("ada-2", "viewer", False)
    assert not TurnedAway.objects.exists()


def test_the_same_address_at_another_provider_opens_no_account(oidc, gitlab):
    choose(domains=["example.com"])
    ada = user_of(log_in(oidc, person()))
    assert user_of(log_in(gitlab, person("other", email="ada@example.com"))) not in (ada, None)


@pytest.mark.parametrize(
    ("given", "made"),
    [("command line", "command-line"), ("张三", "张三"), ("<>", "person"), ("x" * 250, "x" * 140)],
)
def test_a_providers_name_becomes_a_valid_user_name(oidc, given, made):
    choose(domains=["example.com"])
    assert user_of(log_in(oidc, person(preferred_username=given))).username == made


def test_a_deactivated_person_cannot_come_back_as_someone_new(oidc, gitlab):
    choose(domains=["example.com"])
    people.change_access(user_of(log_in(oidc, person())), role=Role.VIEWER, is_active=False)
    for server, who in [
        (oidc, person()),
        (gitlab, person(email="new@example.com")),
        (gitlab, person("new", email="ada@example.com")),
    ]:
        assert "is deactivated" in log_in(server, who, separately="1").text
    assert User.objects.count() == 1


def test_an_invitation_is_accepted_through_the_provider_with_its_role_and_limit(oidc):
    choose(domains=["other.test"], allows_passwords=False)
    shop, _ = make_repo("shop"), make_repo("secret")
    secret = invitation(Role.MAINTAINER, repos=[shop])
    assert f'name="invitation" value="{secret}"' in Client().get(f"/join/{secret}").text
    user = user_of(log_in(oidc, person(), invitation=secret))
    assert (user.role, user.limit) == ("maintainer", {shop.pk})
    assert user_of(log_in(oidc, person())) == user
    assert Client().post("/login/oidc/", {"invitation": secret}).status_code == 410


def test_of_two_people_with_one_invitation_the_first_gets_in(oidc, client):
    secret = invitation()
    slower = oidc.approve(leave(client, oidc, invitation=secret), person("bo"))
    log_in(oidc, person(), invitation=secret)
    assert client.get(slower).status_code == 410
    assert User.objects.get().username == "ada"


def test_an_invitation_does_not_change_an_account_that_exists(oidc):
    choose(domains=["example.com"])
    log_in(oidc, person())
    assert user_of(log_in(oidc, person(), invitation=invitation(Role.ADMIN))).role == "viewer"
    assert Link.objects.count() == 1


def test_a_reset_link_is_no_invitation(oidc, client):
    secret = people.reset_link(User.objects.create(username="bo")).removeprefix("/join/")
    assert client.post("/login/oidc/", {"invitation": secret}).status_code == 410


def test_strangers_cannot_fill_the_database(db):
    for number in range(turned_away.MOST + 5):
        turned_away.remember(Identity("oidc x", str(number)))
    assert TurnedAway.objects.count() == turned_away.MOST
    assert TurnedAway.objects.first().subject == str(turned_away.MOST + 4)
