import pytest

from reviews.forges.github.poster import GitHubPoster
from reviews.forges.gitlab.poster import GitLabPoster
from tests.bot.conftest import github_host, gitlab_host, stand_in_host  # noqa: F401
from tests.moderation.team import PHRASE, Team


@pytest.fixture
def moderating(db, monkeypatch):
    """Gives a team on this host whose policy is live, with one reviewer on and no sample."""
    for poster in GitHubPoster, GitLabPoster:
        monkeypatch.setattr(poster, "write_gap_seconds", 0)

    def make(host):
        team = Team(host)
        team.publish(deny_phrases=[PHRASE])
        team.enable()
        return team

    return make


@pytest.fixture
def on_each(moderating, stand_in_host):  # noqa: F811
    return moderating(stand_in_host)


@pytest.fixture
def on_github(moderating, github_host):  # noqa: F811
    return moderating(github_host)


@pytest.fixture
def on_gitlab(moderating, gitlab_host):  # noqa: F811
    return moderating(gitlab_host)
