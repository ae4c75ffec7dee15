import os
from pathlib import Path

import pytest
from django.db import connections
from django.test import Client
from django.utils import translation
from hypothesis import settings as hypothesis_settings

from ocr_web.accounts.models import User
from ocr_web.accounts.tokens import create_token
from reviews.domain.access import Role
from reviews.gateways import http
from reviews.services import jobs
from tests.connecting.hub import Hub
from tests.digests.mailbox import Mailbox
from tests.forges.fakes import FakeGitHub, FakeGitLab
from tests.links.fakes import FakeJira, FakeSentry
from tests.loopback import FakeEndpoint
from tests.meaning.fakes import FakeEmbeddings
from tests.repos import GitRepo
from tests.servers import runner
from tests.sign_on.fakes import FakeGitHubLogin
from tests.web.site import build_site

pytest_plugins = ["tests.plugins.commands", "tests.plugins.databases"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    """Each test has its own clones, locks and search index."""
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    return settings.HOME


@pytest.fixture(autouse=True)
def default_language():
    """A request leaves its language active on the thread, where the next test would inherit it."""
    translation.deactivate()


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(http, "RETRY_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture(autouse=True)
def lasting_leases(monkeypatch):
    """The thread that renews a lease cannot see a job inside the test's own transaction."""
    own, renew = connections["default"], jobs.renew

    def renew_if_visible(job):
        return any(block._from_testcase for block in own.atomic_blocks) or renew(job)

    monkeypatch.setattr(jobs, "renew", renew_if_visible)


def _serving(service):
    @pytest.fixture
    def running():
        with service() as server:
            yield server

    return running


github, gitlab, endpoint = map(_serving, (FakeGitHub, FakeGitLab, FakeEndpoint))
jira, sentry = map(_serving, (FakeJira, FakeSentry))


@pytest.fixture
def meaning(settings):
    """Switches search by meaning on, with a stand-in endpoint. `filling.fill()` makes vectors."""
    with FakeEmbeddings() as server:
        settings.EMBEDDING_URL, settings.EMBEDDING_MODEL = f"{server.url}/v1", "stand-in"
        yield server


@pytest.fixture
def samples():
    """A folder of real third-party files, which the project does not ship."""
    if not os.environ.get("OCR_WEB_SAMPLES"):
        pytest.skip("OCR_WEB_SAMPLES names no folder of real files")
    return Path(os.environ["OCR_WEB_SAMPLES"])


def _logged_in(role):
    client = Client()
    client.user = User.objects.create(username=role.value, role=role)
    client.force_login(client.user)
    return client


@pytest.fixture
def viewer_client(db):
    return _logged_in(Role.VIEWER)


@pytest.fixture
def maintainer_client(db):
    return _logged_in(Role.MAINTAINER)


@pytest.fixture
def admin_client(db):
    return _logged_in(Role.ADMIN)


@pytest.fixture
def api(db):
    """A client that sends a maintainer token."""
    return Client(headers={"Authorization": f"Bearer {create_token('tests')}"})


@pytest.fixture
def git(tmp_path):
    return GitRepo(tmp_path / "shop")


@pytest.fixture
def make_site(admin_client, git, jira, settings, tmp_path):
    """Fills the database with a record for every route. Each service in it is a local stand-in."""
    with Hub(tmp_path / "hub") as hub, FakeGitHubLogin() as login, Mailbox() as mail:
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mail.port
        settings.SIGN_ON_PROVIDERS = {login.provider.kind: login.provider}
        yield lambda text="A leak": build_site(admin_client, git, hub, jira, login.provider, text)


@pytest.fixture
def cli(tmp_path):
    """Runs `ocr-web` as a process with a data folder of its own."""
    return runner(tmp_path, tmp_path / "cli-home")
