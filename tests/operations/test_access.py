"""Every route, as every kind of caller. A new route is tested without being listed here."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from knowledge.models import Decision, Pattern, Pin
from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import create_token
from reviews import models
from reviews.domain.access import Role
from tests.bot.page_rows import plant_bot
from tests.moderation.rows import plant_moderation
from tests.operations.scenes import fill

pytestmark = pytest.mark.django_db
METHODS = "get", "post", "put", "patch", "delete"
REFUSED = 401, 403
OPEN = r"/(healthz|login(/.*)?|logout|language|join/.*|unsubscribe/.*)"
ADMINS = r"/(people|teams|sign-on|connections|audit|sample|publish/allow|sources/-/).*"
ADMINS += r"|/tokens/.*/take-over|/sources/.*/-/(settings|forge|remove)"
# These answer a question, and change nothing that the team has decided.
VIEWERS_POST = r"/password|/errors(/\d+)?|/api/v1/(incidents|policy/backtest|patterns/trial)"
VIEWERS_POST += r"|/(search|api/v1)/ask"
# These change only the caller's own account.
VIEWERS_POST += r"|/mcp|/tokens(/\d+/revoke)?|/logins.*|/digests.*"
ROWS = {
    "decisions": Decision,
    "patterns": Pattern,
    "notes": Pin,
    "people": User,
    "tokens": Token,
    "versions": models.PolicyVersion,
    "experiments": models.Experiment,
    "prompts": models.PromptDraft,
    "connections": models.Connection,
    "errors": models.Incident,
    "incidents": models.Incident,
    "matches": models.Lead,
    "checks": models.SpotCheck,
    "acts": models.Act,
}


@pytest.fixture(autouse=True)
def own_forge(github, monkeypatch):
    """An admin may press "Test connection"."""
    monkeypatch.setattr("tests.operations.scenes.FORGE_URL", github.url)


def routes(patterns, start="/"):
    for entry in patterns:
        route = start + str(entry.pattern)
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


def addresses(text="A leak"):
    repo = fill(text=text)
    plant_bot(repo, text, run_key="r1")
    finding, run = repo.findings.exclude(source_id="").get().pk, repo.runs.filter(key="r1").get().pk
    named = {"repo": "shop", "sha": repo.commits.get().sha, "key": "SHOP-1", "kind": "jira"}
    named |= {"finding_id": finding, "run_id": run, "secret": "x", "number": 7}
    named["rule"] = plant_moderation(repo.findings.get(pk=finding), text).rule_id
    for route in routes(get_resolver().url_patterns):
        before = re.search(r"(\w+)/<(?:\w+:)?pk>", route)
        row = before and before[1] in ROWS and ROWS[before[1]].objects.order_by("pk").last()
        values = named | {"id": run if "runs" in route else finding, "pk": row.pk if row else 1}
        if "^" not in route:
            yield re.sub(r"<(?:\w+:)?(\w+)>", lambda name, v=values: str(v[name[1]]), route)


def answers(make_client, paths):
    for path in paths:
        for method in METHODS:
            with transaction.atomic():
                answer = getattr(make_client(), method)(f"{path}?repo=shop")
                transaction.set_rollback(True)
            assert answer.status_code < 500, (method, path)
            is_sent_away = re.match(r"/login\b", answer.get("Location", ""))
            yield method, path, 401 if is_sent_away else answer.status_code


def person(role):
    def make():
        client = Client()
        client.force_login(User.objects.create(username="caller", role=role))
        return client

    return make


def token(scope):
    return lambda: Client(headers={"Authorization": f"Bearer {create_token('t', scope)}"})


def let_in(make_client, paths):
    guarded = [path for path in paths if not re.fullmatch(OPEN, path)]
    return {
        (m, p) for m, p, status in answers(make_client, guarded) if status not in (*REFUSED, 405)
    }


def test_a_stranger_gets_nowhere_and_an_upload_token_only_uploads():
    paths = list(addresses())
    assert len(paths) > 100
    assert let_in(Client, paths) == set()
    uploader = token(models.Repository.objects.get())
    assert let_in(uploader, paths) == {("post", "/api/v1/repos/shop/uploads")}


@pytest.mark.parametrize("caller", [person, token])
def test_a_viewer_only_reads(caller):
    allowed = let_in(caller(Role.VIEWER), list(addresses()))
    assert ("get", "/api/v1/findings") in allowed
    assert [path for _, path in allowed if re.fullmatch(ADMINS, path)] == []
    writes = [path for method, path in allowed if method != "get"]
    assert [path for path in writes if not re.fullmatch(VIEWERS_POST, path)] == []


@pytest.mark.parametrize("role", [Role.MAINTAINER, Role.ADMIN])
def test_only_an_admin_administers(role):
    paths = [path for path in addresses() if not re.fullmatch(f"{OPEN}|.*/hooks/.*|/mcp", path)]
    refused = {path for _, path, status in answers(person(role), paths) if status in REFUSED}
    reserved = {path for path in paths if re.fullmatch(ADMINS, path)}
    assert refused == (set() if role == Role.ADMIN else reserved)


def test_hostile_text_stays_text_on_every_page(admin_client):
    hostile = '"><script>alert(1)</script> [x](javascript:alert(1)) <img src=x> {{ 7|add:7 }}'
    pages = [path for path in addresses(hostile) if not path.startswith("/api/")]
    texts = [admin_client.get(f"{path}?repo=shop&q=alert").text for path in pages]
    assert sum("&lt;script&gt;alert" in text for text in texts) > 12
    for path, text in zip(pages, texts, strict=True):
        assert not re.search(r'<script>alert|<img src=x|href="javascript', text), path


def test_the_audit_log_says_who_changed_what(admin_client):
    fill(text="bob")
    admin_client.post("/tokens", {"name": "robot", "access": "viewer"})
    admin_client.post(f"/tokens/{Token.objects.get(name='robot').pk}/revoke")
    admin_client.post(f"/connections/{models.Connection.objects.get().pk}/remove")
    assert list(models.AuditEntry.objects.values_list("actor", "action"))[::-1] == [
        ("alice", "verdict.set"),
        ("alice", "policy.save"),
        ("bob", "spot_check.draw"),
        ("shop-admin", "token.create"),
        ("admin", "token.create"),
        ("admin", "token.revoke"),
        ("admin", "connection.remove"),
    ]
    page = admin_client.get("/audit?action=token&actor=admin").text
    assert "robot" in page and "verdict.set" not in page
