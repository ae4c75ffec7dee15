"""Groups give teams and roles at each login."""

from dataclasses import replace
from datetime import timedelta

import pytest

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.sign_on.choices import add_rule
from ocr_web.sign_on.models import GroupRule
from ocr_web.sign_on.records import logins
from ocr_web.teams.models import Membership, Team
from reviews.domain.access import Role
from reviews.models import AuditEntry
from tests.sign_on.steps import choose, link, log_in, person, teams_of, user_of


@pytest.fixture
def arrive(oidc):
    """Ada logs in with these groups."""
    choose(domains=["example.com"])
    add_rule(oidc.provider, "pay", Team.objects.create(name="Payments"))
    add_rule(oidc.provider, "leads", Role.MAINTAINER)
    add_rule(oidc.provider, "ops", Role.ADMIN)
    return lambda *groups: user_of(log_in(oidc, person(groups=groups)))


def test_a_group_gives_and_its_loss_takes_away_and_both_are_audited(arrive):
    for _ in "12":
        ada = arrive("pay", "leads")
    assert (ada.role, teams_of(ada)) == ("maintainer", ["Payments"])
    ada = arrive()
    assert (ada.role, teams_of(ada)) == ("viewer", [])
    logged = AuditEntry.objects.filter(actor="group rules").order_by("id")
    assert list(logged.values_list("action", "detail")) == [
        ("sign_on.team_join", "ada: Payments"),
        ("person.access", "ada: maintainer"),
        ("sign_on.team_leave", "ada: Payments"),
        ("person.access", "ada: viewer"),
    ]


def test_the_highest_role_wins_and_is_lost_step_by_step(arrive, admin_client):
    steps = ("leads", "ops"), ("leads",), ()
    assert [arrive(*groups).role for groups in steps] == ["admin", "maintainer", "viewer"]


def test_a_team_that_an_admin_gave_stays(arrive):
    Membership.objects.create(user=arrive(), team=Team.objects.get())
    arrive("pay")
    assert teams_of(arrive()) == ["Payments"]


def test_a_role_set_by_hand_is_a_floor(arrive, admin_client):
    people.change_access(arrive("ops"), role=Role.MAINTAINER, is_active=True)
    assert [arrive().role, arrive("ops").role, arrive().role] == [
        "maintainer",
        "admin",
        "maintainer",
    ]


def test_the_last_admin_stays_one_until_there_is_another(arrive):
    arrive("ops")
    assert arrive().role == "admin"
    User.objects.create(username="bo", role="admin")
    assert arrive().role == "viewer"


def test_groups_from_another_login_count_until_they_are_as_old_as_a_session(arrive, oidc, gitlab):
    link(gitlab, person(), log_in(oidc, person(groups=["pay"])).client)
    assert teams_of(user_of(log_in(gitlab, person()))) == ["Payments"]
    [first] = logins(provider=oidc.provider.id)
    replace(first, seen_at=first.seen_at - timedelta(days=15)).save()
    assert teams_of(user_of(log_in(gitlab, person()))) == []


def test_a_password_does_not_keep_what_a_removed_rule_gave(arrive, client):
    ada = arrive("pay")
    ada.set_password("a long password")
    ada.save()
    GroupRule.objects.all().delete()
    assert user_of(client.post("/login", {"username": "ada", "password": "a long password"}))
    assert teams_of(ada) == []


def test_an_admin_adds_a_rule_once_removes_it_and_undoes_that(gitlab, admin_client):
    team = Team.objects.create(name="Payments")
    rule = {"provider": "gitlab", "group": " Acme/Pay ", "gives": f"team:{team.pk}"}
    admin_client.post("/sign-on/rules", rule)
    assert "there already" in admin_client.post("/sign-on/rules", rule, follow=True).text
    assert (GroupRule.objects.get().group, GroupRule.objects.get().team) == ("acme/pay", team)
    page = admin_client.post(f"/sign-on/rules/{GroupRule.objects.get().pk}/remove", follow=True)
    assert not GroupRule.objects.exists()
    assert f'name="gives" value="team:{team.pk}"' in page.text
    assert "valid choice" in admin_client.post("/sign-on/rules", rule | {"gives": "team:0"}).text
