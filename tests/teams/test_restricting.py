"""Restricting repositories, and saying who can still see one."""

from itertools import product

import pytest

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.accounts.tokens import create_token
from ocr_web.teams.roster import Roster
from reviews.domain.access import Role
from reviews.models import Repository
from reviews.services import audit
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
MANY = "/teams/repositories"


def test_one_save_restricts_a_repository_and_gives_it_to_a_team(admin_client):
    ann, bo, _ = make_person("ann"), make_person("bo"), make_repo("acme/shop")
    team = make_team("web", people=[ann])
    form = Form(admin_client, f"{MANY}/acme/shop").tick("teams", team)
    page = words(form.send(access="restricted"))
    assert "You restricted acme/shop. It was added to these teams: web." in page
    assert "2 people can see it." in page
    assert (repos_of(ann), repos_of(bo)) == (["acme/shop"], [])
    assert logged("source") == [("admin", "source.restrict", "acme/shop")]


def test_adding_a_team_from_an_old_page_does_not_open_the_repository_again(admin_client):
    team, _ = make_team("web"), make_repo("shop")
    form = Form(admin_client, f"{MANY}/shop")
    Form(admin_client, f"{MANY}/shop").send(access="restricted")
    form.tick("teams", team).send()
    assert team.repos.get().is_restricted


def test_the_page_names_everyone_and_every_token_that_reaches_it(admin_client):
    vault, shop = restricted("vault"), make_repo("shop")
    ann, bo, gone = make_person("ann"), make_person("bo"), make_person("gone")
    make_person("guest", limit=[vault])
    make_team("pay", "maintainer", [ann, gone], [vault])
    User.objects.filter(pk=gone.pk).update(is_active=False)
    create_token("script"), create_token("narrow", repos=[shop]), create_token("ci", vault)
    create_token("anns", Role.VIEWER, ann), create_token("bos", Role.VIEWER, bo)
    people.invite_link(Role.VIEWER, repos=[vault])
    page = words(admin_client.get(f"{MANY}/vault"))
    assert "3 people can see it. 1 unused invitation also lists it." in page
    assert (
        "ann maintainer team pay (maintainer) guest viewer their repository limit lists it" in page
    )
    assert "have no owner, and still read it: script People" in page
    assert "3 tokens can reach it" in page and "ci command line uploads" in page
    assert "anns ann reads" in page


def test_the_reasons_that_are_shown_agree_with_the_rights_that_are_enforced():
    repos = [make_repo("a"), make_repo("b"), restricted("c"), restricted("d")]
    teams = make_team("r", repos=repos[1:3]), make_team("m", "maintainer", repos=repos[::2])
    joined = [], teams[:1], teams[1:], teams
    for n, (role, limit, own) in enumerate(product(Role, [None, [], repos[1::2]], joined)):
        person = make_person(f"p{n}", role, limit)
        for team in own:
            team.memberships.create(user=person)
    roster, together = Roster(), list(User.objects.all())
    User.read_grants(together)
    for person, needed in product(together, [Role.VIEWER, Role.MAINTAINER]):
        shown = [r.repo.name for r in roster.reached_by(person) if r.role.covers(needed)]
        assert shown == repos_of(person, needed)
        assert person.grant == User.objects.get(pk=person.pk).grant


def test_many_are_restricted_at_once_and_undo_opens_only_those_that_changed(admin_client):
    a, b, vault, _ = make_repo("a"), make_repo("b"), restricted("vault"), make_repo("other")
    make_team("web", repos=[a, b, vault])
    ann = make_person("ann")
    form = Form(admin_client, f"{MANY}?of={a.teams.get().pk}&tick=all", MANY)
    answer = form.send(access="restricted")
    assert "You restricted a, b." in words(answer) and repos_of(ann) == ["other"]
    undo = Form.undo_in(admin_client, answer)
    assert "You opened a, b to everyone" in words(undo.send())
    assert repos_of(ann) == ["a", "b", "other"]


def test_restricting_says_when_no_team_has_it_and_lists_the_ci_tokens_that_stop(admin_client):
    create_token("nightly", shop := make_repo("shop"), make_person("bo", "maintainer"))
    page = words(Form(admin_client, MANY).tick("repos", shop).send(access="restricted"))
    assert "No team has shop yet." in page and "nightly, which uploads to shop" in page


def test_pressing_restrict_with_no_tick_says_so(admin_client):
    make_repo("shop")
    assert "no repository was ticked" in words(Form(admin_client, MANY).send(access="restricted"))


def test_a_repository_can_be_added_restricted_and_adding_it_again_does_not_open_it(admin_client):
    ann = make_person("ann")
    answer = admin_client.post("/sources/-/add", {"name": "vault", "restricted": "on"}, follow=True)
    assert "vault was added. It is restricted to its teams." in words(answer)
    admin_client.post("/sources/-/add", {"name": "vault"})
    assert repos_of(ann) == []
    assert "0 findings restricted" in words(admin_client.get("/sources"))


def test_the_command_adds_a_repository_restricted(git):
    git.commit("Start", {"a.py": "a = 1\n"})
    run("add", str(git.path), "--restricted")
    assert Repository.objects.get().is_restricted
    assert logged("source.restrict") == [("command line", "source.restrict", "shop")]


def test_a_repository_that_could_not_be_restricted_is_not_left_open(admin_client, git, monkeypatch):
    def fail_to_restrict(actor, action, *more):
        if action == "source.restrict":
            raise RuntimeError

    git.commit("Start", {"a.py": "a = 1\n"})
    monkeypatch.setattr(audit, "log", fail_to_restrict)
    with pytest.raises(RuntimeError):
        run("add", str(git.path), "--restricted")
    with pytest.raises(RuntimeError):
        admin_client.post("/sources/-/add", {"source": git.path, "restricted": "on"})
    assert not Repository.objects.exists()


def test_sources_can_be_filtered_by_name(admin_client):
    make_repo("shop"), restricted("vault")
    page = words(admin_client.get("/sources?find=VAU"))
    assert "vault" in page and "shop" not in page
