import pytest

from tests.sign_on.fakes import FakeGitHubLogin, FakeOpenID


def _configured(make):
    @pytest.fixture
    def running(settings, db):
        with make() as server:
            added = {server.provider.kind: server.provider}
            settings.SIGN_ON_PROVIDERS = settings.SIGN_ON_PROVIDERS | added
            yield server

    return running


oidc, github = _configured(FakeOpenID), _configured(FakeGitHubLogin)
gitlab = _configured(lambda: FakeOpenID("gitlab"))
