from datetime import UTC, datetime

import pytest
from django.utils import timezone

from reviews.models import Connection
from reviews.services import connections
from tests.digests.mailbox import Mailbox
from tests.loopback import Loopback


@pytest.fixture
def mailbox(settings):
    with Mailbox() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.DEFAULT_FROM_EMAIL = "Reviews <ocr@example.com>"
        yield server


@pytest.fixture
def chat(db):
    with Loopback() as hook:
        hook.routes["POST /hooks/hush"] = b"ok"
        hook.channel = connections.save(
            Connection(kind="alerts", name="payments"), "tests", url=f"{hook.url}/hooks/hush"
        )
        yield hook


@pytest.fixture
def clock(monkeypatch):
    """Starts on the Monday after the week in which `tests.factories` dates its rows."""

    class Clock:
        now = datetime(2026, 3, 9, 2, tzinfo=UTC)

    monkeypatch.setattr(timezone, "now", lambda: Clock.now)
    return Clock
