"""Ways to call `/mcp`: a plain POST from Django's test client, and the official MCP client."""

from contextlib import asynccontextmanager

import httpx2
import mcp
from django.test import Client
from mcp.client.streamable_http import streamable_http_client

from ocr_web.accounts.digests import digest_of
from ocr_web.accounts.models import Token
from ocr_web.accounts.tokens import create_token
from reviews.domain.access import Role

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def limited_token(*repos):
    secret = create_token("agent", Role.VIEWER)
    token = Token.objects.get(digest=digest_of(secret))
    token.is_limited = True
    token.save()
    token.repos.set(repos)
    return secret


def bearing(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def post(client, body=PING, **headers):
    return client.post("/mcp", body, content_type="application/json", headers=headers)


def call(client, tool, **arguments):
    """The tool's result, which has `isError`, `content` and, on success, `structuredContent`."""
    params = {"name": tool, "arguments": arguments}
    return post(client, PING | {"method": "tools/call", "params": params}).json()["result"]


@asynccontextmanager
async def connected(site, secret, mode="auto"):
    headers = {"Authorization": f"Bearer {secret}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{site}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client
