from datetime import timedelta

import pytest

from reviews.forges.registry import FORGES
from reviews.gateways.http import Http
from reviews.services.forge import threads
from tests.forges.real_gitea import RealGitea
from tests.sign_on.gitea import running_gitea


@pytest.fixture(scope="module")
def gitea_server():
    with running_gitea() as server:
        RealGitea.prepare(server)
        yield server


@pytest.fixture
def gitea(gitea_server, monkeypatch):
    # What happens there has only just happened, and would be listed again for two minutes.
    monkeypatch.setattr(threads, "OVERLAP", timedelta(0))
    return RealGitea(gitea_server)


@pytest.fixture(params=FORGES)
def forge(request):
    """Each forge in turn. A new one needs a fixture that has its kind as its name."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["github", "gitlab"])
def stand_in(request):
    """Those that can be made to fail."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def calls(monkeypatch):
    """The path of each call that the product makes."""
    made, once = [], Http._once

    def counted(self, method, url, *more):
        made.append(url.path)
        return once(self, method, url, *more)

    monkeypatch.setattr(Http, "_once", counted)
    return made
