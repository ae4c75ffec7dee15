import pytest

from reviews.drafting.models import PromptDraft
from reviews.services.worker import work_until_idle
from tests.drafting.history import RULE, past_changes, reviewing
from tests.review.conftest import reviewers

__all__ = ["reviewers"]


@pytest.fixture(autouse=True)
def no_reviewers_of_the_machine(tmp_path, monkeypatch):
    (path := tmp_path / "nobody.yaml").write_text("{}")
    monkeypatch.setenv("OCR_WEB_REVIEWERS", str(path))


@pytest.fixture
def model(reviewers, endpoint):
    """Drafts `RULE`, and as a reviewer stops its nit once the prompt is about doubt."""
    endpoint.answer = lambda asked: f"- {RULE}" if "You improve" in asked else reviewing(asked)
    return endpoint


@pytest.fixture
def history(db, git):
    return past_changes(git, 12)


@pytest.fixture
def ask(maintainer_client):
    def drafted(writer="", category="bug"):
        maintainer_client.post("/prompts?repo=shop", {"category": category, "writer": writer})
        work_until_idle()
        return PromptDraft.objects.first()

    return drafted
