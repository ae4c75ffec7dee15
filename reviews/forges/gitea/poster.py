"""Post the bot's reviews to Gitea or Forgejo."""

from collections.abc import Sequence

from reviews.domain.findings.threads import CommentKind, CommentRecord
from reviews.forges.api_poster import (
    ApiPoster,
    author_of,
    is_login,
    issue_of,
    needs,
    own_id,
    read_comments,
    unless,
)
from reviews.forges.client import Json
from reviews.forges.gitea import access, reader
from reviews.forges.gitea.client import Gitea
from reviews.forges.posting import CHECK_NAME, Check, CheckState, Issue, LineComment, LiveRequest
from reviews.forges.spec import OWN_MARK
from reviews.gateways.http import ServiceError

_STATES = {
    CheckState.PENDING: "pending",
    CheckState.PASSED: "success",
    CheckState.FAILED: "failure",
    CheckState.ERROR: "error",
}


class GiteaPoster(ApiPoster[Gitea]):
    _can_resolve = True

    @property
    def _root(self) -> str:
        return f"/repos/{self.project}"

    @needs("the scope read:user")
    def login(self) -> str:
        self._login = self._login or author_of(self.client.call("GET", "/user")["login"])
        return self._login

    @needs("the scope read:repository")
    def open_requests(self) -> list[LiveRequest]:
        pages = self.client.about_requests(self.project, "pulls", state="open", sort="oldest")
        return [_live(request) for page in pages for request in page]

    @needs("the scope read:repository")
    def request(self, number: int) -> LiveRequest:
        return _live(self.client.call("GET", f"{self._root}/pulls/{number}"))

    @needs("the scopes read:repository and read:issue")
    def comments(self, number: int) -> list[CommentRecord]:
        return read_comments(reader, self.client.discussion(self.project, number))

    @needs("the scopes read:repository and read:organization")
    def may_write(self, login: str) -> bool:
        return is_login(login) and access.may_write(self.client, self.project, login)

    @needs("the scope read:issue")
    def issue(self, number: int) -> Issue | None:
        with unless(403, 404):
            return issue_of(self.client.call("GET", f"{self._root}/issues/{number}"), number)
        return None

    @needs("the scope write:repository")
    def post_review(self, request: LiveRequest, body: str, comments: Sequence[LineComment]) -> None:
        if not body and not comments:
            return
        path = f"{self._root}/pulls/{request.number}/reviews"
        self._drop_unfinished(path)
        placed = [{"path": c.path, "new_position": c.last, "body": c.body} for c in comments]
        review = {"event": "COMMENT", "commit_id": request.head, "body": body, "comments": placed}
        self.add(path, review)

    def _drop_unfinished(self, path: str) -> None:
        """Delete a draft review that a failed call left, since the next review would publish it."""
        for review in self.client.items(path):
            is_draft = review["state"] == "PENDING" and review["comments_count"]
            # An admin's token is shown everyone's drafts.
            if is_draft and author_of((review["user"] or {}).get("login", "")) == self.login():
                drafted = self.client.call("GET", f"{path}/{review['id']}/comments")
                if not all(comment["body"].startswith(OWN_MARK) for comment in drafted):
                    said = (
                        f"{self.login()} has an unfinished review here, which Gitea would publish"
                        " with the bot's. Submit it, or give the bot an account of its own."
                    )
                    raise ServiceError(said, 409)
                self.remove(f"{path}/{review['id']}")

    @needs("the scope write:issue")
    def say(self, number: int, body: str) -> None:
        self.add(f"{self._root}/issues/{number}/comments", {"body": body})

    @needs("the scope write:issue")
    def edit(self, number: int, comment: CommentRecord, body: str) -> None:
        self.change("PATCH", self._path_of(comment), {"body": body})

    @needs("the scope write:issue")
    def delete(self, number: int, comment: CommentRecord) -> None:
        self.remove(self._path_of(comment))

    def _path_of(self, comment: CommentRecord) -> str:
        if comment.kind == CommentKind.REVIEW:
            raise ServiceError("Gitea's API cannot change the body of a review.", 400)
        return f"{self._root}/issues/comments/{own_id(comment)}"

    @needs("the scope write:repository")
    def resolve(self, number: int, comment: CommentRecord, is_resolved: bool = True) -> bool:
        if comment.kind != CommentKind.INLINE or not self._can_resolve:
            return False
        path = f"{self._root}/pulls/comments/{comment.thread_id}"
        # Gitea 1.25 has no such route.
        with unless(403, 404, 405):
            self.change("POST", f"{path}/{'resolve' if is_resolved else 'unresolve'}")
            return True
        self._can_resolve = False
        return False

    @needs("the scope write:repository, and write access to the repository")
    def set_check(self, request: LiveRequest, check: Check) -> None:
        status = {"context": CHECK_NAME, "state": _STATES[check.state]}
        status |= {"description": check.description, "target_url": check.url}
        self.change("POST", f"{self._root}/statuses/{request.head}", status)


def _live(request: Json) -> LiveRequest:
    head, base = request["head"], request["base"]
    return LiveRequest(
        number=request["number"],
        is_open=request["state"] == "open",
        is_draft=bool(request.get("draft")),
        # A pull request made by pushing to `refs/for/` has no branch, and needs only read access.
        is_fork=head["repo_id"] != base["repo_id"] or not head["label"],
        title=request["title"],
        description=request["body"],
        author=author_of((request["user"] or {}).get("login", "")),
        url=request["html_url"],
        head=head["sha"],
        branch=head["label"],
        base_branch=base["ref"],
        updated_at=request["updated_at"],
    )
