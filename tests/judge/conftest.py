import pytest


@pytest.fixture
def judge(db, settings, endpoint):
    """A stand-in that gives `says` as its verdict on every case, and `bug` as every category."""
    settings.JUDGE_URL, settings.JUDGE_MODEL = endpoint.url + "/v1", "qwen"
    endpoint.says = "false_positive"
    endpoint.answer = lambda asked: endpoint.says if '"replies"' in asked else "bug"
    return endpoint
