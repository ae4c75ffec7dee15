"""People and invitations that are limited to some repositories."""

import re

import pytest
from django.core.management import CommandError
from django.test import Client

from ocr_web.accounts import people
from ocr_web.accounts.models import Link, User
from reviews.domain.access import Role
from tests.factories import make_repo
from tests.teams.company import (
    Form,
    logged,
    make_person,
    make_team,
    repos_of,
    restricted,
    run,
    words,
)

pytestmark = pytest.mark.django_db
PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def repos():
    return make_repo("blog"), make_repo("shop"), restricted("vault")


def join(text):
    form = {"username": "bo", "password1": PASSWORD, "password2": PASSWORD}
    Client().post(re.search(r"/join/[\w-]+", text)[0], form)
    return User.objects.get(username="bo")


def test_an_invitation_from_the_page_passes_its_limit_on(admin_client):
    answer = admin_client.post("/people", {"role": "maintainer", "repo": ["shop", "vault"]})
    assert "Unused invitation maintainer limited shop, vault" in words(answer)
    assert repos_of(join(answer.text), Role.MAINTAINER) == ["shop", "vault"]
    assert logged("person.invite")[0][2] == "maintainer, limited to shop, vault"


@pytest.mark.parametrize("flags", ["--repo shop vault", "--repo shop --repo vault"])
def test_an_invitation_from_the_command_passes_its_limit_on(flags):
    assert repos_of(join(run("user", "invite", *flags.split())[0])) == ["shop", "vault"]
    assert run("user", "list")[0] == "bo  viewer  limited to shop, vault"


@pytest.mark.parametrize(
    ("role", "name", "message"),
    [("admin", "shop", "cannot be limited"), ("viewer", "nope", "no repository named")],
)
def test_a_limit_that_cannot_hold_makes_no_link(admin_client, role, name, message):
    assert message in words(admin_client.post("/people", {"role": role, "repo": name}))
    with pytest.raises(CommandError, match=message):
        run("user", "invite", "--role", role, "--repo", name)
    assert not Link.objects.exists()


def test_deleting_an_invitations_only_repository_does_not_lift_its_limit(repos):
    path = people.invite_link(Role.VIEWER, repos=repos[:1])
    repos[0].delete()
    assert repos_of(join(path)) == []


def test_a_password_reset_keeps_the_limit(repos):
    bo = make_person("bo", limit=repos[:1])
    new = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert Client().post(people.reset_link(bo), new).status_code == 302
    assert repos_of(bo) == ["blog"]


def test_a_limit_is_paused_while_the_person_is_an_admin(admin_client, repos):
    bo = make_person("bo", limit=repos[:1])
    path = f"/people/{bo.pk}/role"
    assert "limit is paused" in words(admin_client.post(path, {"role": "admin"}, follow=True))
    assert len(repos_of(bo)) == 3
    refused = admin_client.post(f"/people/{bo.pk}/limit", {"repos": repos[1].pk}, follow=True)
    assert "cannot be limited" in words(refused)
    assert "applies again" in words(admin_client.post(path, {"role": "viewer"}, follow=True))
    assert repos_of(bo) == ["blog"]


def test_an_admin_sets_a_limit_lifts_it_and_undoes_that(admin_client, repos):
    bo = make_person("bo")
    page = f"/people/{bo.pk}"
    Form(admin_client, page, f"{page}/limit").tick("repos", repos[2]).send()
    assert repos_of(bo) == ["vault"]
    answer = admin_client.post(f"{page}/lift-limit", follow=True)
    assert "bo is no longer limited. They now need a team to see vault." in words(answer)
    assert repos_of(bo) == ["blog", "shop"]
    Form.undo_in(admin_client, answer).send()
    assert repos_of(bo) == ["vault"]
    assert [entry[2] for entry in logged("person.limit")[:2]] == [
        "bo, limited to vault",
        "bo, no longer limited",
    ]


def test_two_admins_who_change_a_limit_at_once_keep_each_others_changes(admin_client, repos):
    blog, shop, vault = repos
    bo = make_person("bo", limit=[blog, vault])
    first, second, third = (
        Form(admin_client, f"/people/{bo.pk}", f"/people/{bo.pk}/limit") for _ in range(3)
    )
    first.untick("repos", vault).send()
    second.tick("repos", shop).send()
    assert repos_of(bo) == ["blog", "shop"]
    admin_client.post(f"/people/{bo.pk}/lift-limit")
    assert "someone lifted this limit" in words(third.untick("repos", blog).send())
    assert not User.objects.get(pk=bo.pk).is_limited


def test_a_persons_page_says_what_they_reach_and_why(admin_client, repos):
    bo = make_person("bo", limit=repos[1:2])
    make_team("pay", "maintainer", [bo], repos[1:])
    page = words(admin_client.get(f"/people/{bo.pk}"))
    assert "They can see 2 of 3 repositories." in page
    assert "shop maintainer their repository limit lists it, team pay (maintainer)" in page


def test_a_team_from_sign_on_is_only_left_on_purpose(admin_client):
    bo = make_person("bo")
    pay, web = make_team("pay", by_sign_on=[bo]), make_team("web")
    Form(admin_client, f"/people/{bo.pk}", f"/people/{bo.pk}/teams").tick("teams", web).send()
    assert dict(bo.memberships.values_list("team", "by_sign_on")) == {pay.pk: True, web.pk: False}
    answer = admin_client.post(f"/people/{bo.pk}/leave", {"team": pay.pk}, follow=True)
    assert "their next login adds them again" in words(answer)
    assert bo.memberships.get().team == web


def test_the_list_is_filtered_by_team_and_stays_so_after_a_change(admin_client):
    bo, _ = make_person("bo"), make_person("cyrus")
    make_team("pay", people=[bo])
    answer = Form(admin_client, "/people?find=pay", f"/people/{bo.pk}/role").send(role="maintainer")
    assert "bo now has the maintainer role." in words(answer) and "cyrus" not in words(answer)


def test_an_invitation_with_nothing_ticked_says_that_it_has_no_limit(admin_client):
    assert "The invitation has no limit" in admin_client.post("/people", {"role": "viewer"}).text
