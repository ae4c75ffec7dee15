"""Creating, editing and deleting a team in the pages."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ocr_web.accounts import people
from ocr_web.accounts.tokens import create_token
from ocr_web.sign_on.models import GroupRule
from ocr_web.teams.models import Membership, Team
from reviews.domain.access import Role
from tests.factories import make_repo
from tests.teams.company import (
    Form,
    logged,
    logged_in,
    make_person,
    make_team,
    repos_of,
    restricted,
    words,
)

pytestmark = pytest.mark.django_db


def members(team):
    return dict(team.memberships.values_list("user__username", "by_sign_on"))


def test_a_new_team_gives_its_role_in_its_repositories_and_is_audited(admin_client):
    ann, vault = make_person("ann"), restricted("vault")
    form = Form(admin_client, "/teams/new").tick("members", ann).tick("repos", vault)
    page = words(form.send(name=" Payments  EU ", role="maintainer"))
    assert "The team Payments EU was created. It now has vault. ann joined it." in page
    assert repos_of(ann, Role.MAINTAINER) == ["vault"]
    assert logged("team") == [
        ("admin", "team.create", "Payments EU (maintainer)"),
        ("admin", "team.add_repo", "Payments EU: vault"),
        ("admin", "team.add_person", "Payments EU: ann"),
    ]


@pytest.mark.parametrize("name", ["ÉQUIPE STRASSE", "e\u0301quipe  straße", "Équipe Straße"])
def test_a_name_is_taken_in_any_spelling_and_the_ticks_are_kept(admin_client, name):
    make_team("Équipe Straße")
    ann = make_person("ann")
    answer = Form(admin_client, "/teams/new").tick("members", ann).send(name=name)
    assert "There is a team named Équipe Straße already." in words(answer)
    assert f'name="members" value="{ann.pk}" checked' in answer.text
    assert Team.objects.count() == 1 and not Membership.objects.exists()


def test_a_team_can_change_the_case_of_its_own_name(admin_client):
    form = Form(admin_client, f"/teams/{make_team('web').pk}")
    assert "The team is now named Web." in words(form.send(name="Web"))


def test_a_save_that_changes_nothing_says_so_and_logs_nothing(admin_client):
    team = make_team("web", people=[make_person("ann")], repos=[make_repo()])
    assert "Nothing was changed." in words(Form(admin_client, f"/teams/{team.pk}").send())
    assert logged("team") == []


def test_two_admins_who_edit_at_once_keep_each_others_changes(admin_client):
    ann, bo, cy, di = map(make_person, ["ann", "bo", "cy", "di"])
    shop, vault = make_repo("shop"), restricted("vault")
    team = make_team("web", people=[ann, bo], repos=[shop])
    mine = Form(admin_client, f"/teams/{team.pk}")
    theirs = Form(logged_in(make_person("eve", "admin")), f"/teams/{team.pk}")
    theirs.untick("members", ann).tick("members", cy).tick("repos", vault).send(role="maintainer")
    mine.tick("members", di).untick("repos", shop).send(name="Web shop")
    team.refresh_from_db()
    assert (team.name, team.role) == ("Web shop", "maintainer")
    assert (set(members(team)), list(team.repos.all())) == ({"bo", "cy", "di"}, [vault])


def test_two_new_names_clash_and_nothing_of_the_second_save_is_applied(admin_client):
    ann, team = make_person("ann"), make_team("web")
    mine = Form(admin_client, f"/teams/{team.pk}").tick("members", ann)
    Form(admin_client, f"/teams/{team.pk}").send(name="front")
    assert "Someone changed this to “front”" in words(mine.send(name="site"))
    assert members(team) == {}


def test_a_save_neither_drops_nor_converts_members_from_sign_on(admin_client):
    ann, bo, cy = map(make_person, ["ann", "bo", "cy"])
    team = make_team("web", people=[cy], by_sign_on=[ann])
    assert "ann from sign-on" in words(admin_client.get(f"/teams/{team.pk}"))
    form = Form(admin_client, f"/teams/{team.pk}").tick("members", bo).untick("members", cy)
    Membership.objects.create(team=team, user=bo, by_sign_on=True)
    Membership.objects.filter(user=cy).update(by_sign_on=True)
    form.send()
    assert members(team) == {"ann": True, "bo": True, "cy": True}


@pytest.mark.parametrize("loaded", ["", "{", "7", "[[1]]"])
def test_a_request_that_does_not_say_what_it_loaded_removes_nobody(admin_client, loaded):
    team = make_team("web", people=[make_person("ann")])
    given = {"name": "web", "role": "viewer", "members": "x", "members_loaded": loaded}
    assert admin_client.post(f"/teams/{team.pk}", given).status_code == 302
    assert members(team) == {"ann": False}


def test_saving_a_team_that_was_deleted_does_not_bring_it_back(admin_client):
    form = Form(admin_client, f"/teams/{make_team('web').pk}")
    Team.objects.all().delete()
    assert "That team has been deleted." in words(form.send(name="site"))
    assert not Team.objects.exists()


def test_a_team_says_which_of_its_repositories_are_still_open(admin_client):
    team = make_team("web", repos=[make_repo("shop"), restricted("vault")])
    page = words(admin_client.get(f"/teams/{team.pk}"))
    assert "is still open to everyone who logs in: shop Restrict…" in page


def test_deleting_says_who_loses_what_and_leaves_repositories_restricted(admin_client):
    shop, vault = make_repo("shop"), restricted("vault")
    ann, bo, cy = (
        make_person("ann"),
        make_person("bo"),
        make_person("cy", "maintainer", [shop, vault]),
    )
    team = make_team("pay", "maintainer", [ann, bo, cy, admin_client.user], [shop, vault])
    create_token("nightly", vault, ann), create_token("weekly", vault, cy)
    path = f"/teams/{team.pk}/delete"
    page = words(admin_client.get(path))
    assert "? ann, bo Will no longer see: vault Will only read: shop These CI" in page
    assert "may no longer upload: nightly These" in page and "have no team: vault" in page
    assert "The team pay was deleted." in words(Form(admin_client, path).send())
    assert repos_of(ann) == ["shop"]
    assert logged("team.delete") == [("admin", "team.delete", "pay (maintainer)")]


def test_deleting_names_the_sign_on_rules_that_go_with_the_team(admin_client):
    team = make_team("pay")
    GroupRule.objects.create(provider="oidc", group="finance", team=team)
    assert "will be deleted: finance" in words(admin_client.get(f"/teams/{team.pk}/delete"))


def test_a_team_that_changed_since_the_preview_is_previewed_again(admin_client):
    team = make_team("pay", repos=[restricted("vault")])
    form = Form(admin_client, f"/teams/{team.pk}/delete")
    Membership.objects.create(team=team, user=make_person("ann"))
    page = words(form.send())
    assert "The team was not deleted" in page and "ann Will no longer see: vault" in page
    assert Team.objects.exists()


def test_teams_are_found_by_name_member_or_repository(admin_client):
    make_team("pay", people=[make_person("Åsa")], repos=[restricted("vault")])
    make_team("web")
    for find in "PAY", "åsa", "vault":
        page = words(admin_client.get("/teams", {"find": find}))
        assert "pay viewer" in page and "web viewer" not in page


def test_a_team_in_the_address_does_not_narrow_the_pages(admin_client):
    team = make_team("pay", repos=[restricted("vault")])
    make_repo("shop")
    for path in "/teams/repositories", f"/teams/{team.pk}", "/tokens", "/people":
        assert "shop" in words(admin_client.get(path, {"team": "pay"})), path


@pytest.mark.parametrize(
    "path",
    [
        "/teams",
        "/teams/{team}",
        "/teams/{team}/delete",
        "/teams/repositories",
        "/teams/repositories/repo0",
        "/people",
        "/people/{person}",
        "/tokens",
    ],
)
def test_a_larger_company_takes_no_more_queries(admin_client, path):
    ann = make_person("ann")
    everyone = make_team("all", "maintainer", [ann])

    def grow(numbers):
        for n in numbers:
            repo = restricted(f"repo{n}")
            person = make_person(f"person{n}", "maintainer", [repo])
            make_team(f"team{n}", people=[person, ann], repos=[repo, make_repo("repo0")])
            everyone.repos.add(repo)
            everyone.memberships.create(user=person)
            create_token(f"ci{n}", repo, person)
            create_token(f"agent{n}", Role.VIEWER, person, repos=[repo])
            people.invite_link(Role.VIEWER, repos=[repo])
        with CaptureQueriesContext(connection) as made:
            assert admin_client.get(path.format(team=everyone.pk, person=ann.pk)).status_code == 200
        return len(made)

    few = grow(range(2))
    assert grow(range(2, 8)) <= few
