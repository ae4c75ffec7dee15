"""The client for Jira's REST API."""

import re
from base64 import b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

from reviews.domain.connections import checked_url, is_atlassian_gateway
from reviews.gateways.http import Http, ServiceError, reads_answers

MAX_SUMMARY_CHARS = 255
_SCOPED_TOKENS = (
    "A token with scopes needs the URL https://api.atlassian.com/ex/jira/CLOUD_ID, "
    "and the scopes read:jira-user, read:jira-work and write:jira-work."
)


class Issue(NamedTuple):
    """The fields of a Jira ticket that ocr-web shows."""

    summary: str
    status: str


class Jira(Http):
    """Calls Jira Cloud with an e-mail address and a token, or Data Center with a token alone."""

    def __init__(self, base_url: str, token: str, email: str = "") -> None:
        basic = b64encode(f"{email}:{token}".encode()).decode()
        headers = {"Authorization": f"Basic {basic}" if email else f"Bearer {token}"}
        self.is_cloud = bool(email) or is_atlassian_gateway(base_url)
        version = 3 if self.is_cloud else 2
        super().__init__("Jira", f"{base_url}/rest/api/{version}", lambda: headers)

    @reads_answers
    def site_url(self) -> str:
        """Fetch the URL at which people open this Jira."""
        return checked_url(self.call("GET", "/serverInfo")["baseUrl"])

    @reads_answers
    def check(self, projects: Sequence[str]) -> str:
        try:
            name = self.call("GET", "/myself")["displayName"]
        except ServiceError as error:
            if error.status != 401 or not self.is_cloud:
                raise
            raise ServiceError(f"{error} {_SCOPED_TOKENS}", error.status) from error
        keys = [self.call("GET", f"/project/{key}")["key"] for key in projects]
        return f"Signed in as {name}, who can see {', '.join(keys)}."

    @reads_answers
    def issue(self, key: str) -> Issue:
        fields = self.call("GET", f"/issue/{key}", fields="summary,status")["fields"]
        return Issue(str(fields["summary"]), str(fields["status"]["name"]))

    def link(self, key: str, url: str, summary: str, is_resolved: bool) -> None:
        """Create or update the ticket's remote link to ocr-web.

        Jira clears any field that an update leaves out, so every field is sent.
        """
        about = {
            "url": url,
            "title": f"Code review: {summary}",
            "status": {"resolved": is_resolved},
        }
        body = {"globalId": f"ocr-web={key}", "relationship": "reviewed in", "object": about}
        body["application"] = {"type": "ocr-web", "name": "ocr-web"}
        self.send("POST", f"/issue/{key}/remotelink", body, repeatable=True)

    @reads_answers
    def move(self, key: str, status: str) -> None:
        """Move a ticket to a status.

        The transition is looked up, as it depends on the present one.
        """
        path = f"/issue/{key}/transitions"
        offered = self.call("GET", path)["transitions"]
        for transition in offered:
            if status.casefold() in (
                n.casefold() for n in (transition["to"]["name"], transition["name"])
            ):
                self.send("POST", path, {"transition": {"id": transition["id"]}})
                return
        names = ", ".join(transition["to"]["name"] for transition in offered) or "nothing"
        raise ServiceError(f"{key} cannot move to {status}. It can move to {names}.", 400)

    @reads_answers
    def marked(self, project: str, mark: str) -> str:
        """The key of a ticket whose description has this word, if there is one."""
        query = f'project = "{project}" AND description ~ "{mark}"'
        path = "/search/jql" if self.is_cloud else "/search"
        issues = self.call("GET", path, jql=query, fields="summary", maxResults=1)["issues"]
        return str(issues[0]["key"]) if issues else ""

    @reads_answers
    def create(self, project: str, kind: str, summary: str, paragraphs: Sequence[str]) -> str:
        fields = {
            "project": {"key": project},
            "issuetype": {"name": kind},
            "summary": " ".join(summary.split())[:MAX_SUMMARY_CHARS],
            "description": self._plain_text([text for text in paragraphs if text]),
        }
        return str(self.call("POST", "/issue", {"fields": fields})["key"])

    def _plain_text(self, paragraphs: Sequence[str]) -> Any:
        if not self.is_cloud:
            # Data Center reads wiki markup, in which a finding could mention people or embed files.
            text = re.sub(r"(?i)\{(?=noformat)", "{ ", "\n\n".join(paragraphs))
            return f"{{noformat}}\n{text}\n{{noformat}}"
        nodes = [
            {"type": "paragraph", "content": [{"type": "text", "text": p}]} for p in paragraphs
        ]
        return {"type": "doc", "version": 1, "content": nodes}
