"""Post the bot's reviews to GitHub."""

import re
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
from reviews.forges.folding import FoldStep, LiveThread
from reviews.forges.github import folding, resolving, rest
from reviews.forges.github.app import GitHubApp
from reviews.forges.github.client import GitHub
from reviews.forges.posting import (
    CHECK_NAME,
    BadPosition,
    Check,
    CheckState,
    Issue,
    LineComment,
    LiveRequest,
)
from reviews.formats.threads.common import is_bot_type
from reviews.gateways.http import USUAL_WAIT_SECONDS, RateLimited, ServiceError

_READ, _WRITE = "the permission Pull requests: read", "the permission Pull requests: write"
_FOLD = "the permissions Pull requests: write and Contents: write"
_STATES = {
    CheckState.PENDING: "pending",
    CheckState.PASSED: "success",
    CheckState.FAILED: "failure",
    CheckState.ERROR: "error",
}
# A status's description may hold no character that takes four bytes.
_WIDE = re.compile("[\U00010000-\U0010ffff]")


class GitHubPoster(ApiPoster[GitHub]):
    # GitHub asks for a second between writes.
    write_gap_seconds = 1.0
    fold_steps = FoldStep.MINIMISE, FoldStep.RESOLVE
    _slug = ""

    @property
    def _root(self) -> str:
        return f"/repos/{self.project}"

    @needs("a person's token, or an App's ID and private key")
    def login(self) -> str:
        if not self._login and self.client.app_id:
            self._login = author_of(f"{self._app_slug()}[bot]", True)
        self._login = self._login or _author(self.client.call("GET", "/user"))
        return self._login

    def _app_slug(self) -> str:
        if not self._slug:
            with GitHubApp(self.client.base_url, self.client.secret, self.client.app_id) as app:
                self._slug = app.call("GET", "/app")["slug"]
        return self._slug

    @needs(_READ)
    def open_requests(self) -> list[LiveRequest]:
        order = {"state": "open", "sort": "created", "direction": "asc"}
        return [*map(_live, self.client.items(f"{self._root}/pulls", "", **order))]

    @needs(_READ)
    def request(self, number: int) -> LiveRequest:
        return _live(self.client.call("GET", f"{self._root}/pulls/{number}"))

    @needs(_READ)
    def comments(self, number: int) -> list[CommentRecord]:
        path = f"{self._root}/pulls/{number}"
        reviews = self.client.items(f"{path}/reviews")
        # An account is shown its own drafts too.
        drafts = {review["id"] for review in reviews if review["state"] == "PENDING"}
        listed = self.client.items(f"{path}/comments")
        placed = [one for one in listed if one.get("pull_request_review_id") not in drafts]
        resolved = self.client.graph.outline(self.project, number).resolved if placed else {}
        snapshot = {
            "pull_request_number": number,
            "review_comments": [one | {"resolved": resolved.get(str(one["id"]))} for one in placed],
            "reviews": reviews,
            "issue_comments": self.client.items(f"{self._root}/issues/{number}/comments"),
        }
        return read_comments(rest, snapshot)

    @needs("the permission Metadata: read, and write access to the repository")
    def may_write(self, login: str) -> bool:
        if not is_login(login):
            return False
        with unless(404):
            found = self.client.call("GET", f"{self._root}/collaborators/{login}/permission")
            # The role Maintain is given as `write`, and Triage as `read`.
            return found["permission"] in ("admin", "write")
        return False

    @needs("the permission Issues: read")
    def issue(self, number: int) -> Issue | None:
        with unless(403, 404, 410):
            found = self.client.call("GET", f"{self._root}/issues/{number}")
            # GitHub redirects to an issue that was moved, perhaps to a private repository.
            if found["repository_url"].lower().endswith(self._root.lower()):
                return issue_of(found, number)
        return None

    @needs(_WRITE)
    def post_review(self, request: LiveRequest, body: str, comments: Sequence[LineComment]) -> None:
        if not body and not comments:
            return
        review = {"event": "COMMENT", "commit_id": request.head, "body": body}
        try:
            path = f"{self._root}/pulls/{request.number}/reviews"
            self.add(path, review | {"comments": [*map(_placed, comments)]})
        except ServiceError as error:
            if error.status != 422:
                raise
            raise _explained(error, bool(comments)) from error

    @needs(_WRITE)
    def say(self, number: int, body: str) -> None:
        self.add(f"{self._root}/issues/{number}/comments", {"body": body})

    @needs(_WRITE)
    def edit(self, number: int, comment: CommentRecord, body: str) -> None:
        if comment.kind == CommentKind.REVIEW:
            path = f"{self._root}/pulls/{number}/reviews/{own_id(comment)}"
            self.change("PUT", path, {"body": body})
        else:
            self.change("PATCH", self._path_of(comment), {"body": body})

    @needs(_WRITE)
    def delete(self, number: int, comment: CommentRecord) -> None:
        if comment.kind == CommentKind.REVIEW:
            raise ServiceError("GitHub cannot delete a review that has been submitted.", 400)
        self.remove(self._path_of(comment))

    def _path_of(self, comment: CommentRecord) -> str:
        part = "pulls" if comment.kind == CommentKind.INLINE else "issues"
        return f"{self._root}/{part}/comments/{own_id(comment)}"

    @needs("the permission Contents: write")
    def resolve(self, number: int, comment: CommentRecord, is_resolved: bool = True) -> bool:
        if comment.kind != CommentKind.INLINE:
            return False
        graph = self.client.graph
        with unless(403, 404):
            if thread := resolving.find(graph, self.project, number, comment.thread_id):
                if thread["isResolved"] != is_resolved:
                    with self.pace():
                        resolving.set_resolved(graph, thread["id"], is_resolved)
                return True
        return False

    @needs(_READ)
    def threads(self, number: int) -> dict[str, LiveThread]:
        return {one.id: one for one in folding.threads(self.client.graph, self.project, number)}

    @needs(_READ)
    def thread_again(self, number: int, thread: LiveThread) -> LiveThread | None:
        with unless(404):
            found = folding.again(self.client.graph, thread)
            return found if found and found.id == thread.id else None
        return None

    @needs(_FOLD)
    def fold(self, number: int, thread: LiveThread, step: FoldStep) -> str:
        with self.pace():
            return folding.fold(self.client.graph, thread, step)

    @needs(_FOLD)
    def unfold(self, number: int, thread: LiveThread, step: FoldStep) -> None:
        with self.pace():
            folding.unfold(self.client.graph, thread, step)

    def set_check(self, request: LiveRequest, check: Check) -> None:
        """Show the result as a check run or, without an App, as a commit status."""
        (self._set_check_run if self.client.app_id else self._set_status)(request, check)

    @needs("the permission Commit statuses: write")
    def _set_status(self, request: LiveRequest, check: Check) -> None:
        status = {"context": CHECK_NAME, "state": _STATES[check.state]}
        status |= {"description": _WIDE.sub("\ufffd", check.description)}
        link = {"target_url": check.url} if check.url else {}
        self.change("POST", f"{self._root}/statuses/{request.head}", status | link)

    @needs("the permission Checks: write")
    def _set_check_run(self, request: LiveRequest, check: Check) -> None:
        run: Json = {"name": CHECK_NAME, "external_id": str(request.number)}
        run["output"] = {"title": check.description, "summary": check.description}
        run |= {"details_url": check.url} if check.url else {}
        if is_pending := check.state == CheckState.PENDING:
            run["status"] = "in_progress"
        else:
            # `neutral` would let the pull request be merged, so an error is a failure too.
            passed = check.state == CheckState.PASSED
            run |= {"status": "completed", "conclusion": "success" if passed else "failure"}
        path = f"{self._root}/commits/{request.head}/check-runs"
        runs = self.client.items(path, "check_runs", check_name=CHECK_NAME)
        own = (one for one in runs if (one["app"] or {}).get("slug") == self._app_slug())
        latest = max(own, key=lambda one: one["id"], default=None)
        # A run that has ended keeps its conclusion, so a further review gets a new one.
        if latest and not (is_pending and latest["status"] == "completed"):
            self.change("PATCH", f"{self._root}/check-runs/{latest['id']}", run)
        else:
            self.add(f"{self._root}/check-runs", run | {"head_sha": request.head})


def _author(user: Json | None) -> str:
    return author_of(user["login"], is_bot_type(user.get("type", ""))) if user else ""


def _live(request: Json) -> LiveRequest:
    head, base = request["head"], request["base"]
    return LiveRequest(
        number=request["number"],
        is_open=request["state"] == "open",
        is_draft=bool(request.get("draft")),
        # A fork that has been deleted is null.
        is_fork=(head["repo"] or {}).get("id") != base["repo"]["id"],
        title=request["title"],
        description=request["body"],
        author=_author(request["user"]),
        url=request["html_url"],
        head=head["sha"],
        branch=head["ref"],
        base_branch=base["ref"],
        updated_at=request["updated_at"],
    )


def _placed(comment: LineComment) -> Json:
    placed = {"path": comment.path, "body": comment.body, "line": comment.last, "side": "RIGHT"}
    start = {"start_line": comment.first, "start_side": "RIGHT"}
    return placed | start if comment.first < comment.last else placed


def _explained(error: ServiceError, has_comments: bool) -> ServiceError:
    """Turn GitHub's 422 for a review into a specific error, using its message.

    GitHub has many messages for a bad line, so that is assumed when no other cause matches.
    """
    said = str(error)
    if "submitted too quickly" in said:
        return RateLimited("GitHub", USUAL_WAIT_SECONDS)
    # The account has a draft of its own, or a forced push has removed the commit.
    if "one pending review" in said or "not part of the pull request" in said:
        return ServiceError(said, 409)
    return BadPosition(said, 422) if has_comments else ServiceError(said, 422)
