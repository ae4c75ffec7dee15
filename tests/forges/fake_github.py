"""A stand-in for GitHub that follows its documentation, and is held to its published schemas."""

from tests.forges.schemas import published
from tests.forges.stand_in import StandIn, by_time, since
from tests.loopback import Reply

API = "/api/v3"
WEB = "https://github.example/acme/shop"


def pull(number, updated="2026-01-05T11:00:00Z", **fields):
    head = {"ref": f"topic-{number}", "sha": "a" * 40}
    return {"number": number, "state": "open", "head": head, "updated_at": updated} | fields


def _user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def _on(number, items):
    addresses = ((item, item.get("pull_request_url") or item["issue_url"]) for item in items)
    return [item for item, address in addresses if address.endswith(f"/{number}")]


class FakeGitHub(StandIn):
    kind, bot = "github", "coderabbitai[bot]"

    def __init__(self):
        super().__init__()
        self.pulls, self.comments, self.reviews, self.notes, self.artifacts = [], [], [], [], []
        self.repos, self.files, self.check_runs = [], [], []
        self.reactions, self.annotations, self.resolved = {}, {}, set()
        self.deleted, self.violations = set(), []
        root, any_repo = f"{API}/repos/acme/shop", rf"{API}/repos/[^/]+/[^/]+"
        self.own = {
            f"GET {API}/user": {"login": "alice"},
            f"GET {API}/user/repos": self.own_repos,
            f"GET {API}/(orgs|users)/([^/]+)/repos": self.list_repos,
            f"GET {API}/installation/repositories": lambda r: self.paged(
                r, self.repos, "repositories"
            ),
            f"GET {root}": {"full_name": "acme/shop"},
            f"GET {root}/pulls": self.list_pulls,
            f"POST {root}/pulls": self.open_pull,
            rf"GET {root}/pulls/(\d+)": lambda r, n: self.find(n) or Reply({}, 404),
            rf"PATCH {root}/pulls/(\d+)": self.edit_pull,
            f"GET {root}/pulls/comments": lambda r: self.changed(r, self.comments),
            f"GET {root}/issues/comments": lambda r: self.changed(r, self.notes),
            rf"GET {root}/pulls/(\d+)/comments": lambda r, n: self.part(r, n, self.comments),
            rf"GET {any_repo}/pulls/(\d+)/reviews": lambda r, n: self.part(r, n, self.reviews),
            rf"GET {any_repo}/issues/(\d+)/comments": lambda r, n: self.part(r, n, self.notes),
            rf"GET {root}/pulls/\d+/files": lambda r: self.paged(r, self.files),
            rf"GET {root}/pulls/comments/(\d+)/reactions": lambda r, id: self.paged(
                r, self.reactions.get(int(id), [])
            ),
            rf"GET {root}/commits/(\w+)/check-runs": lambda r, sha: self.paged(
                r, [run for run in self.check_runs if run["head_sha"] == sha], "check_runs"
            ),
            rf"GET {root}/check-runs/(\d+)/annotations": lambda r, id: self.paged(
                r, self.annotations[int(id)]
            ),
            f"GET {root}/actions/artifacts": self.list_artifacts,
            rf"GET {root}/commits/\w+/pulls": lambda r: self.pulls,
            "POST /api/graphql": self.outline,
        }

    def __exit__(self, *error):
        super().__exit__(*error)
        assert not self.violations, self.violations

    def reply(self, request):
        if request.path.startswith(API) and published():
            self.blame(request, published().request_faults(request, request.path[len(API) :]))
        return super().reply(request)

    def unscripted(self, request):
        reply = super().unscripted(request)
        if request.path == "/api/graphql" and published():
            self.blame(request, published().graphql_faults(request, reply))
        elif request.path.startswith(API) and published():
            self.blame(request, published().answer_faults(request, request.path[len(API) :], reply))
        return reply

    def blame(self, request, faults):
        self.violations += [f"{request.method} {request.path}: {fault}" for fault in faults]

    def refusal(self, request):
        is_known = request.headers["Authorization"] == f"Bearer {self.token}"
        if not is_known and "/app/" not in request.path:
            return Reply({"message": "Bad credentials"}, 401)
        resource = "graphql" if request.path == "/api/graphql" else "core"
        if not self.is_spent(resource):
            return None
        said = {"message": "API rate limit exceeded for user ID 1."}
        headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": self.reset}
        if resource == "graphql":
            return Reply({"errors": [said | {"type": "RATE_LIMITED"}]}, 200, headers)
        return Reply(said, 403, headers)

    def find(self, number):
        return next((p for p in self.pulls if p["number"] == int(number)), None)

    def part(self, request, number, items):
        if int(number) in self.deleted:
            return Reply({"message": "Not Found"}, 404)
        return self.paged(request, _on(number, items))

    def changed(self, request, items):
        key = f"{request.query.get('sort', 'created')}_at"
        found = since(items, request.query.get("since"))
        return self.paged(request, by_time(found, request.query.get("direction") == "desc", key))

    def own_repos(self, request):
        start = "alice/" if request.query.get("affiliation") == "owner" else ""
        return self.paged(request, [r for r in self.repos if r["full_name"].startswith(start)])

    def list_repos(self, request, kind, owner):
        if kind == "orgs" and owner != "acme":
            return Reply({"message": "Not Found"}, 404)
        found = [r for r in self.repos if r["full_name"].startswith(f"{owner}/")]
        if kind == "users" and not found:
            return Reply({"message": "Not Found"}, 404)
        return self.paged(request, [r for r in found if kind == "orgs" or not r["private"]])

    def list_artifacts(self, request):
        name = request.query.get("name")
        found = [a for a in self.artifacts if not name or a.get("name", name) == name]
        return self.paged(request, found, "artifacts")

    def list_pulls(self, request):
        branch = request.query.get("head", ":").partition(":")[2]
        wanted = request.query.get("state", "open")
        found = [p for p in self.pulls if wanted in ("all", p["state"])]
        found = [p for p in found if branch in ("", p["head"]["ref"])]
        is_latest_first = request.query.get("direction") == "desc"
        is_by_update = request.query.get("sort") == "updated"
        return self.paged(request, by_time(found, is_latest_first) if is_by_update else found[::-1])

    def open_pull(self, request):
        number, given = self.open(), request.json
        ends = {"head": {"ref": given["head"]}, "base": {"ref": given["base"]}}
        self.find(number).update(given | ends)
        return Reply(self.find(number), 201)

    def edit_pull(self, request, number):
        self.find(number).update(request.json)
        return self.find(number)

    def outline(self, request):
        asked = request.json["variables"]
        number, start = asked["number"], int(asked["after"] or 0)
        is_ours = f"{asked['owner']}/{asked['name']}" == self.project
        if not is_ours or number in self.deleted:
            errors = [{"type": "NOT_FOUND", "message": "Could not resolve to a PullRequest."}]
            return {"data": {"repository": {"pullRequest": None}}, "errors": errors}
        firsts = [c["id"] for c in _on(number, self.comments) if not c.get("in_reply_to_id")]
        end = start + self.largest_page
        nodes = [
            {
                "isResolved": id in self.resolved,
                "comments": {"nodes": [{"url": f"{WEB}/pull/{number}#discussion_r{id}"}]},
            }
            for id in firsts[start:end]
        ]
        page = {"hasNextPage": end < len(firsts), "endCursor": str(end)}
        found = {
            "headRefOid": (self.find(number) or pull(number))["head"].get("sha", "a" * 40),
            "reviews": {"totalCount": len(_on(number, self.reviews))},
            "comments": {"totalCount": len(_on(number, self.notes))},
            "reviewThreads": {"pageInfo": page, "nodes": nodes},
        }
        return {"data": {"repository": {"pullRequest": found}}}

    # What people do on it. `tests/forges/real_gitea.py` and `FakeGitLab` have the same methods.

    def add_project(self, path, archived=False, private=False, empty=False):
        facts = {"archived": archived, "private": private, "fork": False, "size": int(not empty)}
        self.repos.append({"full_name": path} | facts)

    def open(self, title="Add a cart"):
        number = len(self.pulls) + 1
        about = {"title": title, "user": _user("alice"), "html_url": f"{WEB}/pull/{number}"}
        self.pulls.append(pull(number, self.tick(), **about))
        return number

    def merge(self, number):
        times = dict.fromkeys(["updated_at", "merged_at"], self.tick())
        self.find(number).update(times, state="closed", merge_commit_sha="b" * 40)

    def _post(self, number, body, by, anchor):
        self.find(number)["updated_at"] = now = self.tick()
        url = f"{WEB}/pull/{number}#{anchor}{(id := next(self.ids))}"
        said = {"id": id, "node_id": f"N_{id}", "body": body, "user": _user(by), "html_url": url}
        return said, now

    def comment(self, number, body, by, line=2, **more):
        said, now = self._post(number, body, by, "discussion_r")
        said |= {"path": "cart.py", "line": line, "original_line": line, "side": "RIGHT"}
        said |= {"original_commit_id": "a" * 40, "created_at": now, "updated_at": now}
        said["pull_request_url"] = f"{self.url}{API}/repos/acme/shop/pulls/{number}"
        self.comments.append(said | {"reactions": {"+1": 0, "-1": 0}} | more)
        return said["id"]

    def answer(self, number, to, body, by):
        return self.comment(number, body, by, in_reply_to_id=to)

    def review(self, number, body, by, state="COMMENTED"):
        said, now = self._post(number, body, by, "pullrequestreview-")
        said["pull_request_url"] = f"{self.url}{API}/repos/acme/shop/pulls/{number}"
        self.reviews.append(said | {"state": state, "commit_id": "a" * 40, "submitted_at": now})

    def say(self, number, body, by):
        said, now = self._post(number, body, by, "issuecomment-")
        said["issue_url"] = f"{self.url}{API}/repos/acme/shop/issues/{number}"
        self.notes.append(said | {"created_at": now, "updated_at": now})
        return said["id"]

    def _said(self, id):
        return next(one for one in (*self.comments, *self.notes) if one["id"] == id)

    def edit(self, id, body):
        self._said(id).update(body=body, updated_at=self.tick())

    def delete(self, id):
        gone = self._said(id)
        (self.notes if gone in self.notes else self.comments).remove(gone)

    def thumb_down(self, id, by):
        self._said(id)["reactions"]["-1"] += 1
        self.reactions.setdefault(id, []).append({"content": "-1", "user": _user(by)})

    def resolve(self, id):
        self.resolved.add(id)
