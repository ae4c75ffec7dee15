"""Requests to `/mcp` that reach no tool."""

import json
import os
import subprocess
import sys

import pytest
from django.test import Client
from django.utils import timezone

from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import create_token
from ocr_web.remote_agents import transport, views
from reviews.domain.access import Role
from tests.factories import make_repo
from tests.remote_agents.calls import PING, bearing, post

pytestmark = pytest.mark.django_db


def said(response, status):
    assert response.status_code == status
    return response.json()["error"]["message"]


def test_a_request_needs_a_token_even_with_a_session(client, admin_client):
    for response in post(client), post(admin_client), post(client, Authorization="Basic YTpi"):
        assert "Authorization: Bearer TOKEN" in said(response, 401)
        assert response["WWW-Authenticate"] == "Bearer"


def test_a_token_that_does_not_work_is_told_why():
    owner = User.objects.create(username="bo")
    expired, orphaned = create_token("old"), create_token("bo's", Role.VIEWER, owner)
    Token.objects.filter(name="old").update(expires_at=timezone.now())
    User.objects.update(is_active=False)
    for secret, why in ("", "wrong"), ("é", "wrong"), (expired, "expired"), (orphaned, "deactiv"):
        response = post(bearing(secret))
        assert why in said(response, 401)
        assert response["WWW-Authenticate"] == 'Bearer error="invalid_token"'


def test_an_upload_token_may_not_read():
    assert "can only upload" in said(post(bearing(create_token("ci", make_repo()))), 403)


@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT", "OPTIONS"])
def test_other_methods_are_refused_once_the_caller_is_known(api, client, method):
    assert client.generic(method, "/mcp").status_code == 401
    response = api.generic(method, "/mcp")
    assert "Use POST" in said(response, 405)
    assert response["Allow"] == "POST"


def test_only_this_sites_own_pages_may_call_from_a_browser(api, settings):
    settings.PUBLIC_URL = "https://reviews.example.com"
    for origin in "http://testserver", "https://reviews.example.com":
        assert post(api, Origin=origin).status_code == 200
    for origin in "null", "http://testserver:81", "https://reviews.example.com.example.org":
        assert "another site" in said(post(api, Origin=origin), 403)
    assert "OCR_WEB_ALLOWED_HOSTS" in said(post(api, Host="other.example.org"), 400)


def test_no_csrf_token_is_needed_and_no_answer_is_cached():
    headers = {"Authorization": f"Bearer {create_token('agent')}"}
    response = post(Client(enforce_csrf_checks=True, headers=headers))
    assert response.json() == {"jsonrpc": "2.0", "id": 1, "result": {}}
    assert "no-store" in response["Cache-Control"]


def test_a_request_can_be_as_large_as_the_limit(api):
    body = json.dumps(PING).ljust(views.MAX_BODY_BYTES)
    assert post(api, body).status_code == 200
    assert "at most 256 KiB" in said(post(api, body + " "), 413)


@pytest.mark.parametrize("body", [b"", b'{"id": 1,', b'"\xff"', b"[" * 100_000], ids=len)
def test_bad_json_is_a_parse_error(api, body):
    response = api.generic("POST", "/mcp", body, CONTENT_TYPE="application/json")
    assert "not valid JSON" in said(response, 400)
    assert response.json()["error"]["code"] == -32700


@pytest.mark.parametrize("body", ["7", "{}", json.dumps([PING, PING])])
def test_json_that_is_not_one_message_is_refused(api, body):
    assert "single JSON-RPC message" in said(post(api, body), 400)


def test_both_sides_must_speak_json(api):
    assert "Content-Type" in said(api.post("/mcp", {"a": "b"}), 415)
    assert "Accept" in said(post(api, Accept="text/event-stream"), 406)


def test_an_unknown_protocol_version_is_refused(api):
    assert post(api, **{"MCP-Protocol-Version": "1999-01-01é"}).status_code == 400


def test_a_crash_shows_no_details(api, monkeypatch):
    def crash(request, body):
        raise RuntimeError("/data/db.sqlite3")

    monkeypatch.setattr(transport, "exchange", crash)
    api.raise_request_exception = False
    assert said(post(api), 500) == "The server failed. Its log says why."


def test_without_the_sdk_the_answer_names_the_extra(api, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "its mcp extra" in said(post(api), 501)


def test_the_server_starts_without_importing_the_sdk(tmp_path):
    code = (
        "import sys, ocr_web.wsgi, ocr_web.urls, knowledge.management.commands.mcp\n"
        "from django.template.loader import get_template\n"
        "get_template('accounts/agent_snippets.html')\n"
        "print({'mcp', 'mcp_types', 'starlette'} & set(sys.modules))"
    )
    env = os.environ | {"OCR_WEB_HOME": str(tmp_path), "DJANGO_SETTINGS_MODULE": "ocr_web.settings"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "set()\n"
