"""A stand-in for GitLab that follows its documentation."""

import time
from urllib.parse import unquote

from tests.forges.stand_in import StandIn, by_time, since
from tests.loopback import Reply

WEB = "https://gitlab.example/acme/shop"
NOT_FOUND = Reply({"message": "404 Not found"}, 404)


class FakeGitLab(StandIn):
    kind, bot, usual_page = "gitlab", "coderabbitai", 20
    root = "/api/v4/projects/acme%2Fshop"

    def __init__(self):
        super().__init__()
        self.merge_requests, self.discussions, self.jobs, self.projects = [], [], [], []
        self.awards, self.deleted = {}, set()
        requests = f"{self.root}/merge_requests"
        self.own = {
            "GET /api/v4/user": {"username": "alice"},
            "GET /api/v4/projects": lambda r: self.paged(r, self.projects),
            "GET /api/v4/(groups|users)/([^/]+)/projects": self.list_projects,
            f"GET {self.root}": {"path_with_namespace": "acme/shop"},
            f"GET {requests}": self.list_requests,
            f"POST {requests}": self.open_request,
            rf"GET {requests}/(\d+)": lambda r, n: self.find(n) or NOT_FOUND,
            rf"PUT {requests}/(\d+)": lambda r, n: self.find(n).update(r.json) or self.find(n),
            rf"GET {requests}/(\d+)/discussions": self.list_discussions,
            rf"GET {requests}/\d+/notes/(\d+)/award_emoji": lambda r, id: self.paged(
                r, self.awards.get(int(id), [])
            ),
            f"GET {self.root}/jobs": self.list_jobs,
        }

    def refusal(self, request):
        if request.headers["PRIVATE-TOKEN"] != self.token:
            return Reply({"message": "401 Unauthorized"}, 401)
        if not self.is_spent():
            return None
        headers = {"RateLimit-Remaining": 0, "RateLimit-Reset": self.reset}
        return Reply(b"Retry later", 429, headers | {"Retry-After": self.reset - int(time.time())})

    def paged(self, request, items):
        reply, page = super().paged(request, items), int(request.query.get("page", 1))
        has_next = 'rel="next"' in reply.headers.get("Link", "")
        reply.headers |= {"X-Page": page, "X-Next-Page": page + 1 if has_next else ""}
        return reply

    def find(self, number):
        return next((r for r in self.merge_requests if r["iid"] == int(number)), None)

    def list_projects(self, request, kind, owner):
        owner, is_deep = unquote(owner), request.query.get("include_subgroups") == "true"
        spaces = [(p, p["path_with_namespace"].rpartition("/")[0]) for p in self.projects]
        found = [p for p, at in spaces if at == owner or (is_deep and at.startswith(f"{owner}/"))]
        is_group = owner.split("/")[0] == "acme"
        return self.paged(request, found) if found and is_group == (kind == "groups") else NOT_FOUND

    def list_requests(self, request):
        asked = request.query
        found = since(self.merge_requests, asked.get("updated_after"))
        for key in "state", "source_branch", "target_branch":
            found = [r for r in found if asked.get(key, "all") in ("all", r.get(key))]
        is_by_update = asked.get("order_by") == "updated_at"
        found = by_time(found, asked.get("sort") != "asc") if is_by_update else found[::-1]
        return self.paged(request, found)

    def open_request(self, request):
        (made := self.find(self.open())).update(request.json)
        return Reply(made, 201)

    def list_discussions(self, request, number):
        if int(number) in self.deleted:
            return NOT_FOUND
        here = int(number)
        found = [d for d in self.discussions if d["notes"][0].get("noteable_iid", here) == here]
        return self.paged(request, found)

    def list_jobs(self, request):
        scopes = [value for name, value in request.pairs if name == "scope[]"]
        return self.paged(request, [j for j in self.jobs if not scopes or j["status"] in scopes])

    # What people do on it.

    def add_project(self, path, archived=False, private=False, empty=False):
        facts = {"archived": archived, "visibility": "private" if private else "public"}
        self.projects.append({"path_with_namespace": path, "empty_repo": empty} | facts)

    def open(self, title="Add a cart"):
        number = len(self.merge_requests) + 1
        about = {"iid": number, "state": "opened", "title": title, "author": {"username": "alice"}}
        about |= {"source_branch": f"topic-{number}", "sha": "a" * 40, "user_notes_count": 0}
        about |= {"web_url": f"{WEB}/-/merge_requests/{number}", "updated_at": self.tick()}
        self.merge_requests.append(about)
        return number

    def merge(self, number):
        times = dict.fromkeys(["updated_at", "merged_at"], self.tick())
        self.find(number).update(times, state="merged", merge_commit_sha="b" * 40)

    def _note(self, number, body, by, **more):
        request = self.find(number)
        request.update(updated_at=self.tick(), user_notes_count=request["user_notes_count"] + 1)
        times = dict.fromkeys(["created_at", "updated_at"], request["updated_at"])
        said = {"id": next(self.ids), "body": body, "author": {"username": by}, "system": False}
        return said | times | {"noteable_type": "MergeRequest", "noteable_iid": number} | more

    def _start(self, note, is_lone):
        self.discussions.append(
            {"id": f"d{note['id']}", "individual_note": is_lone, "notes": [note]}
        )
        return note["id"]

    def _found(self, id):
        return next((d, n) for d in self.discussions for n in d["notes"] if n["id"] == id)

    def comment(self, number, body, by, line=2):
        position = {"new_path": "cart.py", "new_line": line, "head_sha": "a" * 40}
        note = self._note(number, body, by, type="DiffNote", position=position, resolved=False)
        return self._start(note, is_lone=False)

    def answer(self, number, to, body, by):
        thread, first = self._found(to)
        thread["notes"].append(self._note(number, body, by, position=first.get("position")))
        return thread["notes"][-1]["id"]

    def say(self, number, body, by):
        return self._start(self._note(number, body, by, type=None), is_lone=True)

    # A review's summary is a note like any other.
    review = say

    def edit(self, id, body):
        """Saving a note touches its request."""
        note = self._found(id)[1]
        note.update(body=body, updated_at=self.tick())
        self.find(note["noteable_iid"])["updated_at"] = note["updated_at"]

    def delete(self, id):
        thread, note = self._found(id)
        thread["notes"].remove(note)
        self.find(note["noteable_iid"])["user_notes_count"] -= 1
        self.discussions = [thread for thread in self.discussions if thread["notes"]]

    def thumb_down(self, id, by):
        self.awards.setdefault(id, []).append({"name": "thumbsdown", "user": {"username": by}})

    def resolve(self, id):
        for note in self._found(id)[0]["notes"]:
            note["resolved"] = True
