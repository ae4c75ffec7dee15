"""One project on a real Gitea, with the methods by which tests act on the stand-ins too."""

import time
from base64 import b64encode
from itertools import count

import httpx

from tests.servers import eventually
from tests.sign_on.gitea import PASSWORD

PEOPLE = "alice", "bo", "coderabbitai"
# The least that docs/forges.md asks for.
READ = "read:repository", "read:issue", "read:user", "read:organization"
CART = "a = 1\ntotal = a + b\nprint(total)\n"
_names = count(1)


class RealGitea:
    kind, bot = "gitea", "coderabbitai"

    def __init__(self, server):
        self.server, self.url = server, server.url
        self.project = f"shops/shop-{next(_names)}"
        self.root, self.review_of, self.opened = f"repos/{self.project}", {}, 0
        self.token, self.is_made = self.token_for(*READ), False

    @staticmethod
    def prepare(server):
        for name in PEOPLE:
            server.add_person(name)
        for name in "shops", "acme":
            server.call("POST", "orgs", username=name)
            owners = server.call("GET", f"orgs/{name}/teams")[0]["id"]
            for person in PEOPLE:
                server.call("PUT", f"teams/{owners}/members/{person}")

    def token_for(self, *scopes):
        name = f"token-{next(_names)}"
        return self.server.call("POST", "users/alice/tokens", name=name, scopes=scopes)["sha1"]

    def call(self, by, method, path, **body):
        answer = self.server.api.request(
            method, f"{self.root}/{path}", json=body or None, headers={"Sudo": by}
        )
        return answer.raise_for_status().json() if answer.content else None

    def make(self):
        """Making a repository takes a while, so only a test that needs it does."""
        if not self.is_made:
            self.add_project(self.project, private=True)
        self.is_made = True

    def settle(self):
        """Gitea's times are whole seconds, so what follows must be in a later one."""
        time.sleep(1.05 - time.time() % 1)

    def add_project(self, path, archived=False, private=False, empty=False):
        owner, name = path.split("/")
        route = f"admin/users/{owner}/repos" if owner in PEOPLE else f"orgs/{owner}/repos"
        about = {"private": private, "auto_init": not empty, "default_branch": "main"}
        self.server.call("POST", route, name=name, **about)
        if archived:
            self.server.call("PATCH", f"repos/{path}", archived=True)

    def open(self, title="Add a cart"):
        self.make()
        self.opened += 1
        branch, content = f"topic-{self.opened}", b64encode(CART.encode()).decode()
        self.call("alice", "POST", "contents/cart.py", new_branch=branch, content=content)
        return self.call("alice", "POST", "pulls", head=branch, base="main", title=title)["number"]

    def merge(self, number):
        # Gitea answers 405 until it has worked out that the branch can be merged.
        how = {"Do": "squash", "delete_branch_after_merge": True}
        path = f"{self.root}/pulls/{number}/merge"
        eventually(lambda: self.server.api.post(path, json=how).is_success)

    def review(self, number, body, by, comments=(), event="COMMENT"):
        """Takes each comment as its line and text, and gives their ids."""
        placed = [{"path": "cart.py", "new_position": n, "body": text} for n, text in comments]
        path = f"pulls/{number}/reviews"
        review = self.call(by, "POST", path, event=event, body=body, comments=placed)["id"]
        ids = sorted(one["id"] for one in self.call(by, "GET", f"{path}/{review}/comments"))
        self.review_of |= {id: (review, line) for id, (line, _) in zip(ids, comments, strict=True)}
        return ids

    def comment(self, number, body, by, line=2):
        return self.review(number, "", by, [(line, body)])[0]

    def answer(self, number, to, body, by):
        return self.comment(number, body, by, self.review_of[to][1])

    def say(self, number, body, by):
        return self.call(by, "POST", f"issues/{number}/comments", body=body)["id"]

    def edit(self, id, body):
        self.call("root", "PATCH", f"issues/comments/{id}", body=body)

    def delete(self, id):
        self.call("root", "DELETE", f"issues/comments/{id}")

    def thumb_down(self, id, by):
        self.call(by, "POST", f"issues/comments/{id}/reactions", content="-1")

    def on_the_web(self, by, path, /, **form):
        """The API can neither resolve a thread, nor reply within a review."""
        with httpx.Client(base_url=self.url, trust_env=False, timeout=60) as web:
            web.post("/user/login", data={"user_name": by, "password": PASSWORD})
            web.get("/user/settings")
            form["_csrf"] = web.cookies.get("_csrf", "")
            web.post(f"/{self.project}/{path}", data=form | {"origin": "diff"}).raise_for_status()

    def resolve(self, id):
        self.on_the_web("alice", "issues/resolve_conversation", action="Resolve", comment_id=id)

    def answer_on_the_web(self, number, to, body, by):
        review, line = self.review_of[to]
        place = {"path": "cart.py", "line": line, "side": "proposed", "reply": review}
        path = f"pulls/{number}/files/reviews/comments"
        self.on_the_web(by, path, content=body, single_review="true", **place)
