import hmac
import io
import time
import zipfile
from base64 import b64encode
from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.forges.gitlab.client import GitLab
from reviews.gateways.signatures import from_gitlab
from reviews.models import Finding
from reviews.services.sync import sync_repository
from tests.forges.fakes import connect
from tests.reports import issue, report

pytestmark = pytest.mark.django_db


def note(id, body, by="gitlab-duo", **fields):
    position = {"new_path": "cart.py", "new_line": 3, "head_sha": "a" * 40}
    return {"id": id, "body": body, "author": {"username": by}, "position": position} | fields


def test_discussions_are_paged_and_read(gitlab):
    gitlab.merge_requests = [
        {
            "iid": 7,
            "state": "merged",
            "source_branch": "b",
            "updated_at": "2026-01-06T00:30:00+08:00",
        }
    ]
    gitlab.discussions = [
        {"notes": [note(1, "Leak"), note(2, "Won't fix, out of scope.", "alice")]},
        {"notes": [note(3, "Typo", suggestions=[{"applied": True}])]},
        {"notes": [note(4, "Slow", resolved=True), note(5, "changed this line", system=True)]},
        {"individual_note": True, "notes": [note(6, "Summary", position=None)]},
    ]
    sync_repository(repo := connect(gitlab))
    outcomes = dict(Finding.objects.values_list("message", "outcome"))
    assert outcomes == {"Leak": "wont_fix", "Typo": "accepted", "Slow": "open"}

    gitlab.thumb_down(4, "alice")
    repo.requests.update(state="open", refreshed_at=timezone.now() - timedelta(hours=2))
    sync_repository(repo)
    assert gitlab.sent("merge_requests$")[-1].query["updated_after"] == "2026-01-05T16:30:01Z"
    assert Finding.objects.get(message="Slow").outcome == "false_positive"
    gitlab.awards.clear()
    repo.requests.update(refreshed_at=timezone.now() - timedelta(hours=2))
    sync_repository(repo)
    assert Finding.objects.get(message="Slow").outcome == "open"


def test_a_failed_jobs_report_is_collected(gitlab):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("out/ocr-report.json", report(issue()))
    job = {"id": 5, "name": "review", "status": "failed", "ref": "refs/merge-requests/7/head"}
    made = {"commit": {"id": "a" * 40}, "created_at": timezone.now().isoformat()}
    gitlab.jobs = [job | made | {"artifacts_file": {"size": 1}}]
    gitlab.routes["GET .*/jobs/5/artifacts"] = packed.getvalue()
    sync_repository(connect(gitlab, ["review"]))
    assert Finding.objects.get().pull_request == 7


@pytest.mark.parametrize(("age", "is_good"), [(0, True), (1000, False)])
def test_a_signed_webhook_must_be_recent(age, is_good):
    sent = str(int(time.time()) - age)
    signature = b64encode(hmac.digest(b"key", f"id.{sent}.{{}}".encode(), "sha256")).decode()
    headers = {
        "Webhook-Id": "id",
        "Webhook-Timestamp": sent,
        "Webhook-Signature": f"v1,{signature}",
    }
    assert from_gitlab("whsec_" + b64encode(b"key").decode(), headers, b"{}") is is_good


def test_a_group_is_listed_with_its_subgroups(gitlab):
    for path in "acme/api", "acme/web/shop", "acme/web/old/blog":
        gitlab.add_project(path)
    with GitLab(gitlab.url, "good") as client:
        assert [len(client.projects(group)) for group in ("acme", "acme/web")] == [3, 2]
