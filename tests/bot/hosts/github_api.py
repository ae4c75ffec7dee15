"""The stand-in for GitHub, with the routes that the bot writes through."""

import re
from itertools import count

import jwt

from tests.bot.hosts.base import READER, WRITERS
from tests.bot.hosts.stand_in import NO_CONTENT, Writable
from tests.connecting.hub import key_pair
from tests.forges.fake_github import API, WEB, FakeGitHub, pull
from tests.loopback import Reply

SLUG, APP_ID = "ocr-web-acme", "7"
MAX_BODY_CHARS = 65_536
NOT_FOUND = Reply({"message": "Not Found"}, 404)
FORBIDDEN = "Resource not accessible by integration"


def unprocessable(error):
    return Reply({"message": "Unprocessable Entity", "errors": [error]}, 422)


def _actor(user):
    """GraphQL leaves the ending off an App's login."""
    return user and {"__typename": user["type"], "login": user["login"].removesuffix("[bot]")}


class WritableGitHub(Writable, FakeGitHub):
    login, git_user, refs = "ocr-web", "x-access-token", "refs/pull/"

    def __init__(self, folder):
        super().__init__(folder)
        self.is_app, self.may_resolve = False, True
        # Who resolved each thread, and why each comment is hidden, by the comment's id.
        self.may_minimise, self.resolvers, self.minimised = True, {}, {}
        self.issues, self.statuses, self.numbers = {}, [], count(1)
        root = f"{API}/repos/acme/shop"
        self.own |= {
            f"GET {API}/user": self.user,
            f"GET {API}/app": {"id": int(APP_ID), "slug": SLUG},
            rf"POST {API}/app/installations/\d+/access_tokens": Reply({"token": self.token}, 201),
            f"GET {root}/collaborators/([^/]+)/permission": self.permission,
            rf"GET {root}/issues/(\d+)": lambda r, n: self.issues.get(int(n), NOT_FOUND),
            rf"POST {root}/pulls/(\d+)/reviews": self.create_review,
            rf"PUT {root}/pulls/\d+/(reviews)/(\d+)": self.edit_one,
            rf"POST {root}/issues/(\d+)/comments": self.create_note,
            rf"PATCH {root}/(pulls|issues)/comments/(\d+)": self.edit_one,
            rf"DELETE {root}/(pulls|issues)/comments/(\d+)": self.delete_one,
            rf"POST {root}/statuses/(\w+)": self.create_status,
            f"POST {root}/check-runs": self.create_run,
            rf"PATCH {root}/check-runs/(\d+)": self.edit_run,
            "POST /api/graphql": self.graphql,
        }

    def refusal(self, request):
        if not f"{request.path}/".startswith(f"{API}/app/"):
            return super().refusal(request)
        try:
            signed = request.headers["Authorization"].removeprefix("Bearer ")
            jwt.decode(signed, key_pair()[1], ["RS256"], issuer=APP_ID)
        except jwt.PyJWTError:
            return Reply({"message": "A JSON web token could not be decoded"}, 401)
        return None

    def user(self, request):
        known = {"login": self.login, "type": "User"}
        return Reply({"message": FORBIDDEN}, 403) if self.is_app else known

    def permission(self, request, login):
        known = dict.fromkeys((*WRITERS, self.login), "write") | {READER: "read"}
        return {"permission": known[login]} if login in known else NOT_FOUND

    def create_review(self, request, number):
        given, number = request.json, int(number)
        commit = given.get("commit_id") or self.find(number)["head"]["sha"]
        if commit not in self.repo.git("rev-list", f"{self.refs}{number}/head").split():
            return unprocessable("The commitOID is not part of the pull request")
        comments = given.get("comments", [])
        if any(len(one.get("body", "")) > MAX_BODY_CHARS for one in (given, *comments)):
            return unprocessable(f"Body is too long (maximum is {MAX_BODY_CHARS} characters)")
        files = self.diff(f"main...{commit}")
        hunks = [self._hunk(files, comment) for comment in comments]
        if None in hunks:
            return unprocessable("Line could not be resolved")
        state = "COMMENTED" if given.get("event") == "COMMENT" else "PENDING"
        self.review(number, given.get("body", ""), self.login, state)
        (review := self.reviews[-1])["commit_id"] = commit
        for one, hunk in zip(comments, hunks, strict=True):
            place = {"path": one["path"], "commit_id": commit, "original_commit_id": commit}
            place |= dict.fromkeys(["start_line", "original_start_line"], one.get("start_line"))
            place |= {"diff_hunk": hunk, "pull_request_review_id": review["id"]}
            self.comment(number, one["body"], self.login, one["line"], **place)
        return review

    def _hunk(self, files, comment):
        """The hunk that has all of the comment's lines, up to the last of them."""
        first, last = comment.get("start_line"), comment["line"]
        for hunk in files.get(comment["path"], ()):
            lines = [line.target_line_no for line in hunk]
            if last in lines and (first is None or (first in lines and first < last)):
                return "\n".join(str(hunk).split("\n")[: lines.index(last) + 2])
        return None

    def create_note(self, request, number):
        if len(request.json["body"]) > MAX_BODY_CHARS:
            return unprocessable(f"Body is too long (maximum is {MAX_BODY_CHARS} characters)")
        return Reply(self._said(self.say(int(number), request.json["body"], self.login)), 201)

    def _one(self, part, id):
        listed = {"pulls": self.comments, "issues": self.notes, "reviews": self.reviews}[part]
        return next((one for one in listed if one["id"] == int(id)), None)

    def edit_one(self, request, part, id):
        if found := self._one(part, id):
            found |= request.json | ({} if part == "reviews" else {"updated_at": self.tick()})
        return found or NOT_FOUND

    def delete_one(self, request, part, id):
        if not self._one(part, id):
            return NOT_FOUND
        self.delete(int(id))
        return NO_CONTENT

    def create_status(self, request, commit):
        text = request.json.get("description", "")
        if len(text) > 140 or max(text, default="") > "\uffff":
            return unprocessable("description is too long, or has 4-byte Unicode")
        self.statuses.append((commit, request.json))
        return Reply(request.json, 201)

    def create_run(self, request):
        if not self.is_app:
            return Reply({"message": "You must authenticate via a GitHub App."}, 403)
        run = {"id": next(self.ids), "app": {"slug": SLUG}, "conclusion": None}
        self.check_runs.append(run)
        return Reply(self.edit_run(request, run["id"]), 201)

    def edit_run(self, request, id):
        [run] = [run for run in self.check_runs if run["id"] == int(id)]
        run |= request.json | {"output": request.json["output"] | {"annotations_count": 0}}
        # A run that has a conclusion stays completed.
        run |= {"status": "completed"} if run["conclusion"] else {}
        return run

    def graphql(self, request):
        query, id = request.json["query"], request.json["variables"].get("id", "")
        if query.startswith("mutation"):
            return self._mutate(query, id)
        if id:
            found = self._thread(int(id.removeprefix("PRRT_")))
            gone = {"data": {"node": None}, "errors": [{"type": "NOT_FOUND", "message": "No node"}]}
            kind = {"__typename": "PullRequestReviewThread"}
            return {"data": {"node": kind | found}} if found else gone
        answer = self.outline(request)
        if "headRefOid" not in query and (found := answer["data"]["repository"]["pullRequest"]):
            for thread in found["reviewThreads"]["nodes"]:
                first = int(thread["comments"]["nodes"][0]["url"].rpartition("_r")[2])
                thread |= self._thread(first) if "resolvedBy" in query else {"id": f"PRRT_{first}"}
            answer["data"]["repository"]["pullRequest"] = {"reviewThreads": found["reviewThreads"]}
        return answer

    def _thread(self, first):
        said = [one for one in self.comments if first in (one["id"], one.get("in_reply_to_id"))]
        nodes = [
            {"id": one["node_id"], "url": one["html_url"], "author": _actor(one["user"])}
            | {"isMinimized": one["id"] in self.minimised}
            | {"minimizedReason": self.minimised.get(one["id"])}
            for one in said
        ]
        about = {"id": f"PRRT_{first}", "isResolved": first in self.resolved}
        about["comments"] = {"totalCount": len(nodes), "nodes": nodes[:50]}
        return nodes and about | self._resolved_by(first)

    def _resolved_by(self, first):
        return {"resolvedBy": {"login": self.resolvers[first]} if first in self.resolvers else None}

    def _mutate(self, query, node):
        field = re.search(r"{ (\w+)\(", query)[1]
        kind, id = node.split("_")[0], int(node.split("_")[1])
        if not (self.may_resolve if "Thread" in field else self.may_minimise):
            error = {"type": "FORBIDDEN", "message": FORBIDDEN}
            return {"data": {field: None}, "errors": [error]}
        assert kind == ("PRRT" if "Thread" in field else "N")
        if field == "minimizeComment":
            self.minimised[id] = re.search(r"classifier: (\w+)", query)[1].lower().replace("_", "-")
        elif field == "unminimizeComment":
            self.minimised.pop(id, None)
        else:
            self.reopen(id) if field.startswith("un") else self.resolve(id, self.login)
        thread = self._resolved_by(id) if "resolvedBy" in query else {"id": node}
        done = {"thread": thread} if "Thread" in field else {"clientMutationId": None}
        return {"data": {field: done}}

    # What people do on it.

    def resolve(self, id, by="alice"):
        super().resolve(id)
        self.resolvers.setdefault(id, by)

    def reopen(self, id):
        self.resolved.discard(id)
        self.resolvers.pop(id, None)

    def add_request(self, branch, title, description, by, draft, fork):
        number = self.add_issue(title, description, pull_request={"url": WEB})
        about = {"title": title, "body": description or None, "draft": draft, "merged_at": None}
        about |= {"user": {"login": by, "type": "User"}, "html_url": f"{WEB}/pull/{number}"}
        about["head"] = {"ref": branch, "repo": {"id": 2 if fork else 1}}
        about["base"] = {"ref": "main", "repo": {"id": 1}}
        self.pulls.append(pull(number, self.tick(), **about))
        return number

    def add_issue(self, title, body, **facts):
        about = {"number": (number := next(self.numbers)), "title": title, "body": body or None}
        about["repository_url"] = f"{self.url}{API}/repos/{self.project}"
        self.issues[number] = about | facts
        return number

    def update(self, number, **fields):
        self.find(number).update(fields, updated_at=self.tick())

    def move(self, number, commit):
        self.update(number, head=self.find(number)["head"] | {"sha": commit})

    def end(self, number, merge_commit=None):
        merged = {"merged_at": self.tick(), "merge_commit_sha": merge_commit}
        self.update(number, state="closed", **(merged if merge_commit else {}))

    def answer(self, number, to, body, by):
        first = self._said(to)
        keys = "path", "commit_id", "original_commit_id", "diff_hunk"
        place = {key: first[key] for key in keys if key in first}
        to = first.get("in_reply_to_id", to)
        # A reply comes in an empty review of its own.
        self.review(number, "", by)
        return self.comment(number, body, by, first["line"], in_reply_to_id=to, **place)
