"""A fault is named, and costs no more than the record that has it."""

import gzip
import json

import pytest

from reviews.domain.errors import UnknownFormat
from reviews.formats import registry
from reviews.formats.bots import comment as bots
from reviews.formats.reports import native
from reviews.models import Artifact, Comment, Finding, Run
from tests import reports
from tests.reports import issue, report, sarif, sarif_result, upload
from tests.threads import comment, reply

pytestmark = pytest.mark.django_db

BEFORE_1970 = "1970-01-01T00:00:00+14:00"
DIGITS = "9" * 5000


def graphql(*threads):
    nodes = [{"path": "a.py", "comments": {"nodes": list(comments)}} for comments in threads]
    return json.dumps({"reviewThreads": {"nodes": nodes}})


def gitlab(*threads):
    return json.dumps([{"id": "d", "notes": list(notes)} for notes in threads])


def note(id, body="Leak", **fields):
    return {"id": id, "body": body, "author": {"login": "bo", "username": "bo"}} | fields


@pytest.mark.parametrize(
    "text",
    [
        report(issue("One"), issue("Two"), created_at=BEFORE_1970),
        report(issue("One"), issue("Two"), created_at="9000-12-31T23:00:00-14:00"),
        report(issue("One", line=77), issue("Two")).replace("77", DIGITS),
        sarif(sarif_result(), sarif_result("b.py"), invocations=[{"startTimeUtc": BEFORE_1970}]),
        reports.agent_trace(issues=[issue("One"), issue("Two")]).replace(
            "2026-01-05T10:00:00Z", BEFORE_1970
        ),
        reports.ocr_session([reports.ocr_comment(1), reports.ocr_comment(2)]).replace(
            "2026-01-05T10:00:00Z", BEFORE_1970, 1
        ),
        json.dumps([comment(1, created_at=BEFORE_1970), comment(2, "Rename a")]),
        graphql([note(1, createdAt=BEFORE_1970)], [note(2)]),
        gitlab([note(1, created_at=BEFORE_1970)], [note(2)]),
    ],
    ids=["early", "late", "digits", "sarif", "trace", "session", "rest", "graphql", "gitlab"],
)
def test_an_impossible_date_or_number_costs_only_its_field(text):
    receipt = upload(text)
    assert (receipt.state, receipt.findings) == ("imported", 2)
    assert "the field is left out" in str(receipt.problems[0])


def test_a_character_reference_with_thousands_of_digits_stays_text():
    body = f"Leak &#{DIGITS}; &lt;here&gt;"
    assert upload(json.dumps([comment(1, body), reply(2, body), comment(3)])).findings == 2
    assert Finding.objects.get(source_id="1").message == f"Leak &#{DIGITS}; <here>"


@pytest.mark.parametrize(
    "text",
    [
        sarif(sarif_result("长" * 900), sarif_result()),
        reports.ANNOTATED_DIFF.replace("pay.py", "长" * 900),
        reports.DSH_REPORT.replace("pool.py", "长" * 490),
    ],
    ids=["sarif", "annotated", "dsh"],
)
def test_a_path_that_is_too_long_to_store_loses_no_finding(text):
    assert upload(text).findings >= 2


@pytest.mark.parametrize("dump", [graphql, gitlab])
def test_a_bad_reply_does_not_cost_its_thread(dump):
    receipt = upload(dump([note(1), note(2, None), note(3, "Fixed")], [note(4, None), note(5)]))
    assert sorted(Comment.objects.values_list("source_id", "thread_id")) == [("1", "1"), ("3", "1")]
    assert len(receipt.problems) == 2


def test_a_comment_that_cannot_be_read_is_not_taken_for_a_deleted_one():
    def snapshot(*comments):
        return json.dumps({"pull_request_number": 7, "review_comments": comments})

    upload(snapshot(comment(), reply(2, "Fixed")))
    upload(snapshot(comment(), reply(2, {"odd": 1})))
    assert not Comment.objects.get(source_id="2").record.deleted


def test_an_unforeseen_fault_in_one_finding_is_reported_and_the_rest_are_read(monkeypatch):
    grade = native.severity_of
    monkeypatch.setattr(native, "severity_of", lambda word: 1 / 0 if word == "odd" else grade(word))
    receipt = upload(report(issue("One", severity="odd"), issue("Two")))
    assert receipt.findings == 1
    assert str(receipt.problems[0]).startswith("issues[0]: it cannot be read (ZeroDivisionError)")


def test_an_unforeseen_fault_in_one_thread_is_reported_and_the_rest_are_read(monkeypatch):
    monkeypatch.setattr(bots, "_confidence", lambda body: 1 / 0 if body == "Odd" else None)
    receipt = upload(json.dumps([comment(1, "Odd"), comment(2)]))
    assert (receipt.findings, receipt.new_findings) == (1, 1)
    assert str(receipt.problems[0]).startswith("comment 1: it cannot be read")


def test_an_empty_rdjsonl_upload_is_a_clean_review():
    assert upload(b"", "lint.rdjsonl").state == "imported"
    assert Run.objects.get().status == "complete"


def legacy(encoding, text):
    return json.dumps({"issues": [issue(text)]}, ensure_ascii=False, indent=1).encode(encoding)


@pytest.mark.parametrize("data", [legacy("gbk", "连接没有关闭"), legacy("cp1252", "Café fermé")])
def test_a_legacy_encoding_is_named_with_its_first_line(run, data):
    assert "line 7: the file is not UTF-8" in run("gate", data).err
    assert "line 7: the file is not UTF-8" in str(upload(data).problems[0])


def test_a_legacy_encoding_is_named_when_it_hides_the_format(run):
    done = run("gate", reports.DSH_REPORT.encode("gbk"))
    assert (done.status, "not UTF-8" in done.err) == (2, True)


def test_a_policy_in_a_legacy_encoding_is_refused(run):
    done = run("gate", report(), policy="noise_filter: {deny_phrases: [建议]}".encode("gbk"))
    assert (done.status, "policy.yaml: line 2: the file is not UTF-8" in done.err) == (2, True)


def test_a_file_in_a_legacy_encoding_is_stored_without_its_secrets():
    token = "ghp_" + "a1B2" * 9
    upload(legacy("cp1252", f"é {token} é"))
    assert token.encode() not in Artifact.objects.get().content
    assert token not in Finding.objects.get().message


def test_a_replacement_character_in_sound_utf_8_is_no_fault():
    assert upload(legacy("utf-8", "Garbled by the bot: \ufffd")).problems == ()


def test_a_reply_finds_its_thread_though_the_id_was_saved_as_a_float():
    upload(json.dumps([comment(12), reply(13, "Fixed", to=12.0)]))
    assert Finding.objects.get().outcome == "accepted"


def test_a_log_that_a_crash_padded_with_nul_is_still_text():
    [run] = registry.read(b"Reviewing cart.py\n\0\0\0\0Restarted\n", "review.log").runs
    assert "Restarted" in run.events[0].body


def test_a_compressed_log_is_not_taken_for_text():
    with pytest.raises(UnknownFormat):
        registry.read(gzip.compress(b"Reviewing cart.py\n", mtime=0), "agent-trace.log.gz")
