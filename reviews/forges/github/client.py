"""Call GitHub, with a token or as a GitHub App."""

import re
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
    is_glob,
    is_named,
    newer_than,
    only,
    stamp,
    time_of,
    with_login,
)
from reviews.forges.github.outline import Graph, Outline
from reviews.gateways.http import Http, ServiceError, reads_answers

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_REQUEST_KEYS = (
    *("number", "state", "title", "body", "html_url"),
    *("merge_commit_sha", "merged_at", "updated_at"),
)
_POST_KEYS = "id", "node_id", "body", "html_url", "author_association"
_REVIEW_KEYS = *_POST_KEYS, "state", "commit_id", "submitted_at", "pull_request_url"
_NOTE_KEYS = *_POST_KEYS, "created_at", "updated_at", "issue_url", "reactions"
_RUN_KEYS = "id", "name", "head_sha", "html_url", "started_at", "completed_at"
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
    """Build the headers for a call that an App makes as itself, and not as an installation."""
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
    """The API client for GitHub and GitHub Enterprise Server."""

    def __init__(self, base_url: str, secret: str, app_id: str = "", installation_id: str = ""):
        """`secret` is a token, or the App's private key."""
        super().__init__("GitHub", api_url(base_url), self._headers)
        self.secret, self.app_id, self.installation_id = secret, app_id, installation_id
        self.web_url = _web_url(self.base_url)
        self._token, self._token_ends = "", 0.0
        self.graph = Graph("GitHub", self.base_url.removesuffix("/v3"), self._headers)
        self._without_checks: set[str] = set()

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
            # The list does not say which pull requests have reviews or comments, so any may.
            numbers = {request["number"] for request in fresh}
            yield Activity([*map(_trimmed, fresh)], numbers, numbers, reached)

    @reads_answers
    def comments_since(self, project: str, since: datetime | None) -> Iterator[Activity]:
        yield from self._changed(f"/repos/{project}/pulls/comments", "pull_request_url", since)

    @reads_answers
    def conversation_since(self, project: str, since: datetime) -> Iterator[Activity]:
        try:
            # Only its page's URL tells a pull request's comment from an issue's.
            yield from self._changed(f"/repos/{project}/issues/comments", "html_url", since)
        except ServiceError as error:
            # With issues switched off, edits are found when a pull request is next fetched.
            if error.status not in (403, 404, 410):
                raise

    def _changed(self, path: str, address: str, since: datetime | None) -> Iterator[Activity]:
        # Query again from the last timestamp instead of asking for the next page, so that nothing
        # is skipped when edits reorder the list.
        while True:
            order = {"sort": "updated", "direction": "asc", "since": stamp(since)}
            for page in self.pages(path, "", **order):
                found = (re.search(r"/pulls?/(\d{1,9})(?:#|$)", item[address]) for item in page)
                numbers = {int(number[1]) for number in found if number}
                last = time_of(page[-1]) if page else None
                yield Activity([], numbers, numbers, last)
                if last and len(page) == 100 and (not since or last - since > timedelta(seconds=1)):
                    since = last - timedelta(seconds=1)
                    break
            else:
                return

    @reads_answers
    def threads(self, project: str, number: int, url: str, head: str = "") -> Json:
        root, path = f"/repos/{project}", f"/repos/{project}/pulls/{number}"
        # GraphQL takes no call without a token.
        known = self.graph.outline(project, number) if self.secret else Outline()
        comments = self.items(f"{path}/comments") if known.has_threads else []
        reviews = self.items(f"{path}/reviews") if known.has_reviews else []
        notes = self.items(f"{root}/issues/{number}/comments") if known.has_conversation else []
        snapshot: Json = {
            "pull_request_number": number,
            "review_comments": [self._line_comment(root, one, known) for one in comments],
            "reviews": [with_login(r, *_REVIEW_KEYS) for r in reviews if r["state"] != "PENDING"],
            "issue_comments": [with_login(note, *_NOTE_KEYS) for note in notes],
        }
        if any("#diff-" in (post.get("body") or "") for post in (*reviews, *notes)):
            snapshot["files"] = self._files(path)
        if runs := self._annotated_runs(root, known.head or head):
            snapshot["check_runs"] = runs
        return snapshot

    def _line_comment(self, root: str, comment: Json, known: Outline) -> Json:
        comment = with_login(comment, *(key for key in comment if key != "_links"))
        if not comment.get("in_reply_to_id"):
            comment["resolved"] = known.resolved.get(str(comment["id"]))
            totals = comment.get("reactions") or {}
            if totals.get("+1") or totals.get("-1"):
                given = self.items_if_there(f"{root}/pulls/comments/{comment['id']}/reactions")
                comment["reactors"] = [with_login(reaction, "content") for reaction in given]
        return comment

    def _files(self, request: str) -> list[str]:
        try:
            return [file["filename"] for page in self.pages(f"{request}/files") for file in page]
        except ServiceError as error:
            # The diff is too large to be listed. That costs some paths, and no finding.
            if error.status not in (413, 422):
                raise
        return []

    def _annotated_runs(self, root: str, head: str) -> list[Json]:
        """Fetch a commit's check runs with their annotations.

        If the token lacks the Checks permission, there are none, and the call is not tried again.
        """
        if not head or root in self._without_checks:
            return []
        try:
            return [
                only(run, *_RUN_KEYS)
                | {"app": only(run.get("app") or {}, "slug")}
                | {"annotations": self.items(f"{root}/check-runs/{run['id']}/annotations")}
                for run in self.items(f"{root}/commits/{head}/check-runs", "check_runs")
                if run["output"]["annotations_count"]
            ]
        except ServiceError as error:
            if error.status == 403:
                self._without_checks.add(root)
            # 404 and 422 mean that the commit is gone.
            elif error.status not in (404, 422):
                raise
        return []

    @reads_answers
    def archives(self, project: str, names: Collection[str], since: datetime) -> list[CiArchive]:
        found, path = [], f"/repos/{project}/actions/artifacts"
        # GitHub filters only by a whole name.
        for name in [None] if any(map(is_glob, names)) else dict.fromkeys(names):
            for page in self.pages(path, "artifacts", name=name):
                recent = [item for item in page if time_of(item, "created_at") >= since]
                for item in recent:
                    if not item["expired"] and (name or is_named(item["name"], names)):
                        run = item.get("workflow_run") or {}
                        where = run.get("head_sha") or "", run.get("head_branch") or ""
                        load = partial(self._archive, project, item["id"], run)
                        found.append(CiArchive(item["id"], name or item["name"], *where, load))
                if not recent:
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
    """Keep only the needed fields of a pull request. The full object is ten times larger."""
    return only(request, *_REQUEST_KEYS) | {
        "head": only(request.get("head") or {}, "ref", "sha"),
        "user": only(request.get("user") or {}, "login"),
    }
