"""Call Gitea or Forgejo."""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import count
from typing import Any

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
    with_login,
)
from reviews.gateways.http import ServiceError, reads_answers

_REQUEST_KEYS = (
    *("number", "state", "title", "body", "html_url"),
    *("merge_base", "merge_commit_sha", "merged_at", "updated_at"),
)
_REVIEW_KEYS = "id", "state", "dismissed", "body", "commit_id", "submitted_at", "html_url"
_COMMENT_KEYS = "id", "body", "html_url", "created_at", "updated_at", "original_author"
_PLACE_KEYS = "path", "position", "original_position", "diff_hunk"
# The list of reviews also holds drafts, and requests for a review.
_UNSAID = "PENDING", "REQUEST_REVIEW"


class Gitea(Forge):
    """The API client for Gitea and Forgejo."""

    def __init__(self, base_url: str, secret: str) -> None:
        headers = {"Authorization": f"token {secret}"} if secret else {}
        self.secret, self.web_url = secret, base_url.removesuffix("/api/v1")
        super().__init__("Gitea", f"{self.web_url}/api/v1", lambda: headers)

    def pages(self, path: str, key: str = "", **params: object) -> Iterator[list[Json]]:
        """Yield each page of a list.

        Pages are counted against the total, since some lists have no link to the next page and the
        server caps `limit`. A list with no total is not paginated.
        """
        seen = 0
        for number in count(1):
            response = self.send("GET", path, None, params | {"page": number, "limit": 50})
            # Some empty lists come as null.
            items = [] if response.content.strip() == b"null" else self.listed(response, key)
            yield items
            seen += len(items)
            if not items or seen >= int(response.headers.get("X-Total-Count", 0)):
                return

    @reads_answers
    def check(self, project: str = "") -> str:
        if project:
            return f"{self.call('GET', f'/repos/{project}')['full_name']} can be read."
        return f"Signed in as {self.call('GET', '/user')['login']}."

    @reads_answers
    def projects(self, owner: str = "") -> list[Project]:
        found = (
            self.owned_by(owner, "/orgs/{}/repos", "/users/{}/repos")
            if owner
            else self.items("/user/repos")
        )
        return [
            self.project(
                r["full_name"],
                r.get("id"),
                # In an organisation that is not public, `private` may be false all the same.
                private=bool(r.get("private"))
                or (r.get("owner") or {}).get("visibility", "public") != "public",
                **only(r, "archived", "fork", "empty"),
            )
            for r in found
        ]

    @reads_answers
    def request(self, project: str, number: int) -> Json:
        return _trimmed(self.call("GET", f"/repos/{project}/pulls/{number}"))

    @reads_answers
    def requests_since(self, project: str, since: datetime | None) -> Iterator[Activity]:
        pages = self.about_requests(project, "pulls", state="all", sort="recentupdate")
        for fresh, reached in newer_than(since, pages):
            # `review_comments` counts reviews. It is left out when there are none.
            spoken = {r["number"] for r in fresh if r.get("comments") or r.get("review_comments")}
            yield Activity([*map(_trimmed, fresh)], {r["number"] for r in fresh}, spoken, reached)

    @reads_answers
    def conversation_since(self, project: str, since: datetime) -> Iterator[Activity]:
        # The list is in the order of creation, so no time is reached before its end.
        pages = self.about_requests(project, "issues/comments", since=stamp(since))
        said = [comment for page in pages for comment in page]
        urls = filter(None, (comment["pull_request_url"] for comment in said))
        numbers = {int(url.rsplit("/", 1)[1]) for url in urls}
        yield Activity([], numbers, numbers, max(map(time_of, said), default=None))

    def about_requests(self, project: str, path: str, **params: Any) -> Iterator[list[Json]]:
        """Yield the pages of a list about pull requests.

        Gitea answers 404 for an empty repository, a mirror, or one with pull requests switched off.
        That counts as an empty list.
        """
        try:
            yield from self.pages(f"/repos/{project}/{path}", **params)
        except ServiceError as error:
            if error.status != 404:
                raise
            repo = self.call("GET", f"/repos/{project}")
            if repo["has_pull_requests"] and not (repo["empty"] or repo["mirror"]):
                raise

    @reads_answers
    def threads(self, project: str, number: int, url: str, head: str = "") -> Json:
        return self.discussion(project, number, with_reactions=True)

    def discussion(self, project: str, number: int, with_reactions: bool = False) -> Json:
        """Fetch a pull request's reviews and conversation. Reactions cost one call per thread."""
        root = f"/repos/{project}"
        reviews = []
        for review in self.items(path := f"{root}/pulls/{number}/reviews"):
            if review["state"] not in _UNSAID:
                has_any = review["comments_count"]
                said = self.call("GET", f"{path}/{review['id']}/comments") if has_any else []
                comments = [self._line_comment(root, review, one, with_reactions) for one in said]
                comments.sort(key=lambda comment: comment["id"])
                reviews.append(with_login(review, *_REVIEW_KEYS) | {"comments": comments})
        # This list is not paginated.
        conversation = self.call("GET", f"{root}/issues/{number}/comments")
        return {
            "gitea_pull_number": number,
            "reviews": reviews,
            "conversation": [with_login(comment, *_COMMENT_KEYS) for comment in conversation],
        }

    def _line_comment(self, root: str, review: Json, comment: Json, with_reactions: bool) -> Json:
        # What others add to a review is a reply, and a reaction to a reply is no verdict.
        is_reply = with_login(comment) != with_login(review)
        path = f"{root}/issues/comments/{comment['id']}/reactions"
        given = self.items_if_there(path) if with_reactions and not is_reply else []
        return with_login(comment, *_COMMENT_KEYS, *_PLACE_KEYS) | {
            "resolved": bool(comment["resolver"]),
            "reactions": [with_login(reaction, "content") for reaction in given],
        }

    def archives(self, project: str, names: Collection[str], since: datetime) -> list[CiArchive]:
        said = "CI artifacts are not read from Gitea. Upload the report from the CI job instead."
        raise ServiceError(said, 400)

    @reads_answers
    def propose(self, project: str, branch: str, base: str, title: str, body: str) -> str:
        path, text = f"/repos/{project}/pulls", {"title": title, "body": body}
        # The route that finds a pull request by its branches may return a closed one.
        for found in self.items(path, state="open"):
            ours, target = found["head"], found["base"]
            if (ours["ref"], ours["repo_id"], target["ref"]) == (branch, target["repo_id"], base):
                return str(self.call("PATCH", f"{path}/{found['number']}", text)["html_url"])
        return str(self.call("POST", path, text | {"head": branch, "base": base})["html_url"])


def _trimmed(request: Json) -> Json:
    head = request.get("head") or {}
    # Once the branch is deleted, `ref` is the pull request's ref, and only `label` has the name.
    return with_login(request, *_REQUEST_KEYS) | {"head": only(head, "label", "sha")}
