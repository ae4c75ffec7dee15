"""Every route, as every kind of caller. A new route is tested without being listed here."""

import re

import pytest
from django.db import transaction
from django.test import Client

from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import create_token
from reviews import models
from reviews.domain.access import Role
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


def test_a_stranger_gets_nowhere_and_an_upload_token_only_uploads(make_site):
    paths = make_site().paths()
    assert len(paths) > 100
    assert let_in(Client, paths) == set()
    uploader = token(models.Repository.objects.get(name="shop"))
    assert let_in(uploader, paths) == {("post", "/api/v1/repos/shop/uploads")}


@pytest.mark.parametrize("caller", [person, token])
def test_a_viewer_only_reads(make_site, caller):
    allowed = let_in(caller(Role.VIEWER), make_site().paths())
    assert ("get", "/api/v1/findings") in allowed
    assert [path for _, path in allowed if re.fullmatch(ADMINS, path)] == []
    writes = [path for method, path in allowed if method != "get"]
    assert [path for path in writes if not re.fullmatch(VIEWERS_POST, path)] == []


@pytest.mark.parametrize("role", [Role.MAINTAINER, Role.ADMIN])
def test_only_an_admin_administers(make_site, role):
    paths = make_site().paths()
    paths = [path for path in paths if not re.fullmatch(f"{OPEN}|.*/hooks/.*|/mcp", path)]
    refused = {path for _, path, status in answers(person(role), paths) if status in REFUSED}
    reserved = {path for path in paths if re.fullmatch(ADMINS, path)}
    assert refused == (set() if role == Role.ADMIN else reserved)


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
