"""Describe GitHub to the rest of the product, as a `ForgeSpec`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from reviews.domain.connections import DEFAULT_URLS, GitHubOptions
from reviews.forges.github import graphql, rest, webhooks
from reviews.forges.spec import Ability, ForgeSpec, FormField, gettext_noop
from reviews.gateways.signatures import from_github

if TYPE_CHECKING:
    from reviews.forges.client import Forge
    from reviews.forges.github.client import GitHub
    from reviews.forges.posting import Pace, Poster

_APP_ONLY = gettext_noop("Only for a GitHub App.")


def _client(url: str, secret: str, **options: str) -> "Forge":
    from reviews.forges.github.client import GitHub

    return GitHub(url, secret, **options)


def _poster(client: "GitHub", project: str, pace: "Pace" = nullcontext) -> "Poster":
    from reviews.forges.github.poster import GitHubPoster

    return GitHubPoster(client, project, pace)


GITHUB = ForgeSpec(
    kind="github",
    label="GitHub",
    default_url=DEFAULT_URLS["github"],
    options=GitHubOptions,
    client=_client,
    poster=_poster,
    readers=(graphql, rest),
    is_signed=from_github,
    event=webhooks.event,
    ci_events=("workflow_run",),
    access_events=("installation", "installation_repositories"),
    fields=(
        FormField("app_id", gettext_noop("App ID"), _APP_ONLY),
        FormField("installation_id", gettext_noop("Installation ID"), _APP_ONLY),
    ),
    key_label=gettext_noop("Token, or an App's private key"),
    request_refs="refs/pull/",
    git_user="x-access-token",
    abilities=frozenset({Ability.CI_ARTIFACTS, Ability.ANNOTATIONS, Ability.APP, Ability.FOLDING}),
)
