"""Gitea's spec."""

from typing import TYPE_CHECKING

from reviews.forges.gitea import reader, webhooks
from reviews.forges.spec import ForgeSpec
from reviews.gateways.signatures import from_github

if TYPE_CHECKING:
    from reviews.forges.client import Forge


def _client(url: str, secret: str) -> "Forge":
    from reviews.forges.gitea.client import Gitea

    return Gitea(url, secret)


GITEA = ForgeSpec(
    kind="gitea",
    label="Gitea / Forgejo",
    client=_client,
    readers=(reader,),
    # It signs each delivery in GitHub's way as well as in its own.
    is_signed=from_github,
    event=webhooks.event,
    request_refs="refs/pull/",
    git_user="oauth2",
)
