import pytest

from tests.bot.conftest import github_host, gitlab_host, stand_in_host  # noqa: F401
from tests.moderation.team import PHRASE, Team, unpaced


@pytest.fixture
def moderating(db):
    """Gives a team on this host whose policy is live, with one reviewer on and no sample."""

    def make(host):
        team = Team(host)
        team.publish(deny_phrases=[PHRASE])
        team.enable()
        return team

    with unpaced():
        yield make


@pytest.fixture
def on_each(moderating, stand_in_host):  # noqa: F811
    return moderating(stand_in_host)


@pytest.fixture
def on_github(moderating, github_host):  # noqa: F811
    return moderating(github_host)


@pytest.fixture
def on_gitlab(moderating, gitlab_host):  # noqa: F811
    return moderating(gitlab_host)
