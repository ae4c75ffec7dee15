"""The client for Sentry's API, hosted or self-hosted. `formats.sentry` parses what it returns."""

from typing import Any
from urllib.parse import quote

from reviews.gateways.http import Http, reads_answers


class Sentry(Http):
    """The client for one organisation on Sentry's REST API."""

    def __init__(self, base_url: str, token: str, organization: str, installation: str = ""):
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__("Sentry", f"{base_url.removesuffix('/api/0')}/api/0", lambda: headers)
        self.home, self.installation = f"/organizations/{organization}", installation

    def check(self) -> str:
        return f"The organization has {len(self.items(f'{self.home}/projects/'))} projects."

    @reads_answers
    def event(self, kind: str, id: str) -> Any:
        """Fetch an event by its ID.

        For an issue's ID or short ID, fetch the issue's latest event.
        """
        if kind == "event":
            return self.call("GET", f"{self.home}/eventids/{quote(id, safe='')}/")["event"]
        if kind == "short":
            id = str(self.call("GET", f"{self.home}/shortids/{quote(id, safe='')}/")["groupId"])
        return self.call("GET", f"{self.home}/issues/{quote(id, safe='')}/events/latest/")

    def link(self, issue_id: str, url: str, project: str, identifier: str) -> None:
        """Creates the issue's one link from this integration, or updates it."""
        body = {
            "issueId": int(issue_id),
            "webUrl": url,
            "project": project,
            "identifier": identifier,
        }
        path = f"/sentry-app-installations/{self.installation}/external-issues/"
        self.send("POST", path, body, repeatable=True)
