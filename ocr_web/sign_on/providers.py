"""Describe a configured sign-on provider. `settings` imports this, so it imports no models."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

OIDC, GITHUB, GITLAB = "oidc", "github", "gitlab"
KINDS = {OIDC: "OpenID Connect", GITHUB: "GitHub", GITLAB: "GitLab"}
GITHUB_COM, GITLAB_COM = "https://github.com", "https://gitlab.com"
MAX_URL_CHARS = 190


@dataclass(frozen=True)
class Provider:
    """One provider, as the environment variables configure it."""

    kind: str
    name: str
    url: str
    client_id: str
    secret: str = field(repr=False)
    scopes: tuple[str, ...] = ()
    """Empty for the usual ones."""
    groups_claim: str = "groups"

    @property
    def id(self) -> str:
        """The key under which this provider's logins and rules are stored: "KIND URL".

        It includes the URL, because user 1 on another server is a different person.
        """
        return f"{self.kind} {self.url}"

    def spelling_of(self, group: str) -> str:
        """Normalise a group's name. GitHub and GitLab ignore letter case, and OpenID may not."""
        return group if self.kind == OIDC else group.lower()


class ProviderKey(NamedTuple):
    """The two parts of a `Provider.id`, which may be of a provider that is no longer configured."""

    kind: str
    url: str

    @classmethod
    def parse(cls, provider_id: str) -> "ProviderKey":
        kind, _space, url = provider_id.partition(" ")
        return cls(kind, url)


def is_protected(url: str) -> bool:
    """Return whether the URL is safe from eavesdropping: it uses HTTPS, or is on this machine."""
    parts = urlsplit(url)
    if parts.scheme != "http":
        return parts.scheme == "https" and bool(parts.hostname)
    try:
        return ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return parts.hostname == "localhost"
