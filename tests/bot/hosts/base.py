"""What every host has: people, a work tree that they commit in, and a connection to it."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from django.test import Client
from django.urls import reverse

from reviews.models import Connection
from reviews.services import connections
from reviews.services.repositories import register
from tests.repos import GitRepo

WRITERS, READER = ("alice", "bo"), "eve"
HOOK_SECRET = "hook-secret"
EVENTS = "opened", "pushed", "ready", "comment", "closed"


@dataclass(frozen=True)
class Said:
    """A comment or a review, as the forge has it."""

    id: int
    author: str
    body: str
    path: str = ""
    line: int | None = None
    resolved: bool = False
    commit: str = ""


@dataclass(frozen=True)
class Status:
    state: str
    """The value of a `CheckState`. GitLab, and a check run, show an error as `failed`."""
    description: str
    url: str = ""


@dataclass(frozen=True)
class Delivery:
    path: str
    headers: dict
    body: bytes

    def send(self, http=None):
        """To Django's test client, or through an httpx client to a running server."""
        if http:
            return http.post(self.path, content=self.body, headers=self.headers)
        return Client().post(self.path, self.body, "application/json", headers=self.headers)


class Host:
    """`bot` is the login that `token` belongs to. Files are given as in `GitRepo.commit`.

    Each host also has:

    - `ready(number)`, `merge(number)`, `close(number)` and `add_issue(title, body)`
    - `say(number, text, by)` and `answer(number, comment, text, by)`, which give the new id
    - `line_comments(number)` with the replies, `conversation(number)` and `reviews(number)`,
      which give lists of `Said`, oldest first
    - `status(number)`, which gives the `Status` of the last commit, or None
    """

    connection = None

    def __init__(self, folder):
        self.work, self.branches, self._topics = GitRepo(folder / "work"), {}, count(1)

    def connect(self, name="shop", secret="", **options):
        """Creates the connection and the repository, and gives the repository."""
        given = {"url": self.url, "secret": secret or self.token, "webhook_secret": HOOK_SECRET}
        self.connection = connections.save(
            Connection(kind=self.kind), "tests", options=options, **given
        )
        repo = register(self.source, name)
        connections.attach(repo, self.connection, self.project, (), "tests")
        return repo

    def commit_to_base(self, files):
        commit = self._commit("main", files)
        self._publish_base()
        return commit

    def open(self, files, title="Add a cart", description="", by="alice", draft=False, fork=False):
        branch = f"topic-{next(self._topics)}"
        self.work.git("branch", branch, "main")
        self._commit(branch, files, title)
        number = self._open(branch, title, description, by, draft, fork)
        self.branches[number] = branch
        return number

    def push(self, number, files):
        """Gives the new commit, once the forge shows it."""
        commit = self._commit(self.branches[number], files)
        self._publish(number)
        return commit

    def rebase(self, number):
        """Onto the base. The commits are new ones even if the base has not moved."""
        self.work.now += timedelta(minutes=1)
        self.work.git("rebase", "-q", "--force-rebase", "main", self.branches[number])
        self._publish(number)
        return self.head(number)

    def head(self, number):
        return self.work.git("rev-parse", self.branches[number])

    def webhook(self, number, event="opened"):
        """The signed delivery for the latest such event, which is one of `EVENTS`."""
        assert event in EVENTS
        headers, body = self._delivery(number, event)
        return Delivery(reverse("webhook", args=[self.connection.pk]), headers, body)

    def _commit(self, branch, files, message="Change"):
        if self.work.git("branch", "--show-current") != branch:
            self.work.git("switch", "-q", branch)
        return self.work.commit(message, files)


def id_of(comment):
    return getattr(comment, "id", comment)
