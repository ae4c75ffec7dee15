"""Post the bot's reviews to GitLab."""

from collections.abc import Sequence
from urllib.parse import quote

from reviews.domain.findings.threads import CommentKind, CommentRecord
from reviews.forges.api_poster import ApiPoster, author_of, needs, own_id, read_comments, unless
from reviews.forges.client import Json
from reviews.forges.folding import Author, FoldStep, LiveThread
from reviews.forges.gitlab import pipelines, reader
from reviews.forges.gitlab.client import GitLab, root_of
from reviews.forges.posting import (
    CHECK_NAME,
    BadPosition,
    Check,
    CheckState,
    Issue,
    LineComment,
    LiveRequest,
)
from reviews.forges.spec import OWN_MARK
from reviews.formats.threads.common import author_fields
from reviews.gateways.http import ServiceError

_READ = "the scope read_api or api, and the role Reporter"
_WRITE = "the scope api, and the role Developer"
_DEVELOPER = 30
_STATES = {
    CheckState.PENDING: "running",
    CheckState.PASSED: "success",
    CheckState.FAILED: "failed",
    CheckState.ERROR: "failed",
}


class GitLabPoster(ApiPoster[GitLab]):
    # Each comment is a call of its own.
    batch_size = 25
    fold_steps = (FoldStep.RESOLVE,)

    @property
    def _root(self) -> str:
        return root_of(self.project)

    def _path(self, number: int) -> str:
        return f"{self._root}/merge_requests/{number}"

    @needs(_READ)
    def login(self) -> str:
        """Return the token's login. A project's or group's access token has a user of its own."""
        self._login = self._login or author_of(self.client.call("GET", "/user")["username"])
        return self._login

    @needs(_READ)
    def open_requests(self) -> list[LiveRequest]:
        order = {"state": "opened", "order_by": "created_at", "sort": "asc"}
        listed = self.client.items(f"{self._root}/merge_requests", "", **order)
        # A merge request whose branch has not been pushed yet has no commit.
        return [_live(request) for request in listed if request["sha"]]

    @needs(_READ)
    def request(self, number: int) -> LiveRequest:
        return _live(self.client.call("GET", self._path(number)))

    @needs(_READ)
    def comments(self, number: int) -> list[CommentRecord]:
        url = f"{self.client.web_url}/{self.project}/-/merge_requests/{number}"
        about = {"merge_request_iid": number, "web_url": url}
        return read_comments(reader, about | {"discussions": self._threads(number)})

    def _threads(self, number: int) -> list[Json]:
        return self.client.items(f"{self._path(number)}/discussions")

    @needs(_READ)
    def may_write(self, login: str) -> bool:
        # With no name, the route would list everyone.
        for user in self.client.call("GET", "/users", username=login) if login.strip() else ():
            with unless(404):
                # `all` includes those who are members through a group.
                member = self.client.call("GET", f"{self._root}/members/all/{user['id']}")
                return bool(member["state"] == "active" and member["access_level"] >= _DEVELOPER)
        return False

    @needs(_READ)
    def issue(self, number: int) -> Issue | None:
        with unless(403, 404):
            found = self.client.call("GET", f"{self._root}/issues/{number}")
            if not found["confidential"]:
                return Issue(title=found["title"], description=found["description"])
        return None

    @needs(_WRITE)
    def post_review(self, request: LiveRequest, body: str, comments: Sequence[LineComment]) -> None:
        """Post the comments as draft notes and publish them. `body` is not used."""
        if not comments:
            return
        path = f"{self._path(request.number)}/draft_notes"
        commits = self._version(request)
        ids = [self._draft(path, comment, commits) for comment in comments]
        # List drafts only now, to find one that an earlier call created after it had timed out.
        others = [draft for draft in self.client.items(path) if draft["id"] not in ids]
        left_over = [draft for draft in others if draft["note"].startswith(OWN_MARK)]
        for draft in left_over:
            self.remove(f"{path}/{draft['id']}")
        calls = [("POST", f"{path}/bulk_publish")]
        if others != left_over:
            # The token is that of a person who has begun a review, which must stay a draft.
            calls = [("PUT", f"{path}/{id}/publish") for id in ids]
        has_published = False
        try:
            for method, address in calls:
                self.add(address, method=method)
                has_published = True
            notes = self._first_notes(request.number)
        except ServiceError as error:
            error.may_have_acted |= has_published
            raise
        _check_published(comments, notes)

    def _version(self, request: LiveRequest) -> Json:
        """Fetch the base, start and head commits of the diff that ends at `request.head`."""
        for page in self.client.pages(f"{self._path(request.number)}/versions"):
            for version in page:
                if version["head_commit_sha"] == request.head:
                    ends = "base", "start", "head"
                    return {f"{end}_sha": version[f"{end}_commit_sha"] for end in ends}
        raise ServiceError(f"GitLab has no diff for the commit {request.head[:7]} yet.", 409)

    def _draft(self, path: str, comment: LineComment, commits: Json) -> int:
        position = commits | {"position_type": "text", "new_line": comment.last}
        position |= {"new_path": comment.path, "old_path": comment.old_path or comment.path}
        # A line that the change did not add is found only by both of its numbers.
        position |= {"old_line": comment.old_last} if comment.old_last else {}
        try:
            return int(self.add(path, {"note": comment.body, "position": position})["id"])
        except ServiceError as error:
            if error.status not in (400, 422):
                raise
            raise BadPosition(str(error), error.status) from error

    def _first_notes(self, number: int) -> list[str]:
        return [thread["notes"][0]["body"] for thread in self._threads(number) if thread["notes"]]

    @needs(_WRITE)
    def say(self, number: int, body: str) -> None:
        self.add(f"{self._path(number)}/notes", {"body": body})

    @needs(_WRITE)
    def edit(self, number: int, comment: CommentRecord, body: str) -> None:
        self.change("PUT", f"{self._path(number)}/notes/{own_id(comment)}", {"body": body})

    @needs(_WRITE)
    def delete(self, number: int, comment: CommentRecord) -> None:
        self.remove(f"{self._path(number)}/notes/{own_id(comment)}")

    @needs(_WRITE)
    def resolve(self, number: int, comment: CommentRecord, is_resolved: bool = True) -> bool:
        if comment.kind != CommentKind.INLINE:
            return False
        for thread in self._threads(number):
            if any(str(note["id"]) == comment.source_id for note in thread["notes"]):
                path = f"{self._path(number)}/discussions/{thread['id']}"
                with unless(403, 404):
                    self.change("PUT", path, {"resolved": is_resolved})
                    return True
        return False

    @needs(_READ)
    def threads(self, number: int) -> dict[str, LiveThread]:
        return {one.id: one for one in map(_live_thread, self._threads(number)) if one}

    @needs(_READ)
    def thread_again(self, number: int, thread: LiveThread) -> LiveThread | None:
        with unless(404):
            found = _live_thread(self.client.call("GET", self._path_of(number, thread)))
            return found if found and found.id == thread.id else None
        return None

    @needs(_WRITE)
    def fold(self, number: int, thread: LiveThread, step: FoldStep) -> str:
        found = _live_thread(self.add(self._path_of(number, thread), {"resolved": True}, "PUT"))
        return found.resolver if found else ""

    @needs(_WRITE)
    def unfold(self, number: int, thread: LiveThread, step: FoldStep) -> None:
        self.change("PUT", self._path_of(number, thread), {"resolved": False})

    def _path_of(self, number: int, thread: LiveThread) -> str:
        return f"{self._path(number)}/discussions/{quote(thread.handle, safe='')}"

    @needs(f"{_WRITE}. On a protected branch, it must be allowed to merge")
    def set_check(self, request: LiveRequest, check: Check) -> None:
        commit, place = pipelines.place_for_status(self.client, self.project, request)
        status = {"name": CHECK_NAME, "state": _STATES[check.state]}
        status |= {"description": check.description}
        # GitLab refuses a longer URL.
        status |= {"target_url": check.url} if 0 < len(check.url) <= 255 else {}
        try:
            self.change("POST", f"{self._root}/statuses/{commit}", status | place)
        except ServiceError as error:
            is_running = error.status == 400 and "Cannot transition status" in str(error)
            if not (is_running and check.state == CheckState.PENDING):
                raise

    def suggestion_info(self, first: int, last: int) -> str:
        return f"suggestion:-{last - first}+0"


def _check_published(comments: Sequence[LineComment], notes: list[str]) -> None:
    """Raise `BadPosition` if any comment is missing from the published notes.

    GitLab drops a draft whose line is not in the diff, and still reports success.
    """
    # GitLab may tidy a note's text, but it leaves the bot's marker as it is.
    shown = set(map(_first_line, notes))
    if lost := [comment for comment in comments if _first_line(comment.body) not in shown]:
        places = ", ".join(f"{comment.path}:{comment.last}" for comment in lost)
        raise BadPosition(f"GitLab did not publish the comments on {places}.", 400)


def _first_line(body: str) -> str:
    return body.strip().partition("\n")[0].strip()


def _live_thread(thread: Json) -> LiveThread | None:
    """Parse a thread, without system notes such as "changed this line in version 2".

    GitLab seldom says whether an author is a bot. In doubt, as for "claude", it is a person.
    """
    if not (notes := [note for note in thread["notes"] if not note.get("system")]):
        return None
    authors = (note["author"] or {} for note in notes[1:])
    return LiveThread(
        id=str(notes[0]["id"]),
        handle=str(thread["id"]),
        answered_by=tuple(
            Author(*author_fields(one.get("username", ""), bool(one.get("bot"))).values())
            for one in authors
        ),
        is_resolved=bool(notes[0].get("resolved")),
        resolver=(notes[0].get("resolved_by") or {}).get("username", ""),
    )


def _live(request: Json) -> LiveRequest:
    return LiveRequest(
        number=request["iid"],
        is_open=request["state"] == "opened",
        is_draft=bool(request.get("draft") or request.get("work_in_progress")),
        is_fork=request["source_project_id"] != request["target_project_id"],
        title=request["title"],
        description=request["description"],
        author=author_of((request["author"] or {}).get("username", "")),
        url=request["web_url"],
        head=request["sha"],
        branch=request["source_branch"],
        base_branch=request["target_branch"],
        updated_at=request["updated_at"],
    )
