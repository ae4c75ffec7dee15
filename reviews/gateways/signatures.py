"""Verify the signatures of incoming webhooks. Each function takes the body's raw bytes."""

import hmac
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping

MAX_AGE_SECONDS = 300


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode(errors="replace"))


def _hex(secret: str, body: bytes) -> str:
    return hmac.new(secret.encode(), body, "sha256").hexdigest()


def from_github(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    return _same(f"sha256={_hex(secret, body)}", headers.get("X-Hub-Signature-256", ""))


def from_gitea(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Verify a Gitea webhook. Gitea sends both its own signature and GitHub's, and either is
    enough.
    """
    is_own = _same(_hex(secret, body), headers.get("X-Gitea-Signature", ""))
    return is_own or from_github(secret, headers, body)


def from_gitlab(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Verify a GitLab webhook.

    A secret that starts with `whsec_` is a signing key. GitLab sends any other secret in a header.
    """
    if not secret.startswith("whsec_"):
        return _same(secret, headers.get("X-Gitlab-Token", ""))
    sent = headers.get("Webhook-Timestamp", "")
    try:
        key, age = b64decode(secret.removeprefix("whsec_")), abs(time.time() - int(sent[:12]))
    except ValueError:
        return False
    signed = f"{headers.get('Webhook-Id', '')}.{sent}.".encode() + body
    wanted = "v1," + b64encode(hmac.digest(key, signed, "sha256")).decode()
    given = headers.get("Webhook-Signature", "").split()
    return age <= MAX_AGE_SECONDS and any(_same(wanted, signature) for signature in given)


def from_sentry(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    given = headers.get("Sentry-Hook-Signature") or headers.get("Sentry-App-Signature", "")
    return _same(_hex(secret, body), given)
