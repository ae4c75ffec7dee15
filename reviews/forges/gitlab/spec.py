"""Describe GitLab to the rest of the product, as a `ForgeSpec`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from reviews.domain.connections import DEFAULT_URLS
from reviews.forges.gitlab import reader, webhooks
from reviews.forges.spec import Ability, ForgeSpec
from reviews.gateways.signatures import from_gitlab

if TYPE_CHECKING:
    from reviews.forges.client import Forge
    from reviews.forges.gitlab.client import GitLab
    from reviews.forges.posting import Pace, Poster


def _client(url: str, secret: str) -> "Forge":
    from reviews.forges.gitlab.client import GitLab

    return GitLab(url, secret)


def _poster(client: "GitLab", project: str, pace: "Pace" = nullcontext) -> "Poster":
    from reviews.forges.gitlab.poster import GitLabPoster

    return GitLabPoster(client, project, pace)


GITLAB = ForgeSpec(
    kind="gitlab",
    label="GitLab",
    default_url=DEFAULT_URLS["gitlab"],
    client=_client,
    poster=_poster,
    readers=(reader,),
    is_signed=from_gitlab,
    event=webhooks.event,
    push_events=("Push Hook",),
    ci_events=("Pipeline Hook", "Job Hook"),
    request_refs="refs/merge-requests/",
    git_user="oauth2",
    file_route="-/blob",
    has_subgroups=True,
    abilities=frozenset({Ability.CI_ARTIFACTS, Ability.FOLDING}),
)
