"""Describe Gitea to the rest of the product, as a `ForgeSpec`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from reviews.forges.gitea import reader, webhooks
from reviews.forges.spec import ForgeSpec
from reviews.gateways.signatures import from_gitea

if TYPE_CHECKING:
    from reviews.forges.client import Forge
    from reviews.forges.gitea.client import Gitea
    from reviews.forges.posting import Pace, Poster


def _client(url: str, secret: str) -> "Forge":
    from reviews.forges.gitea.client import Gitea

    return Gitea(url, secret)


def _poster(client: "Gitea", project: str, pace: "Pace" = nullcontext) -> "Poster":
    from reviews.forges.gitea.poster import GiteaPoster

    return GiteaPoster(client, project, pace)


GITEA = ForgeSpec(
    kind="gitea",
    label="Gitea / Forgejo",
    client=_client,
    poster=_poster,
    readers=(reader,),
    is_signed=from_gitea,
    event=webhooks.event,
    request_refs="refs/pull/",
    git_user="oauth2",
    file_route="src/branch",
    as_source="display=source",
    infers_replies=True,
)
