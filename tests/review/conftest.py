import json

import pytest

from reviews.models import Finding
from reviews.services.policy.versions import set_policy
from reviews.services.worker import work_until_idle
from tests.reports import issue, report, upload


@pytest.fixture
def reviewers(tmp_path, monkeypatch, endpoint):
    """Writes the operator's file. Each reviewer is the endpoint, unless it has a command."""

    def configure(settings=None, **named):
        served = {"url": f"{endpoint.url}/v1", "model": "m"}
        defined = {
            name: {"enabled": True} | ({} if "command" in given else served) | given
            for name, given in (named or {"qwen": {}}).items()
        }
        (path := tmp_path / "reviewers.yaml").write_text(
            json.dumps({"reviewers": defined} | (settings or {}))
        )
        monkeypatch.setenv("OCR_WEB_REVIEWERS", str(path))

    configure()
    return configure


@pytest.fixture
def experiment(db, git, reviewers, endpoint, api):
    """Version 2 finds the accepted bug and something new. Version 1 raises the rejected nit."""
    for n in range(7):
        sha = git.commit("Work", {"cart.py": f"a{n}\nb\nc\nd\ne{n}\nf\ng\nh\ni{n}\n"})
        git.sync()
        upload(report(issue(line=1), issue("Rename this", line=5, category="style"), commit=sha))
    for category, outcome in ("bug", "accepted"), ("style", "false_positive"):
        Finding.objects.filter(category=category).update(outcome=outcome, basis="manual")
    repo = git.sync()
    set_policy(repo, "schema: 1", "cy")
    set_policy(repo, "schema: 1\nprompts: {instructions: Hunt overflows}", "cy")
    better = report(issue("Too large a sum", line=1), issue("Unheard of", line=9))
    worse = report(issue("A poor name", line=5, category="style"))
    endpoint.answer = lambda asked: better if "Hunt" in asked else worse

    def order(action=None, **wish):
        if not action:
            return api.post(
                "/api/v1/repos/shop/experiments", {"first": 1, "second": 2} | wish
            ).json()
        path = f"/api/v1/experiments/{wish['id']}"
        api.post(path, {"action": action})
        work_until_idle()
        return api.get(path).json()

    return order
