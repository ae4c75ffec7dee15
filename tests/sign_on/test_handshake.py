"""The way to a provider and back."""

from dataclasses import replace

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from ocr_web.accounts.models import User
from ocr_web.sign_on.clients import github_api
from ocr_web.sign_on.records import logins
from tests.loopback import Reply
from tests.operations.scenes import tables
from tests.sign_on.fakes import SECRET, FakeOpenID
from tests.sign_on.steps import choose, leave, log_in, person, user_of

OCTOCAT = {
    "user": {"id": 583231, "login": "Octocat", "email": "public@example.com"},
    "emails": [
        {"email": "public@example.com", "primary": False, "verified": False},
        {"email": "Octo@Example.com", "primary": True, "verified": True},
    ],
    "orgs": [{"login": name} for name in ("Acme", "beta", "gamma")],
    "teams": [{"slug": "payments", "name": "Payments", "organization": {"login": "Acme"}}],
}


@pytest.fixture(autouse=True)
def allowed(db):
    choose(domains=["example.com"])


def test_github_gives_verified_addresses_and_every_page_of_groups(github):
    assert user_of(log_in(github, OCTOCAT)).username == "Octocat"
    [said] = [login.identity for login in logins()]
    assert (said.subject, said.emails) == ("583231", ("octo@example.com",))
    assert said.groups == ("acme", "acme/payments", "beta", "gamma")


def test_a_renamed_github_user_keeps_their_account(github):
    first = user_of(log_in(github, OCTOCAT))
    assert user_of(log_in(github, OCTOCAT | {"user": {"id": 583231, "login": "new"}})) == first


def test_groups_that_github_fails_to_list_are_not_taken_for_lost(github):
    log_in(github, OCTOCAT)
    github.fail("/user/teams", 502)
    answer = log_in(github, OCTOCAT)
    assert (answer.status_code, user_of(answer)) == (503, None)
    assert "acme/payments" in logins()[0].identity.groups


def test_each_kind_of_github_has_its_api_where_its_manual_says():
    assert github_api("https://github.com") == "https://api.github.com"
    assert github_api("https://acme.ghe.com") == "https://api.acme.ghe.com"
    assert github_api("https://git.acme.example") == "https://git.acme.example/api/v3"


def test_gitlab_gives_its_groups_without_access_to_its_api(gitlab):
    assert user_of(log_in(gitlab, person(groups=["Acme/Shop"]))).username == "ada"
    assert logins()[0].identity.groups == ("acme/shop",)
    assert sorted(gitlab.asked["scope"].split()) == ["email", "openid", "profile"]


def test_the_groups_scope_is_asked_for_where_it_is_offered(oidc):
    oidc.discovery["scopes_supported"].append("groups")
    log_in(oidc, person())
    assert "groups" in oidc.asked["scope"].split()


@pytest.mark.parametrize(
    ("claim", "claims", "groups"),
    [
        ("realm.roles", {"realm": {"roles": ["a"]}}, ("a",)),
        ("https://acme.example/groups", {"https://acme.example/groups": "B"}, ("B",)),
        ("roles", {"roles": ["a", 7, None, "x" * 300, "nul\0", {}]}, ("a",)),
        ("absent.roles", {}, ()),
    ],
)
def test_groups_are_read_from_the_claim_that_is_named(oidc, settings, claim, claims, groups):
    settings.SIGN_ON_PROVIDERS = {"oidc": replace(oidc.provider, groups_claim=claim)}
    oidc.in_id_token = claims
    log_in(oidc, person(groups=["ignored"]))
    assert logins()[0].identity.groups == groups


@pytest.mark.parametrize(
    "wrong",
    [{"nonce": "x"}, {"aud": "x"}, {"iss": "https://x.invalid"}, {"exp": 1}, {"sub": "another"}],
    ids=lambda claims: next(iter(claims)),
)
def test_an_id_token_for_something_else_is_refused(oidc, wrong):
    oidc.in_id_token = wrong
    # allauth refuses the other claims. We check these two, and report an unusable answer.
    is_checked_here = wrong.keys() <= {"nonce", "sub"}
    assert log_in(oidc, person()).status_code == (502 if is_checked_here else 400)
    assert not User.objects.exists()


@pytest.mark.parametrize("subject", ["", "x" * 200, "nul\0", 7])
def test_an_id_that_cannot_be_stored_is_refused(oidc, subject):
    assert log_in(oidc, person(sub=subject)).status_code == 502


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"issuer": "https://other.invalid"}, "calls itself"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "does not use HTTPS"),
        ({"token_endpoint": "http://plain.invalid/token"}, "does not use HTTPS"),
    ],
)
def test_a_provider_that_describes_itself_wrongly_is_not_used(oidc, client, caplog, wrong, cause):
    oidc.discovery |= wrong
    assert client.post("/login/oidc/").status_code == 502
    assert cause in caplog.text


def test_an_endpoint_keeps_its_own_query(oidc, client):
    oidc.discovery["authorization_endpoint"] += "?p=staff"
    oidc.approve(leave(client, oidc), person())
    assert oidc.asked["p"] == "staff"


@pytest.mark.parametrize("status", [503, 0], ids=["failing", "hanging"])
def test_a_provider_that_is_down_gets_a_page_that_says_so(oidc, client, settings, status):
    settings.SOCIALACCOUNT_REQUESTS_TIMEOUT = 5 if status else 0.1
    oidc.fail("openid-configuration", status)
    answer = client.post("/login/oidc/", {"next": "/rates"})
    assert answer.status_code == 503
    assert "Oidc cannot be reached" in answer.text and "/login?next=%2Frates" in answer.text


def test_a_refusal_that_quotes_the_secret_is_logged_without_it(oidc, caplog):
    oidc.routes["POST /oauth/token"] = lambda request: Reply({"error": f"not {SECRET}"}, 401)
    assert "did not confirm" in log_in(oidc, person()).text
    assert "not [secret]" in caplog.text and SECRET not in caplog.text


def test_a_login_that_was_cancelled_says_so(oidc, client):
    back = oidc.approve(leave(client, oidc), person())
    assert "cancelled" in client.get(f"{back}&error=access_denied").text


def test_a_callback_works_only_in_its_browser_for_its_provider_and_once(oidc, gitlab, client):
    back = oidc.approve(leave(client, oidc), person())
    assert Client().get(back).status_code == 400
    assert client.get(back.replace("/oidc/", "/gitlab/")).status_code == 400
    assert [client.get(back).status_code for _ in "12"] == [302, 400]
    assert (len(oidc.sent("POST")), gitlab.sent("POST")) == (1, [])


def test_another_site_cannot_begin_a_login(oidc):
    stranger = Client(enforce_csrf_checks=True)
    assert stranger.post("/login/oidc/").status_code == 403
    assert stranger.get("/login/oidc/").url == "/login"
    assert oidc.requests == []


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/rates?repo=a", "/rates?repo=a"),
        ("//x.invalid", "/"),
        ("/\\x.invalid", "/"),
        ("people", "/"),
    ],
)
def test_a_login_leads_on_to_the_page_that_was_wanted_if_it_is_ours(oidc, wanted, reached):
    assert log_in(oidc, person(), next=wanted).url == reached


def test_no_token_of_the_provider_is_kept(oidc):
    log_in(oidc, person())
    stored = str([tables(), [session.get_decoded() for session in Session.objects.all()]])
    assert "id-ada" in stored
    assert "access-" not in stored and "eyJhbGci" not in stored and "verifier" not in stored


def test_the_same_id_at_another_server_is_another_person(oidc, settings):
    ada = user_of(log_in(oidc, person()))
    with FakeOpenID() as other:
        settings.SIGN_ON_PROVIDERS = {"oidc": other.provider}
        assert user_of(log_in(other, person("bo", sub="id-ada"))) not in (ada, None)


def test_only_configured_providers_and_none_of_allauths_pages_are_routed(oidc, client):
    for path in "/login/github/", "/login/github/callback", "/accounts/signup/", "/accounts/login/":
        assert client.get(path).status_code == 404


def test_the_servers_own_login_for_git_is_not_sent_to_the_provider(github, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login bot password its-token")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert user_of(log_in(github, OCTOCAT)).username == "Octocat"
    assert not any("Basic" in sent.headers.get("Authorization", "") for sent in github.requests)


def test_the_client_secret_follows_no_redirect(oidc, gitlab):
    oidc.fail("POST /oauth/token", 307, Location=f"{gitlab.url}/oauth/token")
    assert log_in(oidc, person()).status_code == 502
    assert gitlab.requests == []


def test_the_sessions_of_abandoned_logins_do_not_pile_up(oidc):
    leave(Client(), oidc)
    Session.objects.update(expire_date=timezone.now())
    leave(Client(), oidc)
    assert Session.objects.count() == 1
