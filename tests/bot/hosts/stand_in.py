"""What the stand-ins that can be written to share: a git repository, and ways to fail."""

import json
import re
import threading
from base64 import b64encode
from uuid import uuid4

from unidiff import PatchSet

from tests.bot.hosts.base import Host, id_of
from tests.git_http import serve_git
from tests.loopback import Reply
from tests.repos import GitRepo

NO_CONTENT = Reply(b"", 204)


class Writable:
    """Goes before a `StandIn`. Patterns are searched for in `METHOD path`.

    - `fail(pattern, status, times, **headers)` answers without acting, and `fail_after` acts first.
    - `limit(calls, seconds)` spends the rate limit after so many calls.
    - `on_request` and `after_request` may be set to a function of the request. They are called
      before and after it is acted on, and may return a `Reply` to give instead.
    - `quick_actions` lists those that GitLab ran.

    Git's own requests pass all of these by.
    """

    def __init__(self, folder):
        super().__init__()
        self.folder, self.lock = folder, threading.RLock()
        self.on_request = self.after_request = None
        self.late_faults, self.quick_actions = [], []
        self.repo = GitRepo(folder / "served")
        self.repo.git("config", "receive.denyCurrentBranch", "ignore")
        self.server.socket.listen(128)

    def fail_after(self, pattern, status=502, times=1, **headers):
        """Status 0 never answers."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.late_faults += [(pattern, Reply({"message": "No"}, status, named))] * times

    def reply(self, request):
        if request.path.startswith(f"/{self.project}.git/"):
            return self._git(request)
        if self.on_request and isinstance(given := self.on_request(request), Reply):
            self.requests.append(request)
            return given
        reply = super().reply(request)
        if self.after_request and isinstance(given := self.after_request(request), Reply):
            return given
        with self.lock:
            line = f"{request.method} {request.path}"
            if fault := next((one for one in self.late_faults if re.search(one[0], line)), None):
                self.late_faults.remove(fault)
        if fault and not fault[1].status:
            self.closing.wait()
        return fault[1] if fault else reply

    def unscripted(self, request):
        with self.lock:
            reply = super().unscripted(request)
            # A copy, because another thread may change the original before it is sent.
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            return Reply(body, reply.status, reply.headers)

    def _git(self, request):
        login = b64encode(f"{self.git_user}:{self.token}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {login}":
            return Reply({}, 401, {"WWW-Authenticate": "Basic"})
        return serve_git(request, self.folder, f"/served/.git{request.path.partition('.git')[2]}")

    def diff(self, *commits, context=3):
        """Each changed file, by its new path."""
        text = self.repo.git("-c", "core.quotePath=false", "diff", "-M", f"-U{context}", *commits)
        # The blank line stands in for those that were stripped from the end.
        return {file.path: file for file in PatchSet(text + "\n" * (context + 1))}


class StandInHost(Host):
    def __init__(self, fake):
        super().__init__(fake.folder)
        self.fake, self.kind, self.url = fake, fake.kind, fake.url
        self.project, self.token, self.bot = fake.project, fake.token, fake.login
        self.source = f"{self.url}/{self.project}.git"
        self.forks, self.deliveries = set(), {}
        self.commit_to_base({"README.md": "# Shop\n"})

    def _send(self, *refs):
        self.work.git("push", "-qf", str(self.fake.repo.path), *refs)

    def _publish_base(self):
        self._send("main")

    def _open(self, branch, title, description, by, draft, fork):
        with self.fake.lock:
            number = self.fake.add_request(branch, title, description, by, draft, fork)
            self.branches[number] = branch
            self.forks |= {number} if fork else set()
            self._publish(number, "opened")
        return number

    def _publish(self, number, event="pushed"):
        branch = self.branches[number]
        own = [] if number in self.forks else [branch]
        with self.fake.lock:
            self._send(f"{branch}:{self.fake.refs}{number}/head", *own)
            self.fake.move(number, self.head(number))
            self._happened(number, event)

    def ready(self, number):
        self.fake.update(number, draft=False)
        self._happened(number, "ready")

    def merge(self, number):
        self.work.git("switch", "-q", "main")
        self.work.git("merge", "-q", "--squash", self.branches[number])
        self.fake.end(number, self.commit_to_base({}))
        self._happened(number, "closed")

    def close(self, number):
        self.fake.end(number)
        self._happened(number, "closed")

    def add_issue(self, title, body, **facts):
        return self.fake.add_issue(title, body, **facts)

    def say(self, number, text, by="alice"):
        with self.fake.lock:
            id = self.fake.say(number, text, by)
            self._happened(number, "comment", id)
        return id

    def answer(self, number, comment, text, by="alice"):
        with self.fake.lock:
            id = self.fake.answer(number, id_of(comment), text, by)
            self._happened(number, "comment", id)
        return id

    def _happened(self, number, event, comment=None):
        name, payload = self._payload(number, event, comment)
        body = json.dumps(payload).encode()
        self.deliveries[number, event] = self._headers(name, str(uuid4()), body), body

    def _delivery(self, number, event):
        return self.deliveries[number, event]
