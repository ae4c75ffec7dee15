from contextlib import ExitStack, nullcontext

import pytest

from reviews.bot.telling import publishing
from reviews.forges.github.poster import GitHubPoster
from reviews.forges.gitlab.poster import GitLabPoster
from reviews.forges.posting import Poster
from reviews.forges.registry import FORGES
from reviews.services.connections import forge_client
from tests.bot.hosts.gitea import GiteaHost
from tests.bot.hosts.github import GitHubHost
from tests.bot.hosts.github_api import WritableGitHub
from tests.bot.hosts.gitlab import GitLabHost
from tests.bot.hosts.gitlab_api import WritableGitLab
from tests.bot.team import Model, Team
from tests.loopback import Loopback
from tests.review.conftest import reviewers  # noqa: F401
from tests.sign_on.gitea import running_gitea


@pytest.fixture(scope="package")
def bot_gitea():
    with running_gitea() as server:
        GiteaHost.prepare(server)
        yield server


@pytest.fixture
def gitea_host(bot_gitea, tmp_path):
    with Loopback() as hooks:
        yield GiteaHost(tmp_path / "gitea", bot_gitea, hooks)


@pytest.fixture
def github_host(tmp_path):
    with WritableGitHub(tmp_path / "github") as fake:
        yield GitHubHost(fake)


@pytest.fixture
def gitlab_host(tmp_path):
    with WritableGitLab(tmp_path / "gitlab") as fake:
        yield GitLabHost(fake)


@pytest.fixture(params=["github", "gitlab"])
def stand_in_host(request):
    """Those that can be made to fail. See `hosts.stand_in.Writable`."""
    return request.getfixturevalue(f"{request.param}_host")


@pytest.fixture(params=["gitea", "github", "gitlab"])
def host(request):
    """A project on each forge in turn. See `hosts.base.Host`."""
    return request.getfixturevalue(f"{request.param}_host")


@pytest.fixture
def poster_for():
    """Gives the poster of a repository that `host.connect()` made."""
    with ExitStack() as clients:

        def make(repo, pace=nullcontext):
            client = clients.enter_context(forge_client(repo.forge))
            return FORGES[repo.forge.kind].poster(client, repo.project, pace)

        yield make


@pytest.fixture
def model(endpoint, reviewers):  # noqa: F811
    endpoint.answer = Model()
    return endpoint.answer


@pytest.fixture
def make_team(db, model, monkeypatch):
    """The bot is on, and waits for nothing."""
    monkeypatch.setattr(publishing, "DOUBT_SECONDS", 0)
    for poster in Poster, GitHubPoster, GitLabPoster:
        monkeypatch.setattr(poster, "write_gap_seconds", 0)

    def make(host, *flags):
        team = Team(host, model)
        team.repo = host.connect()
        team.bot("enable", *flags)
        return team

    return make


@pytest.fixture
def team(make_team, github_host):
    return make_team(github_host)
