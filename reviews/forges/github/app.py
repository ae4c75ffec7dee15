"""The calls that a GitHub App makes as itself, before it has an installation token."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from reviews.forges.github.client import GitHub, app_headers
from reviews.gateways.http import ServiceError, reads_answers


@dataclass(frozen=True)
class Keys:
    """The credentials that GitHub issues for a newly created App."""

    app_id: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)
    """Empty for an App with no webhook."""


@dataclass(frozen=True)
class Installation:
    """An installation of the App, and the account that it is on."""

    id: str
    account: str


class GitHubApp(GitHub):
    """Calls GitHub as the App itself. Without a key and an App ID, only `convert` works."""

    def _headers(self) -> dict[str, str]:
        return app_headers(self.app_id, self.secret) if self.app_id else super()._headers()

    @reads_answers
    def convert(self, code: str) -> Keys:
        """Exchange the one-time code that GitHub gave for a manifest for the new App's keys."""
        if not re.fullmatch(r"[\w-]{1,200}", code, re.ASCII):
            raise ServiceError("GitHub sent no usable code.", 400)
        made = self.call("POST", f"/app-manifests/{code}/conversions")
        return Keys(str(int(made["id"])), made["pem"].strip(), made.get("webhook_secret") or "")

    @reads_answers
    def install_url(self) -> str:
        """The page where an admin installs the App. Only its path is taken from GitHub."""
        path = urlsplit(self.call("GET", "/app")["html_url"]).path.strip("/")
        return f"{self.web_url}/{path}/installations/new"

    @reads_answers
    def own_installation(self, id: str = "") -> Installation | None:
        """The installation on the App's own account. If an id is given, it must be that one.

        Once an App is made public, strangers can install it too.
        """
        if id and not re.fullmatch(r"[0-9]{1,20}", id):
            raise ServiceError("The installation ID is a number.", 400)
        owner = self.call("GET", "/app")["owner"]["id"]
        path = "/app/installations"
        for one in [self.call("GET", f"{path}/{id}")] if id else self.items(path):
            if (account := one["account"] or {}).get("id") == owner:
                return Installation(str(int(one["id"])), account["login"])
        if id:
            raise ServiceError("That installation is not on the account that owns the App.", 403)
        return None
