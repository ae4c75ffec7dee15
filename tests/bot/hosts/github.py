"""A project on the stand-in for GitHub."""

import hmac

from tests.bot.hosts.base import HOOK_SECRET, Said, Status
from tests.bot.hosts.github_api import APP_ID, SLUG
from tests.bot.hosts.stand_in import StandInHost
from tests.connecting.hub import key_pair

_STATES = {"success": "passed", "failure": "failed", None: "pending"}
_ACTIONS = {"pushed": "synchronize", "ready": "ready_for_review"}


class GitHubHost(StandInHost):
    def connect(self, name="shop", as_app=False):
        if not as_app:
            return super().connect(name)
        self.fake.is_app = True
        self.bot = self.fake.login = f"{SLUG}[bot]"
        return super().connect(name, key_pair()[0], app_id=APP_ID, installation_id="55")

    def _listed(self, number, items):
        return [
            Said(
                *(one["id"], one["user"]["login"], one["body"], one.get("path", "")),
                line=one.get("line"),
                resolved=one.get("in_reply_to_id", one["id"]) in self.fake.resolved,
                commit=one.get("commit_id", ""),
            )
            for one in list(items)
            if f"/pull/{number}#" in one["html_url"] and one.get("state") != "PENDING"
        ]

    def line_comments(self, number):
        return self._listed(number, self.fake.comments)

    def conversation(self, number):
        return self._listed(number, self.fake.notes)

    def reviews(self, number):
        return self._listed(number, self.fake.reviews)

    def status(self, number):
        head = self.fake.find(number)["head"]["sha"]
        for run in reversed(self.fake.check_runs):
            if (run["head_sha"], run["name"]) == (head, "ocr-web"):
                said = run["output"]["title"], run.get("details_url", "")
                return Status(_STATES[run["conclusion"]], *said)
        for commit, one in reversed(self.fake.statuses):
            if (commit, one["context"]) == (head, "ocr-web"):
                state = _STATES.get(one["state"], one["state"])
                return Status(state, one["description"], one.get("target_url", ""))
        return None

    def _payload(self, number, event, comment):
        about, request = {"repository": {"full_name": self.project}}, self.fake.find(number)
        if not comment:
            action = _ACTIONS.get(event, event)
            return "pull_request", about | {"action": action, "pull_request": request}
        about |= {"action": "created", "comment": self.fake._said(comment)}
        if "path" in about["comment"]:
            return "pull_request_review_comment", about | {"pull_request": request}
        return "issue_comment", about | {"issue": self.fake.issues[number]}

    def _headers(self, name, id, body):
        signature = "sha256=" + hmac.new(HOOK_SECRET.encode(), body, "sha256").hexdigest()
        return {"X-GitHub-Event": name, "X-GitHub-Delivery": id, "X-Hub-Signature-256": signature}
