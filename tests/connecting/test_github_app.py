"""The App's guards, and git with a connection's credentials. The whole way is a browser test."""

import html
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from reviews.gateways.git import writing
from reviews.gateways.vault import unseal
from reviews.models import Connection
from reviews.queries.clones import clone_path
from reviews.services import connections
from reviews.services.clones import remote_of
from reviews.services.repositories import register
from reviews.services.sync import sync_repository
from tests.connecting.hub import key_pair
from tests.loopback import Reply
from tests.scoping.scenes import person

pytestmark = pytest.mark.django_db
START, CREATED = "/connections/github-app", "/connections/github-app/created"


def leave(client, url, **fields):
    """Gives the address that the browser is to post to, and the manifest."""
    text = client.post(START, {"name": "github", "organisation": "acme", "url": url} | fields).text
    found = re.search(r'action="(.*?)">\s*<input type="hidden" name="manifest" value="(.*?)"', text)
    return html.unescape(found[1]), json.loads(html.unescape(found[2]))


def answer_from(hub, client):
    address, hub.manifest = leave(client, hub.url)
    hub.codes.add("c0de")
    return {"code": "c0de", "state": parse_qs(urlsplit(address).query)["state"][0]}


def test_the_app_only_reads_and_has_no_webhook_unless_asked(hub, admin_client):
    plain = leave(admin_client, hub.url)[1]
    assert set(plain["default_permissions"].values()) == {"read"}
    assert not {"hook_attributes", "default_events"} & plain.keys()
    full = leave(admin_client, hub.url, may_publish="on", with_webhook="on")[1]
    written = {name for name, level in full["default_permissions"].items() if level == "write"}
    assert written == {"contents", "pull_requests"}
    assert full["hook_attributes"]["url"].endswith(f"/api/v1/hooks/{Connection.objects.get().pk}")


def test_an_app_for_the_bot_may_write_reviews_and_hears_of_commands(hub, admin_client):
    made = leave(admin_client, hub.url, may_review="on", with_webhook="on")[1]
    written = {name for name, level in made["default_permissions"].items() if level == "write"}
    assert written == {"contents", "pull_requests", "checks"}
    assert {"pull_request", "pull_request_review_comment", "issue_comment"} <= {
        *made["default_events"]
    }
    assert (
        leave(admin_client, hub.url, may_review="on")[1]["default_permissions"]["issues"] == "read"
    )


@pytest.mark.parametrize(
    ("url", "home"),
    [
        ("https://github.com/", "https://github.com"),
        ("https://api.github.com", "https://github.com"),
        ("https://git.example.com/api/v3", "https://git.example.com"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
    ],
)
def test_the_manifest_goes_to_the_web_address(admin_client, url, home):
    assert leave(admin_client, url)[0].startswith(f"{home}/organizations/acme/settings/apps/new?")
    assert leave(admin_client, url, organisation="")[0].startswith(f"{home}/settings/apps/new?")


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"with_webhook": "on"}, "github.com cannot reach http://testserver"),
        ({"organisation": "acme/shop"}, "name as it appears in its URL"),
        ({"url": "https://git.example.com;script-src"}, "URL with no path"),
        ({"name": "taken"}, "already"),
    ],
)
def test_a_mistake_in_the_form_makes_no_connection(admin_client, fields, said):
    Connection.objects.create(kind="github", name="taken", sealed_secret="x")
    given = {"name": "github", "url": "https://github.com"} | fields
    assert said in admin_client.post(START, given).text
    assert Connection.objects.count() == 1


def test_a_code_is_used_only_with_this_admins_fresh_state(hub, admin_client, monkeypatch):
    back = answer_from(hub, admin_client)
    refused = [
        admin_client.get(CREATED, back | {"state": back["state"][:-2]}, follow=True),
        admin_client.get(CREATED, {"code": "c0de"}, follow=True),
        person("other", "admin").get(CREATED, back, follow=True),
    ]
    monkeypatch.setattr("reviews.services.forge.github_app.STATE_LASTS", -1)
    refused.append(admin_client.get(CREATED, back, follow=True))
    assert all("belongs to no App" in answer.text for answer in refused)
    assert hub.requests == []


def test_a_failed_conversion_can_be_tried_again_and_a_reload_keeps_the_keys(hub, admin_client):
    back = answer_from(hub, admin_client)
    hub.fail("conversions", 502, times=1)
    assert "could not be fetched" in admin_client.get(CREATED, back).text
    assert [admin_client.get(CREATED, back).status_code for _ in range(2)] == [302, 302]
    connection = Connection.objects.get()
    assert unseal(connection.sealed_secret) == key_pair()[0].strip()
    assert (connection.sealed_webhook_secret, len(hub.sent("conversions"))) == ("", 2)
    assert "Install the App" in admin_client.get(f"/connections/{connection.pk}").text


@pytest.mark.parametrize("claimed", ["99", "66", "55/../66"])
def test_an_installation_id_is_believed_only_if_github_confirms_it(hub, admin_client, claimed):
    connection = hub.connect(app_id="7")
    hub.install()
    hub.installations["66"] = {"id": 66, "account": {"id": 1, "login": "stranger"}}
    address = f"/connections/{connection.pk}/installed"
    admin_client.get(address, {"installation_id": claimed})
    assert Connection.objects.get().options["installation_id"] == ""
    assert admin_client.get(address, {"installation_id": "55"}).url.endswith("?org=acme")
    assert Connection.objects.get().options["installation_id"] == "55"


def test_an_installation_that_an_owner_approved_later_is_found(hub, admin_client):
    root = f"/connections/{hub.connect(app_id='7').pk}"
    asked = admin_client.get(f"{root}/installed?setup_action=request", follow=True)
    assert "may have to approve" in asked.text
    assert admin_client.get(f"{root}/install").url.endswith("/ocr-web-acme/installations/new")
    hub.install()
    assert admin_client.get(f"{root}/install").url == f"{root}/organisation?org=acme"


@pytest.mark.parametrize("options", [{}, {"app_id": "7", "installation_id": "55"}])
def test_git_fetches_and_pushes_with_the_connections_token(hub, options):
    id = hub.add("shop", with_commit=True)["id"]
    hub.install()
    repo = register(f"{hub.url}/acme/shop.git")
    connections.attach(repo, hub.connect(**options), "", [], "tests")
    sync_repository(repo)
    sha = repo.commits.get().sha
    writing.push(clone_path(repo), remote_of(repo), sha, "policy")
    assert (hub.folder / f"{id}/.git/refs/heads/policy").read_text().strip() == sha


def test_the_connections_token_is_for_its_own_host_and_gives_way_to_the_repositorys(hub):
    connection = hub.connect()
    port = hub.server.server_port
    others = f"http://localhost:{port}", f"https://127.0.0.1:{port}", f"http://127.0.0.1:{port - 1}"
    sources = {f"{host}/acme/shop.git": "" for host in others} | {f"{hub.url}/acme/shop": "own"}
    for number, (source, token) in enumerate(sources.items()):
        repo = register(source, f"shop{number}", token)
        connections.attach(repo, connection, "acme/shop", [], "tests")
        assert remote_of(repo).token == token


def test_a_public_repository_is_fetched_though_git_refuses_the_connections_token(hub):
    hub.add("shop", with_commit=True)
    repo = register(f"{hub.url}/acme/shop.git")
    connections.attach(repo, hub.connect(), "", [], "tests")
    hub.refusal = lambda r: ".git/" in r.path and r.headers["Authorization"] and Reply(b"", 403)
    sync_repository(repo)
    assert repo.commits.count() == 1
