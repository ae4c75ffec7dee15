"""Access that an admin takes away is gone everywhere, and stays gone."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.test import Client
from django.utils import timezone

from ocr_web.accounts import people
from ocr_web.accounts.models import Link, Token, User
from ocr_web.accounts.tokens import create_token
from reviews.domain.access import Role
from reviews.models import AuditEntry
from tests.factories import make_repo
from tests.reports import issue, report
from tests.servers import serving

pytestmark = pytest.mark.django_db

PASSWORD, NEW_PASSWORD = "correct horse battery", "another long sentence"
NEW = {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}


@pytest.fixture
def bo():
    user = User(username="bo", role=Role.ADMIN)
    user.set_password(PASSWORD)
    user.save()
    return user


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def bearer(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def save_policy(client):
    return client.post("/api/v1/policy/versions", {"text": "schema: 1\n"}, "application/json")


def upload(client):
    return client.post("/api/v1/repos/shop/uploads", report(issue("A leak")), "application/json")


def test_a_token_stops_when_its_owner_is_deactivated(admin_client, bo):
    api = bearer(create_token("script", Role.MAINTAINER, bo))
    assert save_policy(api).status_code == 201
    admin_client.post(f"/people/{bo.pk}/deactivate")
    for answer in save_policy(api), api.get("/api/v1/findings"):
        assert answer.status_code == 401
        assert answer.json()["detail"] == "The token's owner is deactivated."


def test_a_token_does_no_more_than_its_demoted_owner(admin_client, bo):
    api = bearer(create_token("script", Role.MAINTAINER, bo))
    ci = bearer(create_token("ci", make_repo("shop"), bo))
    admin_client.post(f"/people/{bo.pk}/role", {"role": "viewer"})
    assert api.get("/api/v1/findings").status_code == 200
    assert save_policy(api).status_code == 403
    assert "may no longer upload" in upload(ci).json()["detail"]
    assert "Limited to its owner's role, viewer." in unescape(admin_client.get("/tokens").text)


def test_deactivation_lists_ci_tokens_and_an_admin_takes_one_over(admin_client, bo):
    ci = bearer(create_token("nightly-ci", make_repo("shop"), bo))
    page = admin_client.post(f"/people/{bo.pk}/deactivate", follow=True).text
    assert "nightly-ci, which uploads to shop and belongs to bo" in page
    assert upload(ci).status_code == 401
    admin_client.post(re.search(r"/tokens/\d+/take-over", page)[0])
    assert upload(ci).status_code == 201
    assert "Take over" not in admin_client.get("/people").text
    assert AuditEntry.objects.get(action="token.hand_over").detail == "nightly-ci to admin"


def test_a_token_that_reads_cannot_be_taken_over(admin_client, bo):
    api = bearer(create_token("script", Role.VIEWER, bo))
    admin_client.post(f"/people/{bo.pk}/deactivate")
    page = admin_client.post(f"/tokens/{Token.objects.get().pk}/take-over", follow=True).text
    assert "Only an upload token can be handed over" in page
    assert api.get("/api/v1/findings").status_code == 401


def test_a_token_expires(admin_client, monkeypatch):
    page = admin_client.post("/tokens", {"name": "trial", "access": "viewer", "days": 7}).text
    api, now = bearer(re.search(r"ocrw_\w+", page)[0]), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days=6))
    assert api.get("/api/v1/findings").status_code == 200
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days=8))
    assert api.get("/api/v1/findings").json() == {"detail": "The token has expired."}


def test_activating_a_person_brings_back_no_session(admin_client, bo):
    laptop = logged_in(bo)
    admin_client.post(f"/people/{bo.pk}/deactivate")
    admin_client.post(f"/people/{bo.pk}/activate")
    assert laptop.get("/findings").url.startswith("/login")
    assert laptop.post("/login", {"username": "bo", "password": PASSWORD}).status_code == 302
    assert laptop.get("/findings").status_code == 200


def test_a_new_role_leaves_a_person_logged_in(admin_client, bo):
    laptop = logged_in(bo)
    admin_client.post(f"/people/{bo.pk}/role", {"role": "viewer"})
    assert [laptop.get(path).status_code for path in ("/findings", "/people")] == [200, 403]


def test_changing_a_password_ends_the_reset_link(bo):
    link, laptop = people.reset_link(bo), logged_in(bo)
    laptop.post("/password", {"old_password": PASSWORD} | {f"new_{k}": v for k, v in NEW.items()})
    assert Client().get(link).status_code == 410
    assert laptop.get("/findings").status_code == 200
    assert Client().login(username="bo", password=NEW_PASSWORD)


def test_the_audit_log_has_passwords_resets_and_cancelled_links(admin_client, bo):
    new = {f"new_{name}": value for name, value in NEW.items()}
    logged_in(bo).post("/password", {"old_password": PASSWORD} | new)
    Client().post(people.reset_link(bo), new)
    people.reset_link(bo)
    people.invite_link(Role.VIEWER)
    for link in Link.objects.order_by("pk"):
        admin_client.post(f"/people/links/{link.pk}/cancel")
    entries = AuditEntry.objects.exclude(actor="command line").order_by("pk")
    assert list(entries.values_list("actor", "action", "detail")) == [
        ("bo", "person.password", "bo"),
        ("bo", "person.reset_done", "bo"),
        ("admin", "person.reset_cancel", "bo"),
        ("admin", "person.invite_cancel", "viewer"),
    ]


def test_cancelling_a_link_that_was_used_says_so(admin_client):
    path = people.invite_link(Role.VIEWER)
    cancel = f"/people/links/{Link.objects.get().pk}/cancel"
    Client().post(path, NEW | {"username": "cy"})
    assert "already used or cancelled" in admin_client.post(cancel, follow=True).text


def test_revoking_is_previewed(admin_client):
    api = bearer(create_token("script"))
    page = admin_client.get(f"/tokens/{Token.objects.get().pk}/revoke").text
    assert "Revoke the token script?" in page
    assert api.get("/api/v1/findings").status_code == 200


def test_commands_link_to_the_port_in_use_and_manage_owners(cli, tmp_path):
    with serving(tmp_path / "cli-home", "none", "--only", "web") as (_, http):
        link = cli("user", "invite", "--role", "maintainer").stdout.strip()
        assert link.startswith(f"{str(http.base_url).rstrip('/')}/join/")
        http.get(link)
        token = {"csrfmiddlewaretoken": http.cookies["csrftoken"]}
        http.post(link, data=NEW | token | {"username": "cy"})
    cli("token", "create", "ci", "--upload-only", "--repo", "shop", "--days", "30")
    assert "Nobody is named" in cli("token", "hand-over", "ci", "di", status=2).stderr
    cli("token", "hand-over", "ci", "cy")
    assert re.search(r"owned by cy\s+made \S+\s+expires \S+\s+works", cli("token", "list").stdout)
