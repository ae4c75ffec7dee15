import pytest

from knowledge.asking import writing
from tests.asking.scenes import as_the_model


@pytest.fixture
def model(db, settings, endpoint, monkeypatch):
    """It is called on the request's thread, because no other could see the test's transaction."""
    monkeypatch.setattr(writing, "write_in_background", writing.write)
    return as_the_model(endpoint, settings)


@pytest.fixture
def reviewers(settings, tmp_path, monkeypatch):
    """Writes the operator's file, and names its reviewer `own` for Ask."""

    def write(fields, rest=""):
        (path := tmp_path / "reviewers.yaml").write_text(f"reviewers:\n  own: {{{fields}}}\n{rest}")
        monkeypatch.setenv("OCR_WEB_REVIEWERS", str(path))
        settings.ASK_WITH = "own"

    return write
