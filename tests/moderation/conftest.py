import ssl
from functools import cache

import pytest

from tests.bot.conftest import github_host, gitlab_host, stand_in_host  # noqa: F401
from tests.moderation.team import PHRASE, Team, unpaced

_trusted = cache(ssl.create_default_context)


@pytest.fixture(autouse=True)
def certificates_read_once(monkeypatch):
    """Each pass makes new clients, and reading the certificates would be most of its time."""
    monkeypatch.setattr(ssl, "create_default_context", _trusted)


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
