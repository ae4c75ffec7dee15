"""The same file, uploaded a second time."""

import json
import re
from html import unescape
from urllib.parse import parse_qsl

import pytest

from reviews.models import Artifact, AuditEntry, Finding, Run
from tests.factories import make_repo
from tests.reports import agent_trace, issue, report, sarif, sarif_result
from tests.threads import comment

pytestmark = pytest.mark.django_db

A, B = "a" * 40, "b" * 40
PLAIN, NAMED = report(issue(), issue("Another", line=9)), report(issue(), run_id="r1")


@pytest.fixture
def send(api):
    make_repo()

    def sending(text, **query):
        return api.post("/api/v1/repos/shop/uploads", text, "application/json", query_params=query)

    return sending


def places():
    return sorted(Finding.objects.values_list("commit", "pull_request", "times_seen"))


@pytest.mark.parametrize("commit", ["", A])
@pytest.mark.parametrize("wrong", ["", 7])
def test_a_corrected_pull_request_moves_the_findings_with_their_verdicts(send, api, commit, wrong):
    send(PLAIN, commit=commit, pull_request=wrong)
    decided = Finding.objects.get(message="Another")
    api.post(f"/api/v1/findings/{decided.id}/verdict", {"outcome": "wont_fix"}, "application/json")
    answer = send(PLAIN, commit=commit, pull_request=8)
    assert places() == [(commit, 8, 1)] * 2
    assert Finding.objects.get(id=decided.id).outcome == "wont_fix"
    assert (answer.status_code, answer.json()["new_findings"]) == (200, 0)
    assert "corrected" in answer.json()["note"]
    assert AuditEntry.objects.filter(action="upload.correct").count() == 1


def test_a_file_that_names_its_run_is_corrected_by_a_new_commit(send):
    send(NAMED, commit=A, pull_request=7)
    answer = send(NAMED, commit=B).json()
    assert places() == [(B, 7, 1)]
    assert answer["correction"]["before"]["commit"] == A


def test_the_same_bytes_for_another_commit_are_another_review_and_say_so(send):
    first = send(PLAIN, commit=A, pull_request=7).json()
    second = send(PLAIN, commit=B, pull_request=7)
    assert (second.status_code, second.json()["same_file_as"]) == (201, first["id"])
    assert "kept as another review" in second.json()["note"]
    assert (Run.objects.count(), [times for *_, times in places()]) == (2, [2, 2])


def test_the_sender_can_say_which_it_is(send):
    send(PLAIN, commit=A, pull_request=7)
    send(PLAIN, commit=B, same_file="correct")
    assert places() == [(B, 7, 1)] * 2
    send(PLAIN, commit=B, pull_request=8, same_file="keep")
    assert Finding.objects.count() == 4
    unclear = send(PLAIN, commit=A, same_file="correct")
    assert unclear.status_code == 400 and "more than once" in unclear.json()["detail"]
    assert send(PLAIN, same_file="twice").status_code == 400
    assert Artifact.objects.count() == 2


def test_clean_reviews_of_two_pull_requests_stay_two(send):
    for number in 7, 8:
        send(report(), pull_request=number)
    assert sorted(Run.objects.values_list("pull_request", flat=True)) == [7, 8]


def test_a_repeat_that_states_less_changes_nothing(send):
    send(PLAIN, commit=A, pull_request=7)
    answer = send(PLAIN, commit=A[:7]).json()
    assert places() == [(A, 7, 1)] * 2
    assert answer["duplicate"] and "nothing changed" in answer["note"]


def test_a_detail_that_another_file_of_the_run_overrules_is_reported(send):
    send(NAMED, commit=A)
    [problem] = send(agent_trace("r1", [issue()]), commit=B).json()["problems"]
    assert "bbbbbbb was not applied" in problem["cause"]


def test_a_refused_file_is_read_again_when_it_comes_again(send):
    send(PLAIN)
    Run.objects.all().delete()
    Artifact.objects.update(state="skipped", compressed=b"", problems=[{"cause": "Unknown"}])
    assert send(PLAIN).json()["state"] == "imported"
    assert Run.objects.count() == 1


def test_a_ci_upload_has_a_name_a_count_and_a_page(send, viewer_client):
    answer = send(sarif(sarif_result()), commit=A, pull_request=7).json()
    assert answer["name"] == "lint #7 aaaaaaa"
    listing = viewer_client.get("/sources/shop").text
    assert "lint #7 aaaaaaa" in listing and f'/-/files/{answer["id"]}">1 finding<' in listing
    assert Finding.objects.get().get_absolute_url() in viewer_client.get(answer["url"]).text


def test_the_commands_correct_list_and_remove(cli, tmp_path):
    (path := tmp_path / "report.json").write_text(PLAIN)
    cli("import", str(path), "--repo", "shop", "--pr", "7")
    assert "#7 → #8" in cli("import", str(path), "--repo", "shop", "--pr", "8").stdout
    assert "#8 → #9" in cli("upload", "correct", "1", "--pr", "9").stdout
    assert "findings removed: 2" in cli("upload", "remove", "1", "--dry-run").stdout
    [listed] = json.loads(cli("upload", "list", "--json").stdout)
    assert (listed["pull_request"], listed["findings"]) == (9, 2)
    assert json.loads(cli("upload", "remove", "1", "--json").stdout)["findings_removed"] == 2
    assert json.loads(cli("findings", "--json").stdout) == []


def test_a_correction_that_the_file_itself_overrules_says_so(send):
    dump = json.dumps([comment(pull=7)])
    send(dump, pull_request=7)
    assert "look the same" in send(dump, pull_request=8).json()["note"]
    assert Finding.objects.get().pull_request == 7


@pytest.mark.parametrize("same_file", ["auto", "correct"])
@pytest.mark.parametrize("stated", [{}, {"pull_request": 7}, {"commit": A[:7]}])
def test_a_repeat_that_states_less_than_any_of_several_copies_changes_nothing(
    send, stated, same_file
):
    for commit in A, B:
        send(PLAIN, commit=commit, pull_request=7)
    send(PLAIN, commit=A, pull_request=8, same_file="keep")
    before = places()
    answer = send(PLAIN, same_file=same_file, **stated)
    assert (answer.status_code, answer.json()["duplicate"]) == (200, True)
    assert (places(), Artifact.objects.count()) == (before, 3)


def test_only_people_who_may_upload_see_the_ci_snippets(send, viewer_client, maintainer_client):
    assert "Upload from CI" in maintainer_client.get("/sources/shop").text
    page = viewer_client.get("/sources/shop")
    assert page.status_code == 200 and "Upload from CI" not in page.text


def test_ci_jobs_of_two_pull_requests_with_one_commit_keep_their_findings(send, maintainer_client):
    page = unescape(maintainer_client.get("/sources/shop").text)
    snippets = re.findall(r"/uploads\?(.*?)\"", page)
    assert len(snippets) == 2
    for snippet in snippets:
        for number in 7, 8:
            send(PLAIN, **dict(parse_qsl(snippet)) | {"commit": A, "pull_request": number})
    assert places() == [(A, 7, 1)] * 2 + [(A, 8, 1)] * 2


def test_a_guessed_correction_says_what_moved_and_how_to_keep_both(send, api, viewer_client):
    send(PLAIN, pull_request=7)
    answer = send(PLAIN, pull_request=8).json()
    assert "no longer count for #7" in answer["note"] and "same_file=keep" in answer["note"]
    assert "#7 → #8" in viewer_client.get(answer["url"]).text
    api.patch(f"/api/v1/uploads/{answer['id']}", {"pull_request": 7}, "application/json")
    send(PLAIN, pull_request=8, same_file="keep")
    assert places() == [("", 7, 1)] * 2 + [("", 8, 1)] * 2


def test_a_file_that_names_its_run_is_never_called_another_review(send):
    send(NAMED, commit=A)
    answer = send(NAMED, commit=B, same_file="keep").json()
    assert (answer["note"], Run.objects.count()) == ("", 1)
    assert "bbbbbbb was not applied" in answer["problems"][0]["cause"]


def test_a_pull_request_that_is_no_number_is_refused_in_plain_words(send):
    for wrong in "x", -1, 10**30:
        said = send(PLAIN, pull_request=wrong).json()["detail"]
        assert said == "pull_request: give its number, such as 42"
