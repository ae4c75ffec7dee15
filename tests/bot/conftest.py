from contextlib import ExitStack, nullcontext

import pytest

from reviews.forges.registry import FORGES
from reviews.services.connections import forge_client
from tests.bot.hosts.gitea import GiteaHost
from tests.bot.hosts.github import GitHubHost
from tests.bot.hosts.github_api import WritableGitHub
from tests.bot.hosts.gitlab import GitLabHost
from tests.bot.hosts.gitlab_api import WritableGitLab
from tests.loopback import Loopback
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
