"""A team that moderates other vendors' bots on a stand-in forge."""

import json
from contextlib import contextmanager
from datetime import timedelta
from io import StringIO
from unittest.mock import patch

from django.core.management import call_command

from reviews.forges.github.poster import GitHubPoster
from reviews.forges.gitlab.poster import GitLabPoster
from reviews.moderation.acting import Visit
from reviews.services.sync import sync_repository
from reviews.services.worker import work_until_idle

RABBIT, GEMINI = "coderabbitai[bot]", "gemini-code-assist[bot]"
PHRASE = "trailing comma"
RULE = f"deny_phrases: {PHRASE}"
CART = "".join(f"total_{n} = price * {n}\n" for n in range(60))


class Team:
    def __init__(self, host, page=4):
        self.host, self.fake, self.lines = host, host.fake, iter(range(1, 10_000))
        self.fake.largest_page = page
        self.repo = host.connect()
        self.number = host.open({"cart.py": CART})

    def publish(self, **rules):
        """Commits a policy to the default branch."""
        policy = {"schema": 1, "noise_filter": rules}
        self.host.commit_to_base({".ocr/policy.yaml": json.dumps(policy)})
        self.sync()

    def command(self, action, *flags):
        out, warned = StringIO(), StringIO()
        try:
            words = "moderate", action, "--repo=shop", *map(str, flags)
            call_command(*words, stdout=out, stderr=warned)
        finally:
            self.warned = warned.getvalue()
        return json.loads(out.getvalue()) if "--json" in flags else out.getvalue()

    def enable(self, *flags, reviewer=RABBIT, percent=0):
        """The stand-in's clock is a day behind, so the switch is dated by that."""
        known = list(self.repo.moderated_reviewers.values_list("key", flat=True))
        flags = f"--reviewer={reviewer}", f"--visible-percent={percent}", *flags
        said = self.command("enable", *flags)
        new = self.repo.moderated_reviewers.exclude(key__in=known).exclude(since=None)
        new.update(since=self.fake.now + timedelta(seconds=1))
        return said

    def post(self, body="", by=RABBIT, line=None, number=None):
        line = line or next(self.lines)
        body = body or f"Add a {PHRASE} after total_{line}."
        with self.fake.lock:
            return self.fake.comment(number or self.number, body, by, line)

    def webhook(self, comment=None, number=None):
        """Delivers an event, and does the work that follows from it."""
        self.host._happened(number := number or self.number, "comment", comment or self._any())
        delivery = self.host.webhook(number, "comment")
        assert delivery.send().status_code == 202
        work_until_idle()
        return delivery

    def _any(self):
        return self.host.line_comments(self.number)[0].id

    def folded_comment(self, **about):
        self.webhook(id := self.post(**about))
        assert self.is_folded(id)
        return id

    def sync(self):
        sync_repository(self.repo)
        work_until_idle()

    def act(self, comment):
        return self.repo.acts.get(thread_id=comment)

    def fate(self, comment):
        """The act's state, and why."""
        act = self.repo.acts.filter(thread_id=comment).first()
        return act and f"{act.state} {act.why}".strip()

    def finding(self, comment):
        return self.repo.postings.get(thread_id=comment).finding

    def marks(self, comment):
        """What the forge shows."""
        if self.host.kind == "gitlab":
            return {"resolved"} if self.fake._found(comment)[1]["resolved"] else set()
        marks = {"minimised": self.fake.minimised, "resolved": self.fake.resolved}
        return {name for name, ids in marks.items() if comment in ids}

    def is_folded(self, comment):
        return len(self.marks(comment)) == {"github": 2, "gitlab": 1}[self.host.kind]

    def writes(self):
        """Each call that could change anything on the forge."""
        return [(one.method, one.path, one.body) for one in self.fake.requests if is_write(one)]


def is_write(request):
    if request.path.endswith("graphql"):
        return request.json["query"].startswith("mutation")
    return request.method != "GET"


@contextmanager
def unpaced():
    quick = {"write_gap_seconds": 0}
    with patch.multiple(GitHubPoster, **quick), patch.multiple(GitLabPoster, **quick):
        yield


class Killed(BaseException):
    """Nothing in the product catches this, so all that it has not committed is lost."""


def killed_after_a_write():
    """Dies when the forge has answered, before that is noted."""
    return patch.object(Visit, "_claim", side_effect=Killed)
