"""What the tools answer over HTTP, and under which scope."""

import contextvars
import threading

import pytest
from asgiref.sync import async_to_sync
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from knowledge import agents
from ocr_web.accounts.models import User
from ocr_web.accounts.tokens import create_token
from ocr_web.remote_agents import transport
from reviews.domain.access import Role
from tests.factories import make_finding, make_repo
from tests.remote_agents.calls import PING, bearing, call, limited_token, post

pytestmark = pytest.mark.django_db


def names(client):
    return call(client, "repositories")["structuredContent"]["repositories"]


def test_a_hidden_repository_or_finding_gives_the_error_of_a_missing_one():
    agent = bearing(limited_token(make_repo()))

    def ask():
        return [
            call(agent, "search", query="overflow", repo="bank"),
            call(agent, "guidance", repo="bank"),
            call(agent, "guide", repo="bank"),
            call(agent, "finding", id="0123456789ab"),
        ]

    missing = ask()
    make_finding(repo=make_repo("bank"), id="0123456789ab")
    assert ask() == missing
    assert all(result["isError"] for result in missing)
    assert "Known: shop." in missing[1]["content"][0]["text"]


def test_a_token_reads_no_more_than_its_owner():
    make_repo(), make_repo("bank", is_restricted=True)
    owner = User.objects.create(username="bo", role=Role.VIEWER)
    assert names(bearing(create_token("bo's", Role.VIEWER, owner))) == ["shop"]
    assert names(bearing(create_token("nobody's"))) == ["bank", "shop"]
    assert post(bearing(limited_token())).status_code == 401


def test_a_session_beside_the_token_does_not_widen_it(admin_client):
    make_repo("bank")
    admin_client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {limited_token(make_repo())}"
    assert names(admin_client) == ["shop"]


def test_a_tool_runs_on_the_requests_own_thread(api, monkeypatch):
    threads = []
    monkeypatch.setattr(agents, "one_or_all", lambda _: threads.append(threading.get_ident()) or [])
    names(api)
    assert threads == [threading.get_ident()]


def test_a_tool_that_has_lost_the_requests_context_fails_and_reads_nothing(api, monkeypatch):
    make_repo()

    def in_an_empty_context(serve):
        return lambda *args: contextvars.Context().run(async_to_sync(serve), *args)

    monkeypatch.setattr(transport, "async_to_sync", in_an_empty_context)
    result = call(api, "repositories")
    assert result["isError"]
    assert "shop" not in str(result)


@pytest.mark.parametrize("public", ["", "https://reviews.example.com"])
def test_links_work_from_another_machine(api, settings, public):
    settings.PUBLIC_URL, site = public, public or "http://testserver"
    for n in range(3):
        where = {"change": f"#{n + 1}", "pull_request": n + 1, "path": f"shop/f{n}.py"}
        make_finding("Money amounts must never be floats.", reviewer_kind="human", **where)
    hit = call(api, "search", query="money")["structuredContent"]["results"][0]
    assert hit["url"] == f"{site}/findings/{hit['id']}"
    item = call(api, "guide", repo="shop")["structuredContent"]["sections"][0]["items"][0]
    assert item["url"].startswith(f"{site}/findings?")
    assert {link.rpartition("/")[0] for link in item["sources"]} == {f"{site}/findings"}


def test_a_crash_in_a_tool_is_logged_and_not_shown(api, monkeypatch, caplog):
    def crash(name):
        raise RuntimeError("/data/db.sqlite3")

    monkeypatch.setattr(agents, "one_or_all", crash)
    result = call(api, "repositories")
    assert result["isError"]
    assert "sqlite3" not in str(result)
    assert "/data/db.sqlite3" in caplog.text


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("guide", {}, "repo"),
        ("search", {"query": "a", "limit": 0}, "between 1 and"),
        ("finding", {"id": "a\0"}, "no finding"),
        ("drop", {}, "Unknown tool"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(api, tool, arguments, said):
    body = PING | {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    assert said in post(api, body).text


@pytest.mark.parametrize("version", HANDSHAKE_PROTOCOL_VERSIONS)
def test_each_version_with_a_handshake_is_spoken_without_a_session(api, version):
    client = {"name": "tests", "version": "1"}
    params = {"protocolVersion": version, "capabilities": {}, "clientInfo": client}
    response = post(api, PING | {"method": "initialize", "params": params})
    assert response.json()["result"]["protocolVersion"] == version
    assert "Mcp-Session-Id" not in response
    headers = {"MCP-Protocol-Version": version}
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert post(api, ready, **headers).status_code == 202
    tools = post(api, PING | {"method": "tools/list"}, **headers).json()["result"]["tools"]
    assert [tool["name"] for tool in tools] == [tool.__name__ for tool in agents.TOOLS]


@pytest.mark.parametrize("version", MODERN_PROTOCOL_VERSIONS)
def test_listening_for_changes_is_refused_so_that_it_holds_no_thread(api, version):
    meta = {
        "io.modelcontextprotocol/protocolVersion": version,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"_meta": meta, "notifications": {"toolsListChanged": True}}
    headers = {"MCP-Protocol-Version": version, "Mcp-Method": "subscriptions/listen"}
    response = post(api, PING | {"method": "subscriptions/listen", "params": params}, **headers)
    assert response.json()["error"]["message"] == "Method not found"
