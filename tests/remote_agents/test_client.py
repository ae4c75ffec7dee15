"""The official MCP client, against real servers."""

import asyncio
import sqlite3
import sys
import threading
from contextlib import ExitStack, closing
from socket import create_connection

import pytest
from django.db import connection
from mcp import Client, MCPError, StdioServerParameters

from knowledge import agents
from ocr_web.accounts.tokens import revoke_token
from ocr_web.threads import THREADS
from tests.factories import make_finding, make_repo
from tests.remote_agents.calls import PING, connected, limited_token
from tests.reports import issue, report
from tests.servers import serving


async def everything_from(client):
    async def call(name, **arguments):
        result = await client.call_tool(name, arguments)
        assert not result.is_error, result
        return result.structured_content

    found = await call("search", query="overflow")
    return {
        "tools": (await client.list_tools()).tools,
        "search": found,
        "finding": await call("finding", id=found["results"][0]["id"]),
        "guidance": await call("guidance", repo="shop", path="cart.py"),
        "guide": await call("guide", repo="shop"),
        "repositories": await call("repositories"),
    }


def test_every_tool_answers_over_http_as_it_does_on_standard_input(cli, tmp_path):
    cli("import", "-", "--repo", "shop", stdin=report(issue()))
    cli("patterns", "starters")
    home, token = tmp_path / "cli-home", cli("token", "create", "agent").stdout.strip()
    env = {"OCR_WEB_HOME": str(home)}
    local = StdioServerParameters(command=sys.executable, args=["-m", "ocr_web", "mcp"], env=env)

    async def talk(site):
        async with Client(local) as client:
            expected = await everything_from(client)
        for mode in "legacy", "auto":
            async with connected(site, token, mode) as client:
                assert await everything_from(client) == expected
                assert (client.protocol_version >= "2026") == (mode == "auto")
        return expected

    with serving(home, token, "--only", "web") as (_, http):
        site = str(http.base_url).rstrip("/")
        answers = asyncio.run(talk(site))
    assert {tool.name for tool in answers.pop("tools")} == set(answers)
    assert answers["repositories"] == {"repositories": ["shop"]}
    assert answers["finding"]["path"] == "cart.py"
    assert "broken-cipher" in {pattern["id"] for pattern in answers["guidance"]["patterns"]}
    assert answers["search"]["results"][0]["url"].startswith(f"{site}/findings/")


def test_an_agent_is_answered_while_writers_wait_for_the_lock(cli, tmp_path):
    cli("import", "-", "--repo", "shop", stdin=report(issue()))
    home, token = tmp_path / "cli-home", cli("token", "create", "agent").stdout.strip()
    with serving(home, token, "--only", "web") as (_, http), ExitStack() as opened:
        http.get("/healthz").raise_for_status()
        database = opened.enter_context(closing(sqlite3.connect(home / "db.sqlite3")))
        database.execute("BEGIN IMMEDIATE")
        head = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: 0"
        for _writer in range(2 * THREADS["write"]):
            writer = opened.enter_context(create_connection(("127.0.0.1", http.base_url.port)))
            writer.sendall(f"POST /api/v1/repos/shop/sync HTTP/1.1\r\n{head}\r\n\r\n".encode())
        body = PING | {"method": "tools/call", "params": {"name": "repositories"}}
        answer = http.post("/mcp", json=body).json()["result"]
        assert answer["structuredContent"] == {"repositories": ["shop"]}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_tokens_that_ask_at_the_same_moment_each_keep_their_scope(live_server, monkeypatch, mode):
    names = ["shop", "bank", "mail", "maps"]
    tokens = [limited_token(make_repo(name)) for name in names]
    together, read = threading.Barrier(len(names), timeout=60), agents.one_or_all

    def read_when_all_are_inside(name):
        together.wait()
        return read(name)

    monkeypatch.setattr(agents, "one_or_all", read_when_all_are_inside)

    async def ask(token):
        async with connected(live_server.url, token, mode) as client:
            return [(await client.call_tool("repositories")).structured_content for _ in range(3)]

    async def ask_all():
        return await asyncio.gather(*map(ask, tokens))

    assert asyncio.run(ask_all()) == [3 * [{"repositories": [name]}] for name in names]


def test_a_limited_token_finds_only_its_repository_until_it_is_revoked(live_server):
    own = make_finding("The total can overflow")
    make_finding("The balance can overflow", make_repo("bank"))
    token = limited_token(own.repo)

    async def talk():
        async with connected(live_server.url, token) as client:
            found = (await client.call_tool("search", {"query": "overflow"})).structured_content
            assert (found["count"], found["results"][0]["id"]) == (1, own.id)
            assert "bank" not in str(found)
            await asyncio.to_thread(revoke_and_close)
            with pytest.raises(MCPError, match="revoked"):
                await client.call_tool("repositories")

    def revoke_and_close():
        revoke_token("agent")
        connection.close()

    asyncio.run(talk())
