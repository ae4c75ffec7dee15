"""Everyone's own tokens, and tokens that are limited to some repositories."""

import re

import pytest
from django.core.management import CommandError

from ocr_web.accounts.models import Token
from ocr_web.accounts.tokens import create_token, hand_over
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Repository
from tests.factories import make_repo
from tests.reports import issue, report
from tests.teams.company import (
    bearer,
    logged_in,
    make_person,
    make_team,
    repos_of,
    restricted,
    run,
    words,
)

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def ann():
    """She reads shop, maintains vault through her team, and cannot see payroll."""
    make_repo("shop"), restricted("payroll")
    person = make_person("ann")
    make_team("pay", "maintainer", [person], [restricted("vault")])
    return person


def create(person, access, *repos):
    return logged_in(person).post("/tokens", {"name": "mine", "access": access, "repo": repos})


def api_of(answer):
    return bearer(re.search(r"ocrw_[\w-]+", answer.text)[0])


def test_a_personal_token_does_what_its_owner_may_in_each_repository(ann):
    answer = create(ann, "maintainer")
    assert "Reads all that its owner can see. Maintains: vault" in words(answer)
    listed = api_of(answer).get("/api/v1/repos").json()["results"]
    assert [repo["name"] for repo in listed] == ["shop", "vault"]
    assert repos_of(Token.objects.get(), Role.MAINTAINER) == ["vault"]


def test_a_limited_token_says_what_it_does_in_each_repository(ann):
    page = words(create(ann, "maintainer", "shop", "vault"))
    assert "Reads and maintains: vault Reads: shop" in page


def test_a_teams_maintainer_makes_a_ci_token_for_its_repository(ann):
    ci = api_of(create(ann, "upload", "vault"))
    answer = ci.post("/api/v1/repos/vault/uploads", report(issue()), "application/json")
    assert answer.status_code == 201


@pytest.mark.parametrize(
    ("access", "repos", "message"),
    [
        ("upload", ["shop"], "you may only read shop"),
        ("maintainer", ["shop"], "you may only read shop"),
        ("upload", [""], "Choose the one repository"),
        ("upload", ["shop", "vault"], "Choose the one repository"),
        ("viewer", ["payroll"], "There is no repository named “payroll”."),
        ("viewer", ["nope"], "There is no repository named “nope”."),
        ("admin", [], "Select a valid choice."),
    ],
)
def test_nobody_makes_a_token_that_does_more_than_they_may(ann, access, repos, message):
    assert message in words(create(ann, access, *repos))
    assert not Token.objects.exists()


def test_someone_who_maintains_nothing_is_only_offered_reading():
    bo = make_person("bo")
    page = logged_in(bo).get("/tokens").text
    assert re.findall(r'<option value="(upload|viewer|maintainer)"', page) == ["viewer"]
    assert "Select a valid choice." in words(create(bo, "maintainer"))


def test_someone_elses_token_looks_the_same_as_none(ann):
    create_token("secret-plan", Role.VIEWER, make_person("bo"))
    client, pk = logged_in(ann), Token.objects.get().pk
    assert "secret-plan" not in client.get("/tokens").text
    for send in client.get, client.post:
        theirs, none = (words(send(f"/tokens/{id}/revoke", follow=True)) for id in (pk, pk + 1))
        assert theirs == none
    assert client.post(f"/tokens/{pk}/take-over").status_code == 403
    assert Token.objects.get().created_by.username == "bo"


def test_a_token_named_like_an_id_does_not_keep_another_from_being_revoked(ann):
    create_token("first", Role.VIEWER, ann)
    pk = Token.objects.get().pk
    create_token(f"id:{pk}", Role.VIEWER, ann)
    logged_in(ann).post(f"/tokens/{pk}/revoke")
    assert Token.objects.get().name == f"id:{pk}"


def test_a_personal_token_cannot_pass_for_another_in_the_audit_log(ann, admin_client):
    for owner in None, admin_client.user, ann:
        create_token("nightly", Role.VIEWER, owner)
    create_token("n" * 100, Role.VIEWER, make_person("o" * 150))
    *actors, longest = (token.grant.actor for token in Token.objects.all())
    assert actors == ["token:nightly", "token:nightly", "token:nightly (ann)"]
    assert len(longest) == 200 and longest.endswith(f"({'o' * 150})")


def test_the_page_never_names_a_repository_that_its_reader_has_lost(ann, admin_client):
    create(ann, "upload", "vault"), create(ann, "viewer", "shop", "vault")
    api = api_of(create(ann, "viewer", "vault"))
    ann.memberships.all().delete()
    client = logged_in(ann)
    page = client.get("/tokens")
    assert "vault" not in page.text and "Reads: shop" in words(page)
    assert words(page).count("stopped") == 2
    assert "Nothing matches" in words(client.get("/tokens?find=vault"))
    detail = api.get("/api/v1/findings").json()["detail"]
    assert detail == "The token can no longer reach any of its repositories."
    assert "Reads: shop Its owner cannot see: vault" in words(admin_client.get("/tokens"))


def test_a_ci_token_is_only_handed_to_someone_who_maintains_its_repository(ann):
    create_token("ci", make_repo("vault"))
    with pytest.raises(UserError, match="they cannot see vault"):
        hand_over(Token.objects.get(), make_person("bo", "maintainer"))
    hand_over(Token.objects.get(), ann)
    assert Token.objects.get().why_stopped == ""


def test_a_tokens_limit_is_read_once(django_assert_num_queries):
    create_token("script", repos=[make_repo("shop")])
    token = Token.objects.get()
    with django_assert_num_queries(1):
        assert token.grant == token.grant and not token.why_stopped


@pytest.mark.parametrize("flags", ["--repo shop vault", "--repo shop --repo vault shop"])
def test_the_command_limits_a_token(flags):
    run("token", "create", "script", "--read-only", *flags.split())
    token = Token.objects.get()
    assert (repos_of(token), repos_of(token, Role.MAINTAINER)) == (["shop", "vault"], [])
    assert run("token", "list")[0].endswith("works  limited to shop, vault")


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("ci --upload-only --repo new", {}),
        ("--upload-only --repo new ci", {}),
        ("ci", {"upload_only": True, "repo": "new"}),
    ],
)
def test_an_upload_token_still_creates_its_repository(line, options):
    run("token", "create", *line.split(), **options)
    assert list(Token.objects.values_list("name", "repo__name")) == [("ci", "new")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t --repo new", "no repository named 'new'"),
        ("--repo shop vault", "Give the token a name"),
        ("t --upload-only", "needs --repo with one name"),
        ("t --upload-only --repo shop new", "needs --repo with one name"),
        ("t --upload-only --repo new --owner ann", "they may only read new"),
        ("t --read-only --repo shop payroll --owner ann", "they cannot see payroll"),
    ],
)
def test_a_mistake_in_the_command_creates_nothing(line, message):
    with pytest.raises(CommandError, match=message):
        run("token", "create", *line.split())
    assert (Token.objects.count(), Repository.objects.count()) == (0, 3)


@pytest.mark.parametrize(("access", "is_filled_in"), [("viewer", True), ("upload", False)])
def test_only_a_token_that_reads_goes_into_the_snippets_for_agents(ann, access, is_filled_in):
    assert ("Bearer ocrw_" in create(ann, access, "vault").text) == is_filled_in


def test_a_new_token_suits_an_agent_unless_a_repositorys_page_led_here(admin_client):
    chosen = [admin_client.get(f"/tokens{query}").context["form"] for query in ("", "?repo=shop")]
    assert [form["access"].value() for form in chosen] == ["viewer", "upload"]
