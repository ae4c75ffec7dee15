"""The providers that the operator has configured. The settings import this, so it stays light."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

OIDC, GITHUB, GITLAB = "oidc", "github", "gitlab"
KINDS = {OIDC: "OpenID Connect", GITHUB: "GitHub", GITLAB: "GitLab"}
GITHUB_COM, GITLAB_COM = "https://github.com", "https://gitlab.com"
MAX_URL_CHARS = 190


@dataclass(frozen=True)
class Provider:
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
        """What logins and rules are stored under.

        It holds the address, because user 1 of another server is another person.
        """
        return f"{self.kind} {self.url}"

    def spelling_of(self, group: str) -> str:
        """The forges ignore letter case. Elsewhere, `Admins` and `admins` may be two groups."""
        return group if self.kind == OIDC else group.lower()


def is_protected(url: str) -> bool:
    """Whether what is sent to this address is safe from others on the network."""
    parts = urlsplit(url)
    if parts.scheme != "http":
        return parts.scheme == "https" and bool(parts.hostname)
    try:
        return ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return parts.hostname == "localhost"
