"""A private project on a real Gitea. The bot is a collaborator who may write, and no admin."""

import json
from itertools import count

from tests.bot.hosts.base import HOOK_SECRET, READER, WRITERS, Host, Said, Status, id_of
from tests.servers import eventually
from tests.sign_on.gitea import PASSWORD

BOT = "ocr-web"
# The least that docs/forges.md asks for.
SCOPES = "write:repository", "write:issue", "read:user", "read:organization"
_STATES = {"success": "passed", "failure": "failed"}
_EVENTS = {
    "opened": ("pull_request", "opened"),
    "pushed": ("pull_request_sync", "synchronized"),
    "ready": ("pull_request", "edited"),
    "closed": ("pull_request", "closed"),
    "comment": ("pull_request_comment", "created", "pull_request_review_comment", "reviewed"),
}
_names = count(1)


class GiteaHost(Host):
    kind, bot = "gitea", BOT

    @staticmethod
    def prepare(server):
        for name in *WRITERS, READER, BOT:
            server.add_person(name)
        server.call("POST", "orgs", username="acme")

    def __init__(self, folder, server, hooks, owner="acme"):
        """`hooks` is a `Loopback`, which is sent the project's webhooks."""
        super().__init__(folder)
        self.server, self.hooks, self.url = server, hooks, server.url
        self.name = f"shop-{next(_names)}"
        self.project = f"{owner}/{self.name}"
        self.source, self.root = f"{self.url}/{self.project}.git", f"repos/{self.project}"
        self.token, self.remotes, self.forks = self.token_for(*SCOPES), {}, set()
        about = {"name": self.name, "private": True, "default_branch": "main", "auto_init": True}
        server.call("POST", f"admin/users/{owner}/repos", **about)
        for name in {*WRITERS, READER, BOT} - {owner}:
            self.grant(name, "read" if name == READER else "write")
        hooks.routes["POST /"] = {}
        config = {"url": f"{hooks.url}/", "content_type": "json", "secret": HOOK_SECRET}
        events = ["pull_request", "pull_request_review", "issue_comment"]
        self.call("root", "POST", "hooks", type="gitea", active=True, events=events, config=config)
        self._take_base()

    def token_for(self, *scopes, by=BOT):
        name = f"token-{next(_names)}"
        return self.server.call("POST", f"users/{by}/tokens", name=name, scopes=scopes)["sha1"]

    def grant(self, name, permission):
        self.call("root", "PUT", f"collaborators/{name}", permission=permission)

    def call(self, by, method, path, /, **body):
        answer = self.server.api.request(
            method, f"{self.root}/{path}", json=body or None, headers={"Sudo": by}
        )
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def _remote(self, by, project):
        return f"{self.url}/{project}.git".replace("://", f"://{by}:{PASSWORD}@")

    def _publish_base(self):
        self.work.git("push", "-q", self._remote("alice", self.project), "main")

    def _open(self, branch, title, description, by, draft, fork):
        if fork and by not in self.forks:
            self.call(by, "POST", "forks", name=f"{self.name}-fork")
            self.forks.add(by)
        remote = self._remote(by, f"{by}/{self.name}-fork" if fork else self.project)
        self.work.git("push", "-q", remote, branch)
        said = {"title": f"WIP: {title}" if draft else title, "body": description, "base": "main"}
        number = self.call(by, "POST", "pulls", head=f"{by}:{branch}" if fork else branch, **said)
        self.remotes[number["number"]] = remote
        return number["number"]

    def _publish(self, number):
        self.work.git("push", "-qf", self.remotes[number], self.branches[number])
        # Gitea moves the request's own ref a moment later, and sends the webhook after that.
        head = self.head(number).encode()
        eventually(lambda: head in (self._sent(number, "pushed") or [b""])[-1], pause=0.05)

    def ready(self, number):
        title = self.call("root", "GET", f"pulls/{number}")["title"]
        self.call("alice", "PATCH", f"pulls/{number}", title=title.removeprefix("WIP: "))

    def merge(self, number):
        # Gitea answers 405 until it has worked out that the branch can be merged.
        path, how = f"{self.root}/pulls/{number}/merge", {"Do": "squash"}
        eventually(lambda: self.server.api.post(path, json=how, headers={"Sudo": "bo"}).is_success)
        self.work.git("switch", "-q", "main")
        self._take_base()

    def _take_base(self):
        self.work.git("pull", "-q", "--ff-only", self._remote("alice", self.project), "main")

    def close(self, number):
        self.call("alice", "PATCH", f"pulls/{number}", state="closed")

    def add_issue(self, title, body):
        return self.call("alice", "POST", "issues", title=title, body=body)["number"]

    def say(self, number, text, by="alice"):
        return self.call(by, "POST", f"issues/{number}/comments", body=text)["id"]

    def answer(self, number, comment, text, by="alice"):
        [to] = [one for one in self.line_comments(number) if one.id == id_of(comment)]
        placed = {"path": to.path, "new_position": to.line, "body": text}
        path = f"pulls/{number}/reviews"
        review = self.call(by, "POST", path, event="COMMENT", comments=[placed])["id"]
        return self.call(by, "GET", f"{path}/{review}/comments")[0]["id"]

    def _listed(self, path):
        for page in count(1):
            if not (items := self.call("root", "GET", f"{path}?page={page}")):
                return
            yield from items

    def reviews(self, number):
        return [
            Said(one["id"], one["user"]["login"], one["body"], commit=one["commit_id"])
            for one in self._listed(f"pulls/{number}/reviews")
            if one["state"] != "PENDING"
        ]

    def line_comments(self, number):
        found = [
            Said(
                *(one["id"], one["user"]["login"], one["body"], one["path"], one["position"]),
                resolved=bool(one["resolver"]),
                commit=review.commit,
            )
            for review in self.reviews(number)
            for one in self.call("root", "GET", f"pulls/{number}/reviews/{review.id}/comments")
        ]
        return sorted(found, key=lambda one: one.id)

    def conversation(self, number):
        listed = self.call("root", "GET", f"issues/{number}/comments")
        return [Said(one["id"], one["user"]["login"], one["body"]) for one in listed]

    def status(self, number):
        for one in (
            self.call("root", "GET", f"commits/{self.head(number)}/status")["statuses"] or ()
        ):
            if one["context"] == "ocr-web":
                state = _STATES.get(one["status"], one["status"])
                return Status(state, one["description"], one["target_url"])
        return None

    def _delivery(self, number, event):
        """What Gitea really sent. A further one of the same kind may still be on its way."""
        return eventually(lambda: self._sent(number, event), pause=0.05)

    def _sent(self, number, event):
        for request in reversed(self.hooks.requests):
            said, wanted = json.loads(request.body), _EVENTS[event]
            about = said.get("pull_request") or said.get("issue") or {}
            is_wanted = request.headers["X-Gitea-Event-Type"] in wanted and said["action"] in wanted
            if is_wanted and about.get("number") == number:
                own = {name: text for name, text in request.headers.items() if name[:2] == "X-"}
                return own, request.body
        return None
