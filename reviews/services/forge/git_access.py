"""Let git use a connection's credentials, on that forge's own host and nowhere else."""

from functools import lru_cache

from reviews.forges import registry
from reviews.models import Connection, Repository
from reviews.services.connections import FORGES, forge_client, host_of


def web_url(connection: Connection) -> str:
    """Return the forge's URL for pages and git. An admin may have entered its API's URL."""
    return _web_url(connection.kind, connection.base_url)


@lru_cache
def _web_url(kind: str, base_url: str) -> str:
    with registry.FORGES[kind].client(base_url, "") as forge:
        return forge.web_url


def shares_host(repo: Repository) -> bool:
    """Whether the repository's git source has the scheme, host and port of its forge."""
    forge = repo.forge
    return bool(forge and forge.kind in FORGES and host_of(repo.source) == host_of(web_url(forge)))


def git_login(repo: Repository) -> str:
    """The credentials of the repository's connection, if its git source is on that forge."""
    if not (repo.forge and repo.forge.sealed_secret and shares_host(repo)):
        return ""
    # Not through `calling`: a pause that the API asked for does not hold for git.
    with forge_client(repo.forge) as forge:
        return registry.FORGES[repo.forge.kind].git_login(forge.token())
