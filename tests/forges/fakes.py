"""Connect a repository to a forge's stand-in, or to the real Gitea."""

from reviews.models import Connection
from reviews.services import connections
from reviews.services.repositories import ensure_repository
from tests.forges.fake_github import FakeGitHub, pull
from tests.forges.fake_gitlab import FakeGitLab

__all__ = ["FakeGitHub", "FakeGitLab", "connect", "pull"]


def connect(fake, artifacts=(), secret="good", **options):
    connection = connections.save(
        Connection(kind=fake.kind),
        "tests",
        url=fake.url,
        secret=secret,
        webhook_secret="hook-secret",
        options=options,
    )
    repo = ensure_repository("shop")
    connections.attach(repo, connection, fake.project, artifacts, "tests")
    return repo
