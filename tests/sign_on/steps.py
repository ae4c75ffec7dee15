"""What a person and an admin do, with Django's test client in place of a browser."""

import re
from html import unescape

from django.contrib.auth import get_user
from django.test import Client

from ocr_web.sign_on.models import Options


def person(name="ada", groups=(), **claims):
    said = {"sub": f"id-{name}", "preferred_username": name, "groups": list(groups)}
    return said | {"email": f"{name}@example.com", "email_verified": True} | claims


def choose(**options):
    Options.objects.update_or_create(pk=1, defaults=options)


def address_in(html):
    return unescape(re.search(r'content="0; url=([^"]+)"', html)[1])


def leave(client, server, path="", **fields):
    """Press the provider's button. Gives the address that the browser moves on to."""
    return address_in(client.post(path or f"/login/{server.provider.kind}/", fields).text)


def log_in(server, who, client=None, path="", **fields):
    """Gives the answer to the callback, whose `client` is the person's browser."""
    client = client or Client()
    return client.get(server.approve(leave(client, server, path, **fields), who))


def link(server, who, client):
    log_in(server, who, client, f"/logins/{server.provider.kind}/link")
    return client.get("/logins").text


def user_of(answer):
    """Whom that browser is now logged in as, if anyone."""
    user = get_user(answer.client)
    return user if user.is_authenticated else None


def teams_of(user):
    return sorted(user.memberships.values_list("team__name", flat=True))
