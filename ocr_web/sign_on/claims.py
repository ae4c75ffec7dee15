"""Build an `Identity` from a provider's responses, without trusting their shape or size."""

from collections.abc import Iterable, Mapping
from typing import Any

from ocr_web.sign_on.providers import Provider
from ocr_web.sign_on.records import Identity
from reviews.domain.fields import storable

MAX_CHARS = 255


def from_openid(provider: Provider, id_token: dict[str, Any], userinfo: dict[str, Any]) -> Identity:
    """Read an OpenID identity. Both responses are used, since providers put claims in either."""
    if not isinstance(subject := id_token["sub"], str) or userinfo["sub"] != subject:
        raise ValueError("the ID token and the user info are about different people")
    claims = id_token | userinfo
    # An address counts only if the answer that gives it also says that it is verified.
    emails = [
        answer.get("email")
        for answer in (userinfo, id_token)
        if answer.get("email_verified") is True or answer.get("email_verified") == "true"
    ]
    names = _texts(map(claims.get, ("preferred_username", "nickname", "email", "name")))
    groups = _claim(claims, provider.groups_claim)
    groups = groups if isinstance(groups, list) else [groups]
    return _identity(provider, subject, names, emails, groups)


def from_github(
    provider: Provider,
    user: dict[str, Any],
    emails: Iterable[str],
    organisations: list[dict[str, Any]],
    teams: list[dict[str, Any]],
) -> Identity:
    groups = [organisation["login"] for organisation in organisations]
    groups += [f"{team['organization']['login']}/{team['slug']}" for team in teams]
    return _identity(provider, str(int(user["id"])), _texts([user["login"]]), emails, groups)


def _claim(claims: Mapping[str, Any], name: str) -> object:
    """Look up a claim. A dotted name such as `realm_access.roles` can name a nested claim."""
    if name in claims:
        return claims[name]
    first, _dot, rest = name.partition(".")
    return _claim(claims[first], rest) if isinstance(claims.get(first), dict) else None


def _identity(
    provider: Provider,
    subject: str,
    names: list[str],
    emails: Iterable[object],
    groups: Iterable[object],
) -> Identity:
    if not _texts([subject]):
        raise ValueError("the person's id is empty, too long or not text")
    # Only ASCII is folded, because some other letters have an ASCII one as their lower case.
    addresses = {text.encode().lower().decode() for text in _texts(emails) if "@" in text}
    return Identity(
        provider.id,
        subject,
        next(iter(names), ""),
        tuple(sorted(addresses)),
        tuple(sorted(set(map(provider.spelling_of, _texts(groups))))),
    )


def _texts(values: Iterable[object]) -> list[str]:
    """Keep the strings that can be stored whole. A truncated one could match someone else's."""
    return [
        v for v in values if isinstance(v, str) and 0 < len(v) <= MAX_CHARS and storable(v) == v
    ]
