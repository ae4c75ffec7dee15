"""Gitea's spec."""

from typing import TYPE_CHECKING

from reviews.forges.gitea import reader, webhooks
from reviews.forges.spec import ForgeSpec
from reviews.gateways.signatures import from_gitea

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
    is_signed=from_gitea,
    event=webhooks.event,
    request_refs="refs/pull/",
    git_user="oauth2",
    infers_replies=True,
)
