"""`ocr-web team`."""

import json

import pytest
from django.core.management import CommandError

from ocr_web.accounts.tokens import create_token
from reviews.domain.access import Role
from tests.factories import make_repo
from tests.teams.company import logged, make_person, make_team, repos_of, restricted, run

pytestmark = pytest.mark.django_db


def test_a_script_sets_a_team_up_and_takes_it_apart():
    ann, bo, _, _ = make_person("ann"), make_person("bo"), make_repo("a"), make_repo("b")
    warned = run("team", "create", "Pay", "--person", "ANN", "--repo", "a", "b")[1]
    assert "Everyone can still see a, b." in warned
    run("team", "restrict", "a", "b")
    run("team", "add", "pay", "--person", "bo", "--person", "ann")
    run("team", "role", "pay", "maintainer")
    run("team", "remove", "pay", "--person", "ann", "--repo", "b")
    run("team", "rename", "pay", "Payments")
    assert (repos_of(ann), repos_of(bo, Role.MAINTAINER)) == ([], ["a"])
    assert run("team", "list")[0] == "Payments  maintainer  people: bo  repositories: a"
    assert json.loads(run("team", "list", "--json")[0]) == [
        {
            "name": "Payments",
            "role": "maintainer",
            "people": [{"name": "bo", "by_sign_on": False}],
            "repos": [{"name": "a", "restricted": True}],
        }
    ]
    assert run("team", "delete", "payments", "--dry-run")[0] == "bo would no longer see a."
    assert run("team", "delete", "payments")[0] == "bo can no longer see a."
    run("team", "open", "b")
    assert repos_of(bo) == ["b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["create", "PAY"], "There is a team named pay already."),
        (["create", " "], "1 to 100 printable"),
        (["create", "a\udcff"], "1 to 100 printable"),
        (["create", "web", "--repo", "shop", "nope"], "no repository named 'nope'"),
        (["add", "pay", "--repo", "shop", "--person", "nobody"], "Nobody is named 'nobody'"),
        (["add", "pay"], "with --person or --repo"),
        (["delete", "web"], "no team named 'web'"),
        (["restrict", "shop", "nope"], "no repository named 'nope'"),
    ],
)
def test_a_mistake_is_one_message_and_changes_nothing(arguments, message):
    make_team("pay"), make_repo("shop")
    with pytest.raises(CommandError, match=message) as raised:
        run("team", *arguments)
    assert raised.value.returncode == 2 and logged("") == []


def test_adding_a_member_from_sign_on_leaves_them_to_their_group():
    team = make_team("pay", by_sign_on=[make_person("ann")])
    assert "through sign-on" in run("team", "add", "pay", "--person", "ann")[1]
    assert team.memberships.get().by_sign_on


def test_it_warns_of_a_ci_token_that_it_stops():
    ann, vault = make_person("ann"), restricted("vault")
    make_team("pay", "maintainer", [ann], [vault])
    create_token("nightly", vault, ann)
    assert "The CI token nightly has stopped" in run("team", "role", "pay", "viewer")[1]


def test_it_runs_as_a_process(cli):
    cli("team", "create", "研发")
    assert [team["name"] for team in json.loads(cli("team", "list", "--json").stdout)] == ["研发"]
    assert cli("team", "create", "研发", status=2).stderr.count("\n") == 1


def test_each_change_says_what_it_did():
    make_person("ann"), make_repo("shop")
    steps = {
        "create pay --person ann": "Created pay, which gives the viewer role.\nAdded ann to pay.",
        "add pay --person ann --repo shop": "Added shop to pay.",
        "restrict shop": "shop is now restricted to its teams.",
        "role pay maintainer": "pay gives the maintainer role.",
        "rename pay web": "pay is now named web.",
        "remove web --person ann --repo shop": "Removed ann, shop from web.",
        "open shop": "shop is now open to everyone who logs in.",
    }
    assert {step: run("team", *step.split())[0] for step in steps} == steps
    assert run("team", "open", "shop")[0] == "shop was open already."
