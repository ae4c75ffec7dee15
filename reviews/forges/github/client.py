"""Call GitHub, with a token or as a GitHub App."""

import time
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import urlsplit

from reviews.forges.client import (
    Activity,
    CiArchive,
    Forge,
    Json,
    Project,
    newer_than,
    only,
    stamp,
    time_of,
)
from reviews.gateways.http import Http, RateLimited, ServiceError, reads_answers

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_REQUEST_KEYS = (
    *("number", "state", "title", "body", "html_url"),
    *("merge_commit_sha", "merged_at", "updated_at"),
)
# REST has no resolved flag.
_RESOLUTION = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { url } } } } } } }"""
# An installation's token lasts an hour.
_TOKEN_SECONDS = 50 * 60


def api_url(base_url: str) -> str:
    if urlsplit(base_url).hostname in ("github.com", "www.github.com", "api.github.com"):
        return "https://api.github.com"
    is_api = base_url.endswith("/api/v3") or urlsplit(base_url).netloc.startswith("api.")
    return base_url if is_api else f"{base_url}/api/v3"


def _web_url(api: str) -> str:
    is_server = api.endswith("/api/v3")
    return api.removesuffix("/api/v3") if is_server else api.replace("://api.", "://", 1)


def app_headers(app_id: str, private_key: str) -> dict[str, str]:
    """For calls that an App makes as itself, and not as one of its installations."""
    # Only a GitHub App needs this, and it brings much of `cryptography` with it.
    import jwt

    now = int(time.time())
    try:
        signed = jwt.encode(
            {"iss": app_id, "iat": now - 60, "exp": now + 540}, private_key, "RS256"
        )
    except (ValueError, TypeError, jwt.PyJWTError):
        raise ServiceError("The App's private key is not a PEM file.", 401) from None
    return _HEADERS | {"Authorization": f"Bearer {signed}"}


class GitHub(Forge):
    def __init__(self, base_url: str, secret: str, app_id: str = "", installation_id: str = ""):
        """`secret` is a token, or the App's private key."""
        super().__init__("GitHub", api_url(base_url), self._headers)
        self.secret, self.app_id, self.installation_id = secret, app_id, installation_id
        self.web_url = _web_url(self.base_url)
        self._token, self._token_ends = "", 0.0
        self.graph = Http("GitHub", self.base_url.removesuffix("/v3"), self._headers)

    def __exit__(self, *_: object) -> None:
        self.graph.client.close()
        self.client.close()

    @reads_answers
    def token(self) -> str:
        if not self.app_id:
            return self.secret
        if (now := time.time()) >= self._token_ends:
            headers = app_headers(self.app_id, self.secret)
            with Http("GitHub", self.base_url, lambda: headers) as app:
                path = f"/app/installations/{self.installation_id}/access_tokens"
                self._token, self._token_ends = (
                    app.call("POST", path)["token"],
                    now + _TOKEN_SECONDS,
                )
        return self._token

    def _headers(self) -> dict[str, str]:
        return _HEADERS | ({"Authorization": f"Bearer {self.token()}"} if self.secret else {})

    @reads_answers
    def check(self, project: str = "") -> str:
        if project:
            return f"{self.call('GET', f'/repos/{project}')['full_name']} can be read."
        if self.app_id:
            count = self.call("GET", "/installation/repositories")["total_count"]
            return f"The App is installed on {count} repositories."
        return f"Signed in as {self.call('GET', '/user')['login']}."

    @reads_answers
    def projects(self, owner: str = "") -> list[Project]:
        if self.app_id:
            found = self.items("/installation/repositories", "repositories")
            start = f"{owner.lower()}/" if owner else ""
            found = [r for r in found if r["full_name"].lower().startswith(start)]
        elif not owner:
            found = self.items("/user/repos")
        elif self.secret and self.call("GET", "/user")["login"].lower() == owner.lower():
            # The list under a user's name leaves out private repositories.
            found = self.items("/user/repos", affiliation="owner")
        else:
            found = self.owned_by(owner, "/orgs/{}/repos", "/users/{}/repos")
        return [
            self.project(
                r["full_name"],
                r.get("id"),
                empty=r.get("size") == 0,
                **only(r, "archived", "fork", "private"),
            )
            for r in found
        ]

    @reads_answers
    def request(self, project: str, number: int) -> Json:
        return _trimmed(self.call("GET", f"/repos/{project}/pulls/{number}"))

    @reads_answers
    def requests_since(self, project: str, since: datetime | None) -> Iterator[Activity]:
        # This list has no `since`.
        order = {"state": "all", "sort": "updated", "direction": "desc"}
        for fresh, reached in newer_than(since, self.pages(f"/repos/{project}/pulls", "", **order)):
            yield Activity([*map(_trimmed, fresh)], {r["number"] for r in fresh}, set(), reached)

    @reads_answers
    def comments_since(self, project: str, since: datetime | None) -> Iterator[Activity]:
        # Asking again from the last time, not for the next page, skips nothing when edits
        # reorder the list.
        while True:
            order = {"sort": "updated", "direction": "asc", "since": stamp(since)}
            for page in self.pages(f"/repos/{project}/pulls/comments", "", **order):
                numbers = {int(item["pull_request_url"].rsplit("/", 1)[1]) for item in page}
                last = time_of(page[-1]) if page else None
                yield Activity([], numbers, numbers, last)
                if last and len(page) == 100 and (not since or last - since > timedelta(seconds=1)):
                    since = last - timedelta(seconds=1)
                    break
            else:
                return

    @reads_answers
    def threads(self, project: str, number: int, url: str, head: str = "") -> Json:
        comments = self.items(f"/repos/{project}/pulls/{number}/comments")
        resolved = self._resolution(project, number) if comments else {}
        for comment in comments:
            comment.pop("_links", None)
            comment["user"] = only(comment.get("user") or {}, "login", "type")
            totals = comment.get("reactions") or {}
            if not comment.get("in_reply_to_id"):
                comment["resolved"] = resolved.get(str(comment["id"]))
                if totals.get("+1") or totals.get("-1"):
                    given = self.items(f"/repos/{project}/pulls/comments/{comment['id']}/reactions")
                    comment["reactors"] = [
                        {"content": r["content"], "user": only(r.get("user") or {}, "login")}
                        for r in given
                    ]
        return {"pull_request_number": number, "review_comments": comments}

    def _resolution(self, project: str, number: int) -> dict[str, bool]:
        """It decides no verdict, so a token that may not use GraphQL does without."""
        owner, name = project.split("/")
        variables: Json = {"owner": owner, "name": name, "number": number, "after": None}
        resolved: dict[str, bool] = {}
        while self.secret:
            try:
                answer = self.graph.call(
                    "POST", "/graphql", {"query": _RESOLUTION, "variables": variables}
                )
                threads = answer["data"]["repository"]["pullRequest"]["reviewThreads"]
            except RateLimited:
                raise
            except (ServiceError, KeyError, TypeError):
                break
            for thread in threads["nodes"]:
                for first in thread["comments"]["nodes"]:
                    resolved[first["url"].rpartition("_r")[2]] = thread["isResolved"]
            if not threads["pageInfo"]["hasNextPage"]:
                break
            variables["after"] = threads["pageInfo"]["endCursor"]
        return resolved

    @reads_answers
    def archives(self, project: str, names: Collection[str], since: datetime) -> list[CiArchive]:
        found = []
        for name in names:
            for page in self.pages(f"/repos/{project}/actions/artifacts", "artifacts", name=name):
                fresh = [a for a in page if not a["expired"] and time_of(a, "created_at") >= since]
                for item in fresh:
                    run = item.get("workflow_run") or {}
                    where = run.get("head_sha") or "", run.get("head_branch") or ""
                    load = partial(self._archive, project, item["id"], run)
                    found.append(CiArchive(item["id"], name, *where, load))
                if not fresh:
                    break
        return found

    @reads_answers
    def _archive(self, project: str, id: int, run: Json) -> tuple[bytes, int | None]:
        data = self.download(f"/repos/{project}/actions/artifacts/{id}/zip")
        # A run names its pull request only while that is open; a commit does so for good.
        sha = run.get("head_sha")
        requests = self.call("GET", f"/repos/{project}/commits/{sha}/pulls") if sha else []
        own = (r["number"] for r in requests if r["head"]["ref"] == run.get("head_branch"))
        return data, next(own, None)

    @reads_answers
    def propose(self, project: str, branch: str, base: str, title: str, body: str) -> str:
        path, text = f"/repos/{project}/pulls", {"title": title, "body": body}
        head = f"{project.split('/')[0]}:{branch}"
        if found := self.call("GET", path, head=head, base=base, state="open"):
            return str(self.call("PATCH", f"{path}/{found[0]['number']}", text)["html_url"])
        return str(self.call("POST", path, text | {"head": branch, "base": base})["html_url"])


def _trimmed(request: Json) -> Json:
    """The full object repeats both repositories, at ten times the size."""
    return only(request, *_REQUEST_KEYS) | {
        "head": only(request.get("head") or {}, "ref", "sha"),
        "user": only(request.get("user") or {}, "login"),
    }
