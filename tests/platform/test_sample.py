import subprocess

import pytest

from knowledge.models import Decision
from ocr_web.sample import loading
from reviews.domain.errors import UserError
from reviews.models import Connection, Finding, Incident, Repository
from reviews.services.worker import work_until_idle
from tests.factories import make_repo

pytestmark = pytest.mark.django_db


def test_the_sample_shows_everything_and_leaves_nothing(admin_client, api, home):
    assert "Load the sample" in admin_client.get("/").text
    admin_client.post("/sample/load")
    work_until_idle()
    page = admin_client.get("/").text
    assert "sample data" in page and "1 production error had been flagged" in page
    assert set(Finding.objects.values_list("basis", flat=True)) == {
        *("", "manual", "statement", "reviewer_mark", "code")
    }
    rates = api.get("/api/v1/metrics?repo=sample-shop&reviewer=sample-model&by=policy_version")
    before, after = rates.json()["results"]
    assert after["noise_rate"] < before["noise_rate"] - 0.1
    assert api.get("/api/v1/search?q=连接泄漏").json()["count"] > 5
    assert api.get("/api/v1/tickets/SAMPLE-100").json()["findings"]
    assert api.get("/api/v1/policy/suggestions?repo=sample-shop").json()["results"]
    # The file has the failing line's text in several places, and only one of them failed.
    leads = Incident.objects.get().leads.filter(match="line")
    [(_pull, outcome)] = set(leads.values_list("finding__pull_request", "finding__outcome"))
    assert outcome == "ignored"
    assert Decision.objects.count() == 3
    card = api.get("/api/v1/scorecard").json()
    assert card["better"] == "sample-model"
    assert all(row["judged"] for row in card["reviewers"])

    assert all(row["costs"] for row in card["reviewers"])
    assert set(Finding.objects.values_list("placement", flat=True)) == {"inline", "body", "report"}
    pull = api.get("/api/v1/repos/sample-shop/pulls/8").json()
    assert pull["state"] == "merged" and pull["conversation"]
    [rule] = api.get("/api/v1/repos/sample-shop/effects").json()["rules"]
    results = {row["reviewer"]: row["result"] for row in rule["reviewers"]}
    assert results == {"sample-model": "stopped", "pr-agent-sample[bot]": "no_change"}
    guide = admin_client.get("/guide?repo=sample-shop").text
    assert "Never build SQL from strings" in guide and "@sample-dev-2" in guide

    policy = {"text": "schema: 1\nnoise_filter: {min_severity: medium}"}
    api.post("/api/v1/policy/versions?repo=sample-shop", policy, "application/json")
    api.post("/api/v1/repos/sample-shop/publications", {}, "application/json")
    work_until_idle()
    show = ["git", "show", "ocr-web/policy:.ocr/policy.yaml"]
    assert b"medium" in subprocess.check_output(show, cwd=home / "sample/sample-shop.git")

    make_repo("real")
    admin_client.post("/sample/remove")
    assert [repo.name for repo in Repository.objects.all()] == ["real"]
    assert not (Connection.objects.exists() or Incident.objects.exists())
    assert not (home / "sample").exists()


def test_the_sample_never_takes_over_a_real_repository():
    make_repo("sample-wallet")
    with pytest.raises(UserError, match="taken"):
        loading.load("alice")


def test_the_sample_loads_beside_real_data_and_goes_whole_with_its_repositories(admin_client, home):
    make_repo("real")
    assert "/sample/load" in admin_client.get("/sources").text
    admin_client.post("/sample/load")
    assert "/sample/load" not in admin_client.get("/sources").text
    preview = admin_client.get("/sample/remove").text
    assert f"Findings deleted: {Finding.objects.count():,}." in preview
    assert "Decisions deleted: 3." in preview

    admin_client.post("/sources/sample-shop/-/remove", {"name": "sample-shop"})
    assert Connection.objects.exists()
    admin_client.post("/sources/sample-wallet/-/remove", {"name": "sample-wallet"})
    assert not (Connection.objects.exists() or Incident.objects.exists())
    assert not (home / "sample").exists()
