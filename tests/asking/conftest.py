import pytest

from knowledge.asking import writing
from tests.asking.scenes import TRUE, saying


@pytest.fixture
def model(db, settings, endpoint, monkeypatch):
    """The stand-in as Ask's model. Another thread could not see the test's transaction."""
    settings.JUDGE_URL, settings.JUDGE_MODEL = endpoint.url + "/v1", "qwen"
    settings.ASK_WITH = "judge"
    endpoint.answer = saying(TRUE)
    monkeypatch.setattr(writing, "write_in_background", writing.write)
    return endpoint


@pytest.fixture
def reviewers(settings, tmp_path, monkeypatch):
    """Writes the operator's file, and names its reviewer `own` for Ask."""

    def write(fields, rest=""):
        (path := tmp_path / "reviewers.yaml").write_text(f"reviewers:\n  own: {{{fields}}}\n{rest}")
        monkeypatch.setenv("OCR_WEB_REVIEWERS", str(path))
        settings.ASK_WITH = "own"

    return write
