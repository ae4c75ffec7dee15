"""Removing and correcting an upload, on its page and in the API."""

import json
import zlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from knowledge.models import Decision
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Artifact, AuditEntry, Finding, PullRequest, Run
from reviews.queries.findings import find_finding
from reviews.services.verdicts.manual import set_verdict
from tests.factories import make_repo
from tests.reports import agent_trace, issue, report, upload
from tests.threads import comment, reply, thread, verdict

pytestmark = pytest.mark.django_db

CART = "".join(f"step_{number}()\n" for number in range(1, 12))


def newest():
    return Artifact.objects.latest("id")


def remove(api, artifact, query=""):
    answer = api.delete(f"/api/v1/uploads/{artifact.pk}{query}")
    assert answer.status_code == 200
    return answer.json()


def correct(api, artifact, **changes):
    return api.patch(f"/api/v1/uploads/{artifact.pk}", changes, "application/json")


def test_the_preview_counts_what_would_go_and_the_removal_takes_just_that(maintainer_client):
    upload(report(issue("Shared")), "right.json")
    upload(report(issue("Shared"), issue("Stray"), issue("Lost")), "wrong.json")
    stray = Finding.objects.get(message="Stray")
    set_verdict(list(Finding.objects.exclude(message="Lost")), Outcome.ACCEPTED, "alice")
    Decision.objects.create(repo=stray.repo, title="Settled").sources.add(stray)
    address = f"/sources/shop/-/files/{newest().pk}/remove"

    page = maintainer_client.get(address).text
    for said in "Findings deleted: 2.", "deleted with them: 1.", "patterns deleted: 1.", "Stray":
        assert said in page
    assert "Shared" not in page and Finding.objects.count() == 3

    assert "Findings deleted: 2." in maintainer_client.post(address, follow=True).text
    assert list(Finding.objects.values_list("message", "outcome")) == [("Shared", "accepted")]
    entry = AuditEntry.objects.get(action="upload.remove")
    assert entry.actor == "maintainer" and "wrong.json" in entry.detail
    assert "no longer here" in maintainer_client.post(address, follow=True).text


def test_the_api_lists_previews_and_removes(api):
    upload(report(issue()), pull_request=7)
    [listed] = api.get("/api/v1/repos/shop/uploads").json()["results"]
    assert listed == api.get(f"/api/v1/uploads/{listed['id']}").json()
    foreseen = remove(api, newest(), "?dry_run=true")
    assert foreseen["findings_removed"] == Finding.objects.count() == 1
    assert remove(api, newest()) == foreseen
    assert not (Finding.objects.exists() or Run.objects.exists() or Artifact.objects.exists())
    assert api.delete(f"/api/v1/uploads/{listed['id']}").status_code == 404


@pytest.mark.parametrize("changes", [{}, {"commit": "main"}, {"pull_request": -1}])
def test_a_correction_that_makes_no_sense_is_refused(api, changes):
    upload(report(issue()), pull_request=7)
    assert correct(api, newest(), **changes).status_code == 400
    assert Finding.objects.get().pull_request == 7


def test_a_viewer_changes_nothing_and_a_committed_file_is_no_upload(
    git, viewer_client, admin_client
):
    git.commit(files={"ocr-report.json": report(issue())})
    git.sync()
    address = newest().get_absolute_url()
    assert viewer_client.post(address, {"pull_request": 7}).status_code == 403
    assert viewer_client.post(f"{address}/remove").status_code == 403
    assert "Only an upload" in admin_client.post(f"{address}/remove", follow=True).text
    assert Finding.objects.count() == 1


def test_removing_a_trace_leaves_its_report_and_the_verdict(api):
    upload(agent_trace("r1", [issue()]))
    trace = newest()
    upload(report(issue(), run_id="r1"))
    set_verdict([finding := Finding.objects.get()], Outcome.ACCEPTED, "alice")
    assert remove(api, trace)["runs_removed"] == 0
    assert verdict(finding) == ("accepted", "manual")
    assert not Run.objects.get().events.exists()


def test_findings_that_only_the_removed_upload_tied_together_come_apart(api):
    upload(report(issue("Can overflow")))
    upload(report(issue("Can overflow", code="a + b")))
    bridge = newest()
    upload(report(issue("Might wrap around", code="a + b")))
    assert Finding.objects.count() == 1
    assert remove(api, bridge)["findings_added"] == 1
    assert Finding.objects.count() == 2


@pytest.mark.parametrize("order", [1, -1])
def test_correcting_a_doubled_upload_joins_the_two_and_every_id_works(api, order):
    for digit, number in [("a", 7), ("b", 8)][::order]:
        upload(report(issue()), commit=digit * 40, pull_request=number)
    stray, right = Finding.objects.order_by("pull_request")
    set_verdict([stray], Outcome.WONT_FIX, "alice")
    wrong = Artifact.objects.get(pull_request=7)
    assert correct(api, wrong, commit="b" * 40, pull_request=8).json()["joined"]
    finding = Finding.objects.get()
    assert find_finding(stray.id) == find_finding(right.id) == finding
    assert (finding.outcome, finding.times_seen, Artifact.objects.count()) == ("wont_fix", 1, 1)


def test_a_verdict_read_from_the_wrong_commit_goes_with_the_correction(git, api):
    wrong = git.commit(files={"cart.py": CART})
    right = git.commit(files={"cart.py": CART.replace("step_3()", "checked(amount)")}, days=30)
    upload(report(issue()), commit=wrong)
    git.sync()
    assert verdict(finding := Finding.objects.get()) == ("accepted", "code")
    correct(api, newest(), commit=right)
    git.sync()
    assert (verdict(finding), finding.code) == (("open", ""), "checked(amount)")


def test_removing_a_dump_restores_what_the_earlier_one_said(api):
    finding = thread(comment(), reply(2, "Fixed"))
    request = {"number": 7, "state": "closed", "title": "Totals", "head": {}, "base": {}}
    listed = {"pull_request": request, "review_comments": [comment(), comment(5, "Rename a")]}
    upload(json.dumps({"pull_request_number": 7} | listed))
    assert verdict(finding) == ("open", "") and PullRequest.objects.exists()
    effects = remove(api, newest())
    assert (effects["findings_removed"], effects["comments_removed"]) == (1, 1)
    assert verdict(finding) == ("accepted", "statement") and not PullRequest.objects.exists()


def test_the_page_takes_120_files_and_states_its_limits(admin_client):
    assert "up to 500 files" in admin_client.get("/").text
    make_repo()
    texts = [report(issue(f"Problem {number}")) for number in range(119)] + ["{}"]
    files = [SimpleUploadedFile(f"{n}.json", text.encode()) for n, text in enumerate(texts)]
    page = admin_client.post("/sources/shop/-/upload", {"files": files}, follow=True).text
    assert "Files read: 119. 119 findings, 119 of them new." in page
    assert "119.json: This is not a report" in page
    assert "up to 500 files at a time, of up to 32 MiB each and 64 MiB together" in page


def test_nothing_changes_when_a_file_of_the_same_run_cannot_be_read_again(api):
    upload(agent_trace("r1", [issue()]))
    trace = newest()
    upload(report(issue(), run_id="r1"))
    Artifact.objects.exclude(pk=trace.pk).update(compressed=zlib.compress(b"{"))
    assert "Nothing was changed" in api.delete(f"/api/v1/uploads/{trace.pk}").json()["detail"]
    assert (Artifact.objects.count(), Finding.objects.get().occurrences.count()) == (2, 1)
