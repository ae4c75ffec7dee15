"""Open a rate-limited client for writing to a repository's forge. Moderation uses it too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.forges.posting import Poster
from reviews.forges.registry import FORGES
from reviews.gateways.waiting import waiting
from reviews.models import Connection, Repository
from reviews.services.connections import calling, forge_client, refuse_if_blocked
from reviews.services.lanes.holding import one_of


def connection_of(repo: Repository) -> Connection:
    if not repo.forge or repo.forge.kind not in FORGES:
        said = _("%(repo)s is not connected to GitHub, GitLab or Gitea. Connect it first.")
        raise UserError(said % {"repo": repo.name})
    return repo.forge


@contextmanager
def posting(repo: Repository) -> Iterator[Poster]:
    """A `Poster` for the repository, which sends one write at a time and pauses after each.

    All workers share one lock for each connection, because a forge limits the account as a whole.
    """
    connection = connection_of(repo)
    connection.refresh_from_db()

    @contextmanager
    def pace() -> Iterator[None]:
        # The job gives up its worker slot for the whole write. Otherwise it could hold this lock
        # while it waits to get a slot back.
        with waiting(), one_of(f"writing to {connection.pk}"):
            connection.refresh_from_db(fields=["blocked_until"])
            refuse_if_blocked(connection)
            try:
                yield
            finally:
                time.sleep(poster.write_gap_seconds)

    with calling(connection, forge_client) as client:
        poster = FORGES[connection.kind].poster(client, repo.project, pace)
        yield poster
